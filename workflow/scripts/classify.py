"""Run one batch of folds of one method, on one subset of the features."""

from snakemake.iocontainers import Snakemake

from brainkin.common.files import write_json
from brainkin.evaluation.design import Design
from brainkin.pipeline.jobs import job
from brainkin.studies.cross_validation import run_fold

snakemake: Snakemake

with job(snakemake.log[0]):
    design, recipe = Design.load(snakemake.input.design), snakemake.params.recipe
    experiment = recipe.experiment(snakemake.input, design.ids)
    extras, folds = recipe.extras(snakemake.input, design.ids), design.numbered_folds()
    batch = [folds[number] for number in snakemake.params.folds]
    write_json(
        snakemake.output[0],
        [run_fold(experiment, design, repeat, fold, extras if repeat >= 0 else None) for repeat, fold in batch],
    )
