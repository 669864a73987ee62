from brainkin.inputs.reading import inputs_of
from brainkin.report.drawing import write_figures
from brainkin.study.jobs import job

with job(snakemake) as (settings, _):
    write_figures(inputs_of(settings), snakemake.params.maker)
