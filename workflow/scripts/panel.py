from brainkin.inputs.reading import inputs_of
from brainkin.study.jobs import job

with job(snakemake) as (settings, layout):
    inputs_of(settings).panel.save(layout.panel)
