from brainkin.mri.gather import gather
from brainkin.study.jobs import job
from brainkin.study.pairing import load_pairs

with job(snakemake) as (_, layout):
    gather(load_pairs(layout)).save(layout.divergences)
