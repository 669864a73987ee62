"""Figures that are shares, each with every person's part in its error, from which intervals and differences follow.

A figure within strata compares only people of one stratum, such as a site. Predictions in stratum −1 are left out.
"""

from dataclasses import dataclass

import numpy as np

from brainkin.evaluation.out_of_fold import OutOfFold
from brainkin.learning import metrics
from brainkin.learning.metrics import beaten


@dataclass(frozen=True, kw_only=True)
class Performance:
    n: int  # people
    rows: int
    classes: list[str]
    simulated: bool
    accuracy: float
    balanced_accuracy: float
    balanced_accuracy_by_repeat: list[float]
    confusion: list[list[int]]
    sensitivity: dict[str, float]
    specificity: dict[str, float]
    auc: float
    auc_by_class: dict[str, float]


@dataclass(frozen=True)
class Share:
    value: float
    influence: np.ndarray  # by person
    n_people: float  # of the simple sample that would be as precise, with one prediction each


def mean_of_cells(found: OutOfFold, is_right: np.ndarray, cells: np.ndarray, weights: np.ndarray) -> Share | None:
    """A weighted mean, over cells of the predictions, of the share that is right in each."""
    totals, people = np.bincount(cells, minlength=len(weights)), found.design.people[found.rows]
    if not (weights := weights * (totals > 0)).any():
        return None
    weights, totals = weights / weights.sum(), np.maximum(totals, 1)
    shares = np.bincount(cells, is_right, len(weights)) / totals
    influence = np.bincount(
        people, (is_right - shares[cells]) * (weights / totals)[cells], found.design.people.max() + 1
    )
    heads = np.bincount(np.unique(people * len(weights) + cells) % len(weights), minlength=len(weights))
    return Share(float(shares @ weights), influence, 1 / float(weights**2 @ (1 / np.maximum(heads, 1))))


def share_of(found: OutOfFold, is_right: np.ndarray, among: np.ndarray) -> Share | None:
    return mean_of_cells(found, is_right, among.astype(int), np.array([0.0, 1.0]))


def balanced_accuracy(found: OutOfFold, strata: np.ndarray | None = None) -> Share | None:
    """Within strata, only those with every class count, and each by the harmonic mean of its class sizes."""
    n, is_right = found.design.n_classes, found.predicted == found.true
    if strata is None:
        return mean_of_cells(found, is_right, found.true, np.ones(n))
    cells = (strata + 1) * n + found.true
    counts = np.bincount(cells, minlength=(strata.max() + 2) * n).reshape(-1, n)
    weights = counts.all(axis=1) / (1 / np.maximum(counts, 1)).sum(axis=1) * (np.arange(len(counts)) > 0)
    return mean_of_cells(found, is_right, cells, weights.repeat(n))


def auc(
    found: OutOfFold, scores: np.ndarray, is_positive: np.ndarray, strata: np.ndarray | None = None
) -> Share | None:
    """The influences are DeLong's, summed over each person's predictions."""
    strata, people = np.zeros(len(scores), int) if strata is None else strata, found.design.people[found.rows]
    wins, pairs = np.zeros((2, len(scores)))
    for stratum in np.unique(strata[strata >= 0]):
        for side in (True, False):
            own = (strata == stratum) & (is_positive == side)
            others = scores[(strata == stratum) & (is_positive != side)]
            below = beaten(scores[own], others)
            wins[own], pairs[own] = below if side else len(others) - below, len(others)
    if not (total := pairs.sum() / 2):
        return None
    value, size = wins.sum() / 2 / total, found.design.people.max() + 1
    return Share(
        float(value),
        np.bincount(people, wins - value * pairs, size) / total,
        float(4 * total**2 / (np.bincount(people, pairs) ** 2).sum()),
    )


def mean_auc(found: OutOfFold, strata: np.ndarray | None = None) -> Share | None:
    """Over the classes, each against the rest."""
    each = (
        auc(found, found.values[:, number], found.true == number, strata) for number in range(found.design.n_classes)
    )
    if not (known := [own for own in each if own]):
        return None
    values, influences, sizes = zip(*((own.value, own.influence, own.n_people) for own in known), strict=True)
    return Share(float(np.mean(values)), np.mean(influences, axis=0), float(np.mean(sizes)))


def pair_auc(found: OutOfFold, first: int, second: int) -> Share | None:
    """Among the people of two classes, by the difference of those two shares."""
    scores, strata = found.values[:, second] - found.values[:, first], np.isin(found.true, [first, second]) - 1
    return auc(found, scores, found.true == second, strata)


def confusion_of(found: OutOfFold) -> np.ndarray:
    return metrics.confusion_matrix(found.true, found.predicted, found.design.n_classes)


def performance(found: OutOfFold) -> Performance:
    confusion, names, rows = confusion_of(found), found.design.class_names.tolist(), np.unique(found.rows)
    present = {name: number for number, name in enumerate(names) if confusion[number].any()}
    aucs = {name: metrics.auc(found.values[:, number], found.true == number) for name, number in present.items()}
    return Performance(
        n=len(np.unique(found.design.people[rows])),
        rows=len(rows),
        classes=names,
        simulated=bool(found.design.is_simulated),
        accuracy=float(metrics.accuracy(confusion)),
        balanced_accuracy=float(metrics.balanced_accuracy(confusion)),
        balanced_accuracy_by_repeat=[
            float(metrics.balanced_accuracy(confusion_of(part))) for part in found.by_repeat()
        ],
        confusion=confusion.tolist(),
        sensitivity={name: float(metrics.sensitivity(confusion)[number]) for name, number in present.items()},
        specificity={name: float(metrics.specificity(confusion)[number]) for name, number in present.items()},
        auc=float(np.mean(list(aucs.values()))),
        auc_by_class=aucs,
    )
