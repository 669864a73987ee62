"""Score one batch of permutations of one method."""

from snakemake.iocontainers import Snakemake

from brainkin.evaluation.cross_validation import null_scores
from brainkin.evaluation.design import Design
from brainkin.files import write_json
from brainkin.pipeline.jobs import job

snakemake: Snakemake

with job(snakemake.log[0]):
    design, recipe = Design.load(snakemake.input.design), snakemake.params.recipe
    experiment = recipe.experiment(snakemake.input, design.ids)
    write_json(
        snakemake.output[0], null_scores(experiment, design, snakemake.params.seed, snakemake.params.permutations)
    )
