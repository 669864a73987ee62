"""Measure one feature set on each prepared scan."""

from snakemake.iocontainers import Snakemake

from brainkin.features.registry import per_scan_features
from brainkin.mri.preparation.cache import PreparedScans
from brainkin.pipeline.jobs import job

snakemake: Snakemake

with job(snakemake.log[0]):
    params = snakemake.params
    scans = PreparedScans.load(snakemake.input.scans, params.preparation, params.cache)
    feature_set = per_scan_features()[snakemake.wildcards.feature_set]
    feature_set.measure(scans, params.options).save(snakemake.output[0])
