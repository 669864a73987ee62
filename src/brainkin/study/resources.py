"""Memory in MB and run time in minutes for each rule. Each retry asks for twice as much."""

import math
from collections.abc import Callable
from typing import Any

from brainkin.files import read_json
from brainkin.imaging.grid import template_crop
from brainkin.study.inputs import Inputs

# Cluster nodes can be several times slower than the estimates, and a first job also compiles.
SLOWDOWN = 4
START_UP_MINUTES = 10
BASE_MB = 700
# Up to these sizes a fold takes seconds, less than its wait in a queue, so it runs beside Snakemake.
QUICK_ROWS = {"mri": 300, "fused": 300, "biomarkers": 1_000}

Resource = Callable[..., int]


def memory(megabytes: float | Callable[[Any], float]) -> Resource:
    return _doubling(lambda wildcards: BASE_MB + (megabytes(wildcards) if callable(megabytes) else megabytes))


def runtime(seconds: float | Callable[[Any], float]) -> Resource:
    return _doubling(
        lambda wildcards: START_UP_MINUTES + SLOWDOWN * (seconds(wildcards) if callable(seconds) else seconds) / 60
    )


def _doubling(amount: Callable[[Any], float]) -> Resource:
    return lambda wildcards, attempt: math.ceil(amount(wildcards)) * 2 ** (attempt - 1)


def planned_seconds(inputs: Inputs, step: str) -> Callable[[Any], float]:
    return lambda _: read_json(inputs.layout.plan)[step]["seconds_each"]


def registration_megabytes(inputs: Inputs) -> float:
    assert inputs.settings.mri
    return 600 * math.prod(template_crop(inputs.settings.mri.margin, inputs.settings.mri.voxel_size).shape) / 1e6


def matrices_megabytes(inputs: Inputs, bytes_per_entry: int = 30) -> float:
    """For some copies of the divergences."""
    return (
        bytes_per_entry * 3 * len(inputs.settings.mri.scheme) * len(inputs.sources) ** 2 / 1e6
        if inputs.settings.mri
        else 0
    )


def fold_megabytes(inputs: Inputs, study: str) -> float:
    # SSO holds each feature at 21 steps in float32.
    return 500 if study == "biomarkers" else matrices_megabytes(inputs, 130)


def fold_seconds(inputs: Inputs, study: str) -> float:
    rows = len(inputs.cohorts[study])
    return 60 * rows / 659 if study == "biomarkers" else 3 * (rows / 120) ** 2


def study_seconds(inputs: Inputs, study: str) -> float:
    return fold_seconds(inputs, study) * inputs.section(study).folds * inputs.section(study).repeats


def folds_are_quick(inputs: Inputs) -> bool:
    return all(len(inputs.cohorts[study]) <= QUICK_ROWS[study] for study in inputs.methods)
