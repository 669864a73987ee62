"""Intervals from resampling people, and the permutation test.

The intervals treat the fitted models as fixed, so they are somewhat too narrow. Only the permutation test, which
repeats all selection, supports the words "above chance".
"""

from dataclasses import replace
from statistics import NormalDist
from typing import Any

import numpy as np

from brainkin.evaluation import metrics
from brainkin.evaluation.design import Design
from brainkin.evaluation.folds import strata
from brainkin.evaluation.outcomes import Outcome

RESAMPLES = 2_000
LEVEL = 0.95


def intervals(outcome: Outcome) -> dict[str, Any]:
    (confusions,) = _resampled(outcome.design, [outcome.confusion_by_row()])
    design, confusion, rows = outcome.design, outcome.confusion, np.unique(outcome.pooled("rows"))
    sensitivity, specificity = {}, {}
    for number, name in enumerate(design.class_names.tolist()):
        is_member, people = design.classes[rows] == number, design.people[rows]
        sensitivity[name] = wilson_interval(metrics.sensitivity(confusion)[number], len(set(people[is_member])))
        specificity[name] = wilson_interval(metrics.specificity(confusion)[number], len(set(people[~is_member])))
    return {
        "accuracy": _interval(metrics.accuracy(confusions)),
        "balanced_accuracy": _interval(metrics.balanced_accuracy(confusions)),
        "sensitivity": sensitivity,
        "specificity": specificity,
    }


def wilson_interval(share: float, n_people: int) -> np.ndarray:
    """Resampling would give a share of 100% no width at all."""
    z_squared = NormalDist().inv_cdf((1 + LEVEL) / 2) ** 2
    reach = np.sqrt(z_squared * (n_people * share * (1 - share) + z_squared / 4))
    return (n_people * share + z_squared / 2 + np.array([-reach, reach])) / (n_people + z_squared)


def paired_difference(first: Outcome, second: Outcome) -> dict[str, Any]:
    """In balanced accuracy, on the rows that both methods classified."""
    counts = [outcome.confusion_by_row() for outcome in (first, second)]
    shared = counts[0].sum(axis=(1, 2)) * counts[1].sum(axis=(1, 2)) > 0
    counts = [by_row * shared[:, None, None] for by_row in counts]
    ours, theirs = map(metrics.balanced_accuracy, _resampled(first.design, counts))
    observed = np.subtract(*(metrics.balanced_accuracy(by_row.sum(axis=0)) for by_row in counts))
    return {"mean": observed, "interval": _interval(ours - theirs)}


def permuted(design: Design, seed: int, number: int) -> Design:
    """Classes shuffled between people, with new folds. Only people with equally many rows trade theirs."""
    rng, classes = np.random.default_rng([seed, 2, number]), design.classes.copy()
    by_person, visits = np.argsort(design.people, kind="stable"), np.bincount(design.people)[design.people]
    for count in np.unique(visits):
        rows = by_person[visits[by_person] == count].reshape(-1, count)
        classes[rows] = design.classes[rng.permutation(rows)]
    return replace(design, classes=classes).with_folds(design.folds.max() + 1, len(design.folds), seed)


def p_value(observed: float, null: list[float]) -> float:
    """The observed labelling counts as one of the permutations, so p is never zero."""
    return (1 + int(np.sum(np.array(null) >= observed - 1e-12))) / (1 + len(null))


def _resampled(design: Design, counts_by_row: list[np.ndarray]) -> list[np.ndarray]:
    """Confusion matrices of the same draws of people, class by class and with all of their rows."""
    rows = np.flatnonzero(counts_by_row[0].any(axis=(1, 2)))
    person, stratum = strata(design.people[rows], design.classes[rows])
    rng = np.random.default_rng(0)
    totals = np.zeros((len(counts_by_row), RESAMPLES, design.n_classes, design.n_classes))
    by_person = np.zeros((len(stratum), len(counts_by_row), design.n_classes, design.n_classes))
    np.add.at(by_person, person, np.stack(counts_by_row, axis=1)[rows])
    for number in np.unique(stratum):
        members = by_person[stratum == number]
        # People with the same counts are interchangeable, which keeps the draws small.
        kinds, sizes = np.unique(members, axis=0, return_counts=True)
        totals += np.einsum("rk,kmij->mrij", rng.multinomial(len(members), sizes / len(members), RESAMPLES), kinds)
    return list(totals)


def _interval(values: np.ndarray) -> np.ndarray:
    return np.nanquantile(values, [(1 - LEVEL) / 2, (1 + LEVEL) / 2], axis=0)
