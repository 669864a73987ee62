"""Score one batch of permutations of one method."""

from snakemake.iocontainers import Snakemake

from brainkin.common.files import write_json
from brainkin.evaluation.design import Design
from brainkin.pipeline.jobs import job
from brainkin.studies.cross_validation import null_scores

snakemake: Snakemake

with job(snakemake.log[0]):
    design, recipe = Design.load(snakemake.input.design), snakemake.params.recipe
    experiment = recipe.experiment(snakemake.input, design.ids)
    scores = null_scores(experiment, design, recipe.outcome, snakemake.params.seed, snakemake.params.permutations)
    write_json(snakemake.output[0], scores)
