from brainkin.inputs.reading import inputs_of
from brainkin.study.jobs import job
from brainkin.study.model import save_model

with job(snakemake) as (settings, _):
    save_model(inputs_of(settings))
