"""Read every pair from the store."""

from snakemake.iocontainers import Snakemake

from brainkin.mri.pairs.scan_pairs import Pairs, gather
from brainkin.mri.preparation.cache import PreparedScans
from brainkin.pipeline.jobs import job

snakemake: Snakemake

with job(snakemake.log[0]):
    params = snakemake.params
    scans = PreparedScans.load(snakemake.input.scans, params.preparation, params.cache)
    pairs = Pairs(scans, params.registration, params.store)
    gather(pairs).save(snakemake.output[0])
