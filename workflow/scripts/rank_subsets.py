"""Rank the subsets of biomarkers on all of a study's people."""

from snakemake.iocontainers import Snakemake

from brainkin.common.files import write_json
from brainkin.evaluation.design import Design
from brainkin.papers.biomarkers.ranking import rank_subsets
from brainkin.pipeline.jobs import job
from brainkin.studies.cross_validation import everyone

snakemake: Snakemake

with job(snakemake.log[0]):
    design, recipe = Design.load(snakemake.input.design), snakemake.params.recipe
    experiment = recipe.experiment(snakemake.input, design.ids)
    fold = everyone(experiment, design)
    learner, features = experiment.classifier.learner(fold), fold.panel.features.rows(fold.train)
    write_json(snakemake.output[0], rank_subsets(learner, features, fold.training, fold.panel.names))
