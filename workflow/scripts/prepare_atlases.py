"""Put one batch of atlases in the cache, and list them."""

from snakemake.iocontainers import Snakemake

from brainkin.common.files import read_record, write_json
from brainkin.mri.preparation.cache import ScanCache
from brainkin.pipeline.jobs import job
from brainkin.studies.plan import ScanList

snakemake: Snakemake

with job(snakemake.log[0]):
    sources = read_record(snakemake.input.sources, ScanList).atlases[int(snakemake.wildcards.batch)]
    cache = ScanCache(snakemake.params.preparation, snakemake.params.cache).of_atlases()
    write_json(snakemake.output[0], cache.add_all(sources))
