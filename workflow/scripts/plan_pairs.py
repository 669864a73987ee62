from brainkin.study.imaging import plan
from brainkin.study.inputs import inputs_of
from brainkin.study.jobs import job

with job(snakemake) as (settings, _):
    plan(inputs_of(settings), list(snakemake.input))
