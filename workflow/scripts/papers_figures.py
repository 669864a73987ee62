"""Draw each figure that the rule's outputs name."""

from snakemake.iocontainers import Snakemake

from brainkin.pipeline.jobs import job
from brainkin.report.study_report import write_figures
from brainkin.results.claiming import publishing
from brainkin.studies.stored import Stored

snakemake: Snakemake

with job(snakemake.log[0]):
    stored = Stored(dict(snakemake.input.items()))
    with publishing(stored.plan.layout) as staged:
        write_figures(stored, {name: list(map(staged, files)) for name, files in snakemake.output.items()})
