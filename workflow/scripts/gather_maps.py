"""Read every brain's maps from the store."""

from snakemake.iocontainers import Snakemake

from brainkin.common.files import read_arrays
from brainkin.features.maps import gather
from brainkin.mri.maps.space import Space
from brainkin.mri.preparation.cache import PreparedScans
from brainkin.pipeline.jobs import job

snakemake: Snakemake

with job(snakemake.log[0]):
    params = snakemake.params
    scans = PreparedScans.load(snakemake.input.scans, params.preparation, params.cache)
    space = Space.of_arrays(read_arrays(snakemake.input.template))
    gather(scans, space, params.store).save(snakemake.output[0])
