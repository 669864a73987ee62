from brainkin.study.imaging import list_scans
from brainkin.study.inputs import inputs_of
from brainkin.study.jobs import job

with job(snakemake) as (settings, _):
    list_scans(inputs_of(settings), snakemake.params.batches)
