"""Put one batch of scans in the cache, and list them. A faulty scan fails the job, but only once the others are in."""

from snakemake.iocontainers import Snakemake

from brainkin.common.files import read_record, write_json
from brainkin.mri.preparation.cache import ScanCache
from brainkin.pipeline.jobs import job
from brainkin.pipeline.scans import listed_scans, publish_labels, refusing
from brainkin.studies.plan import ScanList

snakemake: Snakemake

with job(snakemake.log[0]):
    params = snakemake.params
    sources = read_record(snakemake.input.sources, ScanList).scans[int(snakemake.wildcards.batch)]
    cache = ScanCache(params.preparation, params.cache, listed_scans(snakemake.input.atlases), params.keeps_brains)
    with refusing(params.layout, params.preparation.scheme) as (problems, pictures):
        scans = cache.add_all(sources, problems, pictures=pictures)
        if params.preparation.segment:  # Now, so that the user has them even if another scan is refused.
            publish_labels(cache, {params.layout.made_labels(scan.id): scan for scan in scans}, params.layout)
    write_json(snakemake.output[0], scans)
