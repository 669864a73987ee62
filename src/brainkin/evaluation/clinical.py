"""The figures that a clinical journal asks for, on one yes-or-no question."""

import math
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from brainkin.evaluation import estimates
from brainkin.evaluation.calibration import Calibration, calibration
from brainkin.evaluation.out_of_fold import OutOfFold
from brainkin.evaluation.uncertainty import Estimate, Kind, Z, effective_people, estimate, wilson_interval


@dataclass(frozen=True)
class Outcome:
    """Which classes count as a yes, and how the shares turn into a risk of that."""

    positive: list[int]
    priors: list[float]  # what each class's share is multiplied by: its frequency, if the classifier balanced them
    aim: tuple[str, float]
    prevalence: float | None = None  # for the predictive values; by default the cohort's

    def is_positive(self, found: OutOfFold) -> np.ndarray:
        return np.isin(found.true, self.positive)

    def scores(self, shares: np.ndarray) -> np.ndarray:
        return shares[:, self.positive].sum(axis=1)

    def risks(self, shares: np.ndarray) -> np.ndarray:
        return self.scores(shares * self.priors) / (shares @ self.priors)


@dataclass(frozen=True)
class OperatingPoint:
    aim: dict[str, float]
    threshold: float  # on the positive classes' share; the median over the folds
    sensitivity: Estimate
    specificity: Estimate
    prevalence: float
    ppv: Estimate | None = None  # None if nobody was called positive
    npv: Estimate | None = None


@dataclass(frozen=True)
class ClinicalFigures:
    positive: list[str]
    auc: Estimate
    calibration: Calibration
    at_threshold: OperatingPoint | None = None  # for the headline method


def clinical_figures(found: OutOfFold, outcome: Outcome) -> ClinicalFigures | None:
    """None if one side of the question has nobody."""
    auc = estimate(estimates.auc(found, outcome.scores(found.shares), outcome.is_positive(found)), found, Kind.AUC)
    names = found.design.class_names[outcome.positive].tolist()
    if not auc:
        return None
    fit = calibration(found, outcome.risks(found.shares), outcome.is_positive(found))
    return ClinicalFigures(names, auc, fit, _operating_point(found, outcome))


def roc_curve(scores: np.ndarray, is_positive: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """False and true positive rates, from the strictest threshold."""
    ranks = np.unique(-scores, return_inverse=True)[1]
    false, true = (np.append(0, np.bincount(ranks, side).cumsum()) / side.sum() for side in (~is_positive, is_positive))
    return false, true


def _operating_point(found: OutOfFold, outcome: Outcome) -> OperatingPoint | None:
    cuts = np.array([fold.extras.threshold for fold in found.folds if fold.extras for _ in fold.rows])
    if len(cuts) < len(found.rows):
        return None
    is_called, is_positive = outcome.scores(found.shares) >= cuts, outcome.is_positive(found)
    caught, cleared = (
        estimates.share_of(found, is_called, is_positive),
        estimates.share_of(found, ~is_called, ~is_positive),
    )
    assert caught and cleared
    aimed, prevalence = int(outcome.aim[0] == "specificity"), outcome.prevalence or float(is_positive.mean())

    def rates(kind: Kind) -> list[tuple[float, float]]:
        """The sensitivity and the specificity, each with its effective number of people."""
        both = [(share.value, effective_people(share, found, kind)) for share in (caught, cleared)]
        if not found.is_external:
            both[1 - aimed] = _with_the_thresholds_error(*both[1 - aimed], outcome.aim[1], both[aimed][1])
        return both

    def at(side: int) -> tuple[Estimate, Estimate | None]:
        """A rate, and the predictive value that its misses decide: the NPV for the sensitivity."""
        rate = rates(Kind.AIMED_RATE if side == aimed else Kind.OTHER_RATE)[side]
        both = rates(Kind.AIMED_PREDICTIVE_VALUE if side == aimed else Kind.OTHER_PREDICTIVE_VALUE)
        value = _predictive_value(*both[1 - side], *both[side], prevalence if side else 1 - prevalence)
        return Estimate(rate[0], wilson_interval(*rate)), value

    (sensitivity, npv), (specificity, ppv) = at(0), at(1)
    return OperatingPoint(dict([outcome.aim]), float(np.median(cuts)), sensitivity, specificity, prevalence, ppv, npv)


def _with_the_thresholds_error(rate: float, n_people: float, aim: float, n_aimed: float) -> tuple[float, float]:
    """The other rate than the aimed one, with fewer effective people.

    The threshold is a quantile of a few people's scores. Its error moves this rate by the slope of the ROC curve,
    which is taken to be that of two normal distributions.
    """
    normal, smoothed = NormalDist(), (rate * n_people + 1) / (n_people + 2)
    slope = normal.pdf(normal.inv_cdf(smoothed)) / normal.pdf(normal.inv_cdf(aim))
    return rate, 1 / (1 / n_people + slope**2 * aim * (1 - aim) / (n_aimed * smoothed * (1 - smoothed)))


def _predictive_value(own: float, n_own: float, other: float, n_other: float, prevalence: float) -> Estimate | None:
    """By Bayes' rule. The interval is that of the log likelihood ratio, with half a person added to each count."""
    right, wrong = own * prevalence, (1 - other) * (1 - prevalence)
    if np.isclose(right + wrong, 0):
        return None
    value = right / (right + wrong)
    hits, misses = (own * n_own + 0.5) / (n_own + 1), ((1 - other) * n_other + 0.5) / (n_other + 1)
    reach = Z * math.sqrt((1 - hits) / (hits * (n_own + 1)) + (1 - misses) / (misses * (n_other + 1)))
    low, high = (1 / (1 + (1 - prevalence) * misses / (prevalence * hits) * math.exp(side * reach)) for side in (1, -1))
    return Estimate(value, (min(low, value), max(high, value)))
