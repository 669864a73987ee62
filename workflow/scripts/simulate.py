from brainkin.simulate.cohort import write_batch
from brainkin.study.jobs import job

with job(snakemake) as (settings, layout):
    batch, n_batches = int(snakemake.wildcards.batch), snakemake.params.batches
    write_batch(settings.simulate, settings.mri.scheme, settings.seed, layout.simulated, batch, n_batches)
