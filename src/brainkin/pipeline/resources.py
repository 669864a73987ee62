"""Memory in MB and run time in minutes for each rule. Each retry asks for twice as much."""

import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

from brainkin.common.files import read_record
from brainkin.common.schemes import feature_names
from brainkin.studies.plan import PairBatches, Plan

# Cluster nodes can be several times slower than the estimates, and a first job also compiles.
SLOWDOWN = 4
START_UP_MINUTES = 10
BASE_MB = 700
# Up to these sizes a step takes less than its wait in a queue, so it runs beside Snakemake.
SMALL_SCANS, SMALL_ROWS, SMALL_CELLS, QUICK_FOLDS_SECONDS = 300, 2_000, 200_000, 60

Resource = Callable[..., int]


def memory(megabytes: float | Callable[[Any], float]) -> Resource:
    return _doubling(lambda wildcards: BASE_MB + _for_job(megabytes, wildcards))


def runtime(seconds: float | Callable[[Any], float]) -> Resource:
    return _doubling(lambda wildcards: START_UP_MINUTES + SLOWDOWN * _for_job(seconds, wildcards) / 60)


def _for_job(amount: float | Callable[[Any], float], wildcards: Any) -> float:
    return amount(wildcards) if callable(amount) else amount


def _doubling(amount: Callable[[Any], float]) -> Resource:
    return lambda wildcards, attempt: math.ceil(amount(wildcards)) * 2 ** (attempt - 1)


def pair_batches(path: Path) -> PairBatches:
    return read_record(path, PairBatches)


def registration_megabytes(plan: Plan) -> float:
    return 700 * plan.workload.size.crop.prod() / 1e6


def matrices_megabytes(plan: Plan, bytes_per_entry: int = 30) -> float:
    """For some copies of the divergences."""
    n_features = len(feature_names(plan.settings.mri.scheme)) if plan.settings.mri and plan.registers_pairs else 0
    return bytes_per_entry * n_features * plan.n_scans**2 / 1e6


def maps_megabytes(plan: Plan) -> float:
    """Those of a large cohort are mapped from their file, but a fold would crawl if they did not all fit."""
    return (plan.n_scans + min(plan.n_scans, 1_000)) * plan.workload.size.map_bytes / 1e6 * plan.maps_brains


def results_megabytes(plan: Plan) -> float:
    """For a step that reads all of the folds, or all of the scans."""
    votes = sum(study.rows * study.repeats * len(study.methods) for study in plan.studies.values())
    return 500 + votes / 100 + plan.n_scans / 3 + matrices_megabytes(plan) + maps_megabytes(plan)


def results_seconds(plan: Plan) -> float:
    return 100 + plan.n_scans / 10


def fold_megabytes(plan: Plan, study: str, method: str) -> float:
    rows, needs = plan.studies[study].rows, plan.studies[study].method(method).needs
    if "maps" in needs:
        return 500 + maps_megabytes(plan)
    if not plan.studies[study].method(method).is_pairwise:
        return 500 + rows * (0.1 + len(plan.studies[study].features) / 2_000)
    # SSO holds each feature at 21 steps in float32.
    n_biomarkers = len(plan.studies["biomarkers"].features) if "biomarkers" in needs else 0
    return matrices_megabytes(plan, 130) + 110 * n_biomarkers * rows**2 / 1e6


def study_seconds(plan: Plan, study: str, method: str) -> float:
    return plan.studies[study].fold_seconds(method) * plan.studies[study].n_fits


def is_small(plan: Plan) -> bool:
    """Whether the steps that collect and report take only seconds."""
    sizes = ((study.rows, len(study.features)) for study in plan.studies.values())
    return plan.n_scans <= SMALL_SCANS and all(
        rows <= SMALL_ROWS and rows * width <= SMALL_CELLS for rows, width in sizes
    )


def folds_are_quick(plan: Plan) -> bool:
    return is_small(plan) and plan.workload.folds_seconds <= QUICK_FOLDS_SECONDS
