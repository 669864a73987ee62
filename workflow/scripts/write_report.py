from brainkin.inputs.reading import inputs_of
from brainkin.report.page import write_report
from brainkin.study.jobs import job

with job(snakemake) as (settings, _):
    write_report(inputs_of(settings))
