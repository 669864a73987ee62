"""Write the model's folder."""

from pathlib import Path

from snakemake.iocontainers import Snakemake

from brainkin.common.paths import ModelLayout
from brainkin.pipeline.jobs import job
from brainkin.pipeline.modelling import save_model
from brainkin.results.claiming import publishing
from brainkin.studies.stored import Stored

snakemake: Snakemake

with job(snakemake.log[0]):
    stored = Stored(dict(snakemake.input.items()))
    with publishing(stored.plan.layout) as staged:
        save_model(stored, ModelLayout(staged(Path(snakemake.output.description).parent)))
