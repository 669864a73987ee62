"""Write the ranking of subsets as a table."""

from snakemake.iocontainers import Snakemake

from brainkin.pipeline.jobs import job
from brainkin.pipeline.summary_jobs import write_subsets
from brainkin.results.publishing import publishing
from brainkin.results.stored import Stored

snakemake: Snakemake

with job(snakemake.log[0]):
    stored = Stored(dict(snakemake.input.items()))
    with publishing(stored.plan.layout) as staged:
        write_subsets(stored, staged(snakemake.output[0]))
