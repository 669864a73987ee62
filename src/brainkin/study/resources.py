"""Memory in MB and run time in minutes for each rule. Each retry asks for twice as much."""

import math
from collections.abc import Callable
from typing import Any

from brainkin.files import read_json
from brainkin.inputs.checked import Inputs
from brainkin.mri.costs import crop_voxels
from brainkin.schemes import feature_names

# Cluster nodes can be several times slower than the estimates, and a first job also compiles.
SLOWDOWN = 4
START_UP_MINUTES = 10
BASE_MB = 700
# Up to these sizes a fold takes seconds, less than its wait in a queue, so it runs beside Snakemake.
QUICK_ROWS = {"mri": 300, "fused": 300, "biomarkers": 1_000}

Resource = Callable[..., int]


def memory(megabytes: float | Callable[[Any], float]) -> Resource:
    return _doubling(lambda wildcards: BASE_MB + _for_job(megabytes, wildcards))


def runtime(seconds: float | Callable[[Any], float]) -> Resource:
    return _doubling(lambda wildcards: START_UP_MINUTES + SLOWDOWN * _for_job(seconds, wildcards) / 60)


def _for_job(amount: float | Callable[[Any], float], wildcards: Any) -> float:
    return amount(wildcards) if callable(amount) else amount


def _doubling(amount: Callable[[Any], float]) -> Resource:
    return lambda wildcards, attempt: math.ceil(amount(wildcards)) * 2 ** (attempt - 1)


def planned_seconds(inputs: Inputs, step: str) -> Callable[[Any], float]:
    return lambda _: read_json(inputs.layout.plan)[step]["seconds_each"]


def registration_megabytes(inputs: Inputs) -> float:
    return 700 * crop_voxels(inputs.mri) / 1e6


def matrices_megabytes(inputs: Inputs, bytes_per_entry: int = 30) -> float:
    """For some copies of the divergences."""
    n_features = len(feature_names(inputs.mri.scheme)) if inputs.settings.mri else 0
    return bytes_per_entry * n_features * len(inputs.sources) ** 2 / 1e6


def fold_megabytes(inputs: Inputs, study: str) -> float:
    if study == "biomarkers":
        return 500 + 0.1 * len(inputs.cohorts[study])
    # SSO holds each feature at 21 steps in float32.
    n_biomarkers = len(inputs.panel.names) if study == "fused" and inputs.panel else 0
    return matrices_megabytes(inputs, 130) + 110 * n_biomarkers * len(inputs.cohorts[study]) ** 2 / 1e6


def fold_seconds(inputs: Inputs, study: str) -> float:
    rows = len(inputs.cohorts[study])
    return 60 * rows / 659 if study == "biomarkers" else 3 * (rows / 120) ** 2


def study_seconds(inputs: Inputs, study: str) -> float:
    return fold_seconds(inputs, study) * inputs.section(study).folds * inputs.section(study).repeats


def folds_are_quick(inputs: Inputs) -> bool:
    return all(len(inputs.cohorts[study]) <= QUICK_ROWS[study] for study in inputs.methods)
