"""Write the exhibits and the two reports, and keep their first lines for the terminal."""

from pathlib import Path

from snakemake.iocontainers import Snakemake

from brainkin.common.files import write_text
from brainkin.pipeline.jobs import job
from brainkin.report.page import ReportFiles
from brainkin.report.sections import exhibits
from brainkin.report.study_report import write_figures, write_report
from brainkin.results.claiming import publishing
from brainkin.studies.stored import Stored

snakemake: Snakemake

with job(snakemake.log[0]):
    stored, output = Stored(dict(snakemake.input.items())), snakemake.output
    with publishing(stored.plan.layout) as staged:
        new = {own.name: list(map(staged, output[own.name])) for own in exhibits(stored.plan) if output.get(own.name)}
        write_figures(stored, new)
        files = {
            own.name: new.get(own.name) or list(map(Path, stored.files[own.name])) for own in exhibits(stored.plan)
        }
        first_lines = write_report(stored, ReportFiles(staged(output.report), staged(output.shareable), files))
    write_text(output.first_lines, "\n".join(first_lines))
