from brainkin.study.imaging import write_divergences
from brainkin.study.jobs import job

with job(snakemake) as (_, layout):
    write_divergences(layout)
