"""95% intervals for cross-validated figures.

Most are Wilson's interval on an effective number of people. That number allows for visits and repeats, by how much the
people's scores vary. It also allows for the folds' sharing their training people, which makes the scores depend on each
other, most of all near chance. benchmarks/calibration.py measures the coverage.
"""

import math
from dataclasses import dataclass, replace
from enum import Enum
from statistics import NormalDist

import numpy as np

from brainkin.evaluation.out_of_fold import OutOfFold
from brainkin.learning import metrics
from brainkin.learning.choices import NoChoice
from brainkin.outcomes.classes import estimates
from brainkin.outcomes.classes.estimates import Share

Z = NormalDist().inv_cdf(0.975)
# The errors, as a share of those at chance, for which each kind of figure has a factor.
ERRORS = (0.2, 0.65, 1)
# A whole cohort moves a method's leaning this many times as much, in variance, as is seen between its folds.
LEANING = 6
UNTUNED = (0.85, 0.85, 1.1)  # times the factor, for a method that does not tune itself

Interval = tuple[float, float]


class Kind(tuple, Enum):
    """By how much that dependence changes each kind of figure's variance. Fitted on simulated cohorts."""

    ACCURACY = 1.25, 1.9, 1.9
    AUC = 1.15, 1.75, 1.85
    CLASS_RATE = 1.0, 1.3, 1.7
    # At the threshold: the rate that it aims for, and the predictive value that rests on it; then the other two.
    AIMED_RATE = 1.6, 1.6, 1.8
    AIMED_PREDICTIVE_VALUE = 1.8, 1.35, 1.05
    OTHER_RATE = 1.1, 1.35, 1.0
    OTHER_PREDICTIVE_VALUE = 1.5, 1.65, 0.75
    WITHIN_STRATA = 1.15, 1.55, 1.6
    DIFFERENCE = 1.5, 2.2, 2.2
    BRIER = 1.05, 1.2, 1.0
    SLOPE = 1.5, 1.5, 1.8
    AMONG_LIKE_SCORES = 1.0, 1.1, 1.05
    IMPORTANCE = 1.5, 1.6, 1.7


@dataclass(frozen=True)
class Intervals:
    accuracy: Interval
    balanced_accuracy: Interval
    auc: Interval
    sensitivity: dict[str, Interval]
    specificity: dict[str, Interval]


@dataclass(frozen=True)
class Estimate:
    value: float
    interval: Interval


@dataclass(frozen=True)
class Difference:
    """On the people whom both classified. `mean` is in balanced accuracy."""

    mean: float
    interval: Interval
    n: int
    auc: Estimate


def effective_people(share: Share, found: OutOfFold, kind: Kind) -> float:
    n = share.n_people
    # The ones pull the ratio towards that of a simple sample when there are few errors to judge it by.
    design_effect = (n**2 * (share.influence**2).sum() + 1) / (n * share.value * (1 - share.value) + 1)
    return float(n / (design_effect * inflation(found, kind)))


def interval(share: Share | None, found: OutOfFold, kind: Kind) -> Interval:
    return wilson_interval(share.value, effective_people(share, found, kind)) if share else (0.0, 1.0)


def estimate(share: Share | None, found: OutOfFold, kind: Kind) -> Estimate | None:
    return Estimate(share.value, interval(share, found, kind)) if share else None


def with_leaning(share: Share | None, found: OutOfFold, values: np.ndarray) -> Share | None:
    """With the error of a method that leans one way in some folds, and another way in others, in these `values`.

    Near chance, a tuned method may favour a class, or be bold or timid, by luck. No one fit's errors show that.
    """
    ends = np.cumsum([len(fold.rows) for fold in found.folds if fold.rows])
    if not share or len(ends) < 2:
        return share
    folds = np.split(values, ends[:-1])
    excess = np.var([own.mean() for own in folds], ddof=1) - values.var() * np.mean([1 / len(own) for own in folds])
    return replace(share, influence=np.append(share.influence, math.sqrt(LEANING * max(excess, 0) / len(folds))))


def intervals(found: OutOfFold) -> Intervals:
    true, predicted, names = found.true, found.predicted, found.design.class_names.tolist()

    def rate(is_called: np.ndarray, rows: np.ndarray) -> Interval:
        return interval(
            with_leaning(estimates.share_of(found, is_called, rows), found, is_called), found, Kind.CLASS_RATE
        )

    return Intervals(
        interval(estimates.share_of(found, predicted == true, true >= 0), found, Kind.ACCURACY),
        interval(estimates.balanced_accuracy(found), found, Kind.ACCURACY),
        interval(estimates.mean_auc(found), found, Kind.AUC),
        {name: rate(predicted == number, true == number) for number, name in enumerate(names)},
        {name: rate(predicted != number, true != number) for number, name in enumerate(names)},
    )


def wilson_interval(share: float, n_people: float) -> Interval:
    reach = Z * math.sqrt(max(n_people * share * (1 - share), 0) + Z**2 / 4)
    low, high = ((n_people * share + Z**2 / 2 + side * reach) / (n_people + Z**2) for side in (-1, 1))
    return max(low, 0.0), min(high, 1.0)


def normal_interval(value: float, influence: np.ndarray, found: OutOfFold, kind: Kind) -> Interval:
    reach = Z * math.sqrt((influence**2).sum() * inflation(found, kind))
    return value - reach, value + reach


def paired_difference(first: OutOfFold, second: OutOfFold) -> Difference:
    is_shared = np.zeros(len(first.design.ids), bool)
    is_shared[np.intersect1d(first.rows, second.rows)] = True
    both = first.only(is_shared), second.only(is_shared)
    factors = inflation(first, Kind.DIFFERENCE), inflation(second, Kind.DIFFERENCE)
    figures = estimates.balanced_accuracy, estimates.mean_auc
    balanced, auc = (gap(figure(both[0]), figure(both[1]), factors) for figure in figures)
    return Difference(balanced.value, balanced.interval, len(np.unique(first.design.people[is_shared])), auc)


def gap(ours: Share | None, theirs: Share | None, inflations: tuple[float, float]) -> Estimate:
    if not (ours and theirs):
        return Estimate(0.0, (-1.0, 1.0))
    influence = math.sqrt(inflations[0]) * ours.influence - math.sqrt(inflations[1]) * theirs.influence
    # The added term keeps agreement on a few people from passing for certainty.
    mean, reach = ours.value - theirs.value, Z * math.sqrt((influence**2).sum() + max(inflations) / ours.n_people**2)
    return Estimate(mean, (max(mean - reach, -1.0), min(mean + reach, 1.0)))


def inflation(found: OutOfFold, kind: Kind) -> float:
    if found.is_external:
        return 1.0
    errors = (1 - metrics.balanced_accuracy(estimates.confusion_of(found))) / (1 - 1 / found.design.n_classes)
    is_untuned = any(isinstance(fold.choice, NoChoice) for fold in found.folds)
    return float(np.interp(errors, ERRORS, np.multiply(kind.value, UNTUNED if is_untuned else 1)))
