"""Join the batches, and look for scans that do not fit the rest, or that show one head twice."""

from snakemake.iocontainers import Snakemake

from brainkin.common.files import write_json
from brainkin.mri.preparation.agreement import cohort_problems, sketches_of
from brainkin.mri.preparation.cache import ScanCache
from brainkin.mri.preparation.records import ScanIndex
from brainkin.pipeline.jobs import job
from brainkin.pipeline.scans import listed_scans, refusing
from brainkin.tables.cells import identity

snakemake: Snakemake

with job(snakemake.log[0]):
    params = snakemake.params
    scans = sorted(listed_scans(snakemake.input.batches), key=lambda scan: identity(scan.id))
    cache = ScanCache(params.mri.preparation, params.cache, listed_scans(snakemake.input.atlases))
    with refusing(params.layout, params.mri.scheme) as (problems, pictures):
        problems.add(*cohort_problems(sketches_of(scans, cache), params.mri, params.confirmed, pictures))
    write_json(snakemake.output[0], ScanIndex(scans, cache.atlases))
