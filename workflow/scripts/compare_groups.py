"""Compare the classes at each place in the brain."""

from snakemake.iocontainers import Snakemake

from brainkin.evaluation.design import Design
from brainkin.evaluation.group_maps import compare_classes
from brainkin.features.measurements import BrainMaps, Panel
from brainkin.pipeline.jobs import job

snakemake: Snakemake

with job(snakemake.log[0]):
    design = Design.load(snakemake.input.design)
    maps = BrainMaps.load(snakemake.input.maps).of(design.ids)
    covariates = Panel.load(path).of(design.ids) if (path := snakemake.input.get("covariates")) else None
    compare_classes(maps, design, snakemake.params.seed, covariates).save(snakemake.output[0])
