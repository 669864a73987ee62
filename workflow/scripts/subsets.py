"""Write the ranking of subsets as a table."""

from snakemake.iocontainers import Snakemake

from brainkin.papers.biomarkers.ranking import Ranking, write_subsets
from brainkin.pipeline.jobs import job
from brainkin.results.claiming import publishing
from brainkin.studies.stored import Stored

snakemake: Snakemake

with job(snakemake.log[0]):
    stored = Stored(dict(snakemake.input.items()))
    with publishing(stored.plan.layout) as staged:
        ranking = Ranking.load(snakemake.input.ranking)
        write_subsets(ranking, staged(snakemake.output[0]), simulated=stored.plan.is_simulated)
