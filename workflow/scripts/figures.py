"""Draw each figure that the rule's outputs name."""

from snakemake.iocontainers import Snakemake

from brainkin.pipeline.jobs import job
from brainkin.report.findings import Findings
from brainkin.report.saving import write_figure
from brainkin.report.sections import exhibits
from brainkin.results.claiming import publishing
from brainkin.studies.stored import Stored

snakemake: Snakemake

with job(snakemake.log[0]):
    stored = Stored(dict(snakemake.input.items()))
    findings = {name: Findings(stored, study) for name, study in stored.plan.studies.items()}
    with publishing(stored.plan.layout) as staged:
        for exhibit in exhibits(stored.plan):
            if files := snakemake.output.get(exhibit.name):
                write_figure(exhibit, findings[exhibit.study], [staged(path) for path in files])
