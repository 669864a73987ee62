from brainkin.report.page import write_report
from brainkin.study.inputs import inputs_of
from brainkin.study.jobs import job

with job(snakemake) as (settings, _):
    write_report(inputs_of(settings))
