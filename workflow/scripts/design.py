from brainkin.inputs.reading import inputs_of
from brainkin.study.jobs import job

with job(snakemake) as (settings, layout):
    study = snakemake.wildcards.study
    inputs_of(settings).design(study).save(layout.design(study))
