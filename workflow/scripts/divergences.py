"""Copy the matrices of divergences to the results."""

from shutil import copyfile

from snakemake.iocontainers import Snakemake

from brainkin.pipeline.jobs import job
from brainkin.results.claiming import publishing
from brainkin.studies.stored import Stored

snakemake: Snakemake

with job(snakemake.log[0]):
    stored = Stored(dict(snakemake.input.items()))
    with publishing(stored.plan.layout) as staged:
        copyfile(snakemake.input.divergences, staged(snakemake.output[0]))
