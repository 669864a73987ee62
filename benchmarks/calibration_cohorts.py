"""Simulated cohorts for every method that can lead a study, with its folds and those of its baseline."""

from functools import partial

from brainkin.outcomes.classes.outcome import Classes

import common  # isort: skip

from dataclasses import dataclass, replace

import numpy as np
from joblib import Memory

from brainkin.config.settings import Settings
from brainkin.evaluation.design import BY_SITE, Design
from brainkin.evaluation.out_of_fold import OutOfFold
from brainkin.features.measurements import BrainMaps, Pairwise, Panel
from brainkin.methods.classifier import Experiment
from brainkin.methods.registry import find_method
from brainkin.mri.images.grid import Box
from brainkin.mri.maps.space import KINDS, Space
from brainkin.studies.cross_validation import cross_validate, run_fold

# By the name in the tables. `volumes` is `logistic` on other numbers, and the fused `sso` is `sso` on more distances.
METHODS = {
    "logistic": ("biomarkers", "logistic"),
    "smote_knn": ("biomarkers", "smote_knn"),
    "auto, biomarkers": ("biomarkers", "auto"),
    "auto, scans": ("mri", "auto"),
    "auto, fused": ("fused", "auto"),
    "sso": ("mri", "sso"),
    "sso_published": ("mri", "sso_published"),
    "knn": ("mri", "knn"),
    "diffusion_maps": ("mri", "diffusion_maps"),
    "itml": ("mri", "itml"),
}
# The people in each class.
SHAPES = {"small": (26, 22), "large": (70, 50, 30)}
# The gap between one class and the next, in standard deviations.
LEVELS = {"chance": 0.0, "middle": 1.2, "ceiling": 2.8}
FRESH = 40  # people on whom each fold's model is also tried
SETTINGS = Settings(simulate={}, mri={"k": 7}, biomarkers={"features": []})
SPACE = Space(np.full((12, 12, 8), 200, np.uint8), Box((0, 0, 0), (12, 12, 8)), 2.0)


@dataclass(frozen=True)
class Trial:
    lead: OutOfFold
    baseline: OutOfFold
    fresh: tuple[float, float]  # the sensitivity and specificity of the folds' models, on people outside the cohort


def cohort(method: str, shape: str, level: str, seed: int) -> tuple[Experiment, Design, Panel, np.ndarray]:
    """With the ages, and the classes of the fresh people, whose rows follow the design's.

    Two of three features, or three of 18 places, carry the effect. With one, age and site go with the class too.
    """
    study, name = METHODS[method]
    rng, sizes, gap = np.random.default_rng([seed, 1]), SHAPES[shape], LEVELS[level]
    n, known = sum(sizes), np.repeat(np.arange(len(sizes)), sizes)
    fresh = rng.choice(known, 10 * FRESH)
    classes, record = np.append(known, fresh), find_method(study, name)
    rows, severity = np.arange(len(classes)), gap * classes / np.sqrt(len(record.needs))
    values = rng.normal(size=(len(rows), 3)) + np.outer(severity, [0.8, 0.6, 0])
    measurements = {"biomarkers": Panel.of_numbers(rows, list("abc"), values)}
    if "divergences" in record.needs:
        measurements["divergences"] = Pairwise(rows, list("abc"), np.abs(values.T[:, :, None] - values.T[:, None]))
    if "maps" in record.needs:
        places = rng.normal(size=(len(rows), 18, 1)) + 0.6 * severity[:, None, None] * (np.arange(18) < 3)[:, None]
        patches = {kind.name: (8 * (places + rng.normal(size=(len(rows), 18, 8)))).astype(np.int8) for kind in KINDS}
        measurements["maps"] = BrainMaps(rows, [], SPACE, patches, np.ones(len(rows)), np.zeros((0, 18), bool))
    age = 70 + 7 * rng.normal(size=len(rows)) + 3 * classes * bool(gap)
    site = np.where(rng.random(n) < 0.2 * bool(gap), known, rng.integers(3, size=n))
    names = np.array(["CN", "MCI", "AD"][: len(sizes)])
    design = Design(rows[:n], rows[:n], known, names, age[:n], rows[:n], rows, True, site.astype(str), site)
    design = design.with_folds(*((5, 2) if study == "biomarkers" else (10, 1)), seed)
    experiment = Experiment(record.build(SETTINGS), [measurements[own] for own in record.needs])
    return experiment, design, Panel.of_numbers(rows, ["age"], age[:, None]), fresh


def classes_of(design: Design) -> Classes:
    return Classes(
        names=design.class_names.tolist(), positive=list(range(1, design.n_classes)), aim=("sensitivity", 0.9)
    )


@Memory(common.CACHE, verbose=0).cache
def trial(method: str, shape: str, level: str, seed: int) -> Trial:
    """Cached, since the intervals can change without it."""
    experiment, design, ages, fresh = cohort(method, shape, level, seed)
    extras, calls = partial(classes_of(design).extras, baseline=ages), []
    folds = [run_fold(experiment, design, *fold, extras) for fold in design.all_folds()]
    for result, rows in zip(folds, np.split(len(design.ids) + np.arange(len(fresh)), len(folds)), strict=True):
        train = design.split(result.repeat, result.fold)[0]
        shares = experiment.classifier.shares(result.choice, experiment.fold(train, design.training(train), rows))
        calls.append(shares[:, 1:].sum(axis=1) >= result.extras.threshold)
    by_site = [run_fold(experiment, design, *fold) for fold in design.numbered_folds() if fold[0] == BY_SITE]
    lead, called = OutOfFold(design, folds, [fold for fold in by_site if fold.rows]), np.concatenate(calls)
    baseline = cross_validate(Experiment(find_method("biomarkers", "logistic").build(SETTINGS), [ages]), design)
    return Trial(_bare(lead), _bare(baseline), (called[fresh > 0].mean(), 1 - called[fresh == 0].mean()))


def _bare(found: OutOfFold) -> OutOfFold:
    """Without the neighbours, which would fill the cache."""
    folds, site_folds = (
        [replace(fold, votes=type(fold.votes)(fold.votes.predicted, fold.votes.values), alone=None) for fold in own]
        for own in (found.folds, found.site_folds)
    )
    return OutOfFold(found.design, folds, site_folds)
