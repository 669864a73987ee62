from brainkin.inputs.reading import inputs_of
from brainkin.study.jobs import job
from brainkin.study.preparing import list_scans

with job(snakemake) as (settings, layout):
    inputs = inputs_of(settings)
    list_scans(layout, inputs.mri, inputs.sources, inputs.atlases, snakemake.params.batches)
