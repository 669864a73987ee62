"""Write the space in which whole brains are compared."""

from snakemake.iocontainers import Snakemake

from brainkin.common.files import write_arrays
from brainkin.mri.maps.mapping import space_of
from brainkin.mri.preparation.cache import PreparedScans
from brainkin.pipeline.jobs import job

snakemake: Snakemake

with job(snakemake.log[0]):
    params = snakemake.params
    scans = PreparedScans.load(snakemake.input.scans, params.preparation, params.cache)
    write_arrays(snakemake.output[0], True, **space_of(scans).arrays)
