from brainkin.study.jobs import job
from brainkin.study.pairing import plan
from brainkin.study.preparing import collect_scans

with job(snakemake) as (settings, layout):
    collect_scans(layout, settings.mri, snakemake.input)
    plan(layout)
