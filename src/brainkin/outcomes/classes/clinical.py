"""The figures that a clinical journal asks for, and how often predictions of like strength were right."""

import math
from dataclasses import dataclass, replace
from itertools import pairwise
from statistics import NormalDist

import numpy as np

from brainkin.evaluation.out_of_fold import OutOfFold
from brainkin.outcomes.classes import estimates
from brainkin.outcomes.classes.headline import LEAST_SHARE
from brainkin.outcomes.classes.uncertainty import (
    Estimate,
    Interval,
    Kind,
    Z,
    effective_people,
    estimate,
    interval,
    normal_interval,
    wilson_interval,
    with_leaning,
)

BINS = 5  # of risk, for calibration
PEOPLE_IN_A_BAND, MOST_BANDS = 20, 8
# Like strength is a share within this of a band's own. No band spans more than `WIDEST`.
REACH, WIDEST = 0.03, 0.2


@dataclass(frozen=True)
class Question:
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


@dataclass(frozen=True, kw_only=True)
class Calibration:
    brier: float
    intercept: float  # in the large, with the slope held at 1
    slope: float | None = None  # None if the two sides' risks do not overlap, since no finite slope then fits best
    predicted: list[float]  # the mean risk in each fifth
    observed: list[Estimate]
    brier_interval: Interval
    slope_interval: Interval | None = None
    # Only in another cohort. In a study's own, the intercept is near zero by construction, which is no evidence.
    intercept_interval: Interval | None = None


@dataclass(frozen=True)
class ClinicalFigures:
    positive: list[str]
    auc: Estimate
    calibration: Calibration
    at_threshold: OperatingPoint | None = None  # for the headline method


def clinical_figures(found: OutOfFold, question: Question) -> ClinicalFigures | None:
    """None if one side of the question has nobody."""
    auc = estimate(estimates.auc(found, question.scores(found.values), question.is_positive(found)), found, Kind.AUC)
    names = found.design.class_names[question.positive].tolist()
    if not auc:
        return None
    fit = calibration(found, question.risks(found.values), question.is_positive(found))
    return ClinicalFigures(names, auc, fit, _operating_point(found, question))


def roc_curve(scores: np.ndarray, is_positive: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """False and true positive rates, from the strictest threshold."""
    ranks = np.unique(-scores, return_inverse=True)[1]
    false, true = (np.append(0, np.bincount(ranks, side).cumsum()) / side.sum() for side in (~is_positive, is_positive))
    return false, true


def _operating_point(found: OutOfFold, question: Question) -> OperatingPoint | None:
    cuts = np.array([fold.extras.threshold for fold in found.folds if fold.extras for _ in fold.rows])
    if len(cuts) < len(found.rows):
        return None
    is_called, is_positive = question.scores(found.values) >= cuts, question.is_positive(found)
    caught, cleared = (
        estimates.share_of(found, is_called, is_positive),
        estimates.share_of(found, ~is_called, ~is_positive),
    )
    assert caught and cleared
    aimed, prevalence = int(question.aim[0] == "specificity"), question.prevalence or float(is_positive.mean())

    def rates(kind: Kind) -> list[tuple[float, float]]:
        """The sensitivity and the specificity, each with its effective number of people."""
        both = [(share.value, effective_people(share, found, kind)) for share in (caught, cleared)]
        if not found.is_external:
            both[1 - aimed] = _with_the_thresholds_error(*both[1 - aimed], question.aim[1], both[aimed][1])
        return both

    def at(side: int) -> tuple[Estimate, Estimate | None]:
        """A rate, and the predictive value that its misses decide: the NPV for the sensitivity."""
        rate = rates(Kind.AIMED_RATE if side == aimed else Kind.OTHER_RATE)[side]
        both = rates(Kind.AIMED_PREDICTIVE_VALUE if side == aimed else Kind.OTHER_PREDICTIVE_VALUE)
        value = _predictive_value(*both[1 - side], *both[side], prevalence if side else 1 - prevalence)
        return Estimate(rate[0], wilson_interval(*rate)), value

    (sensitivity, npv), (specificity, ppv) = at(0), at(1)
    return OperatingPoint(dict([question.aim]), float(np.median(cuts)), sensitivity, specificity, prevalence, ppv, npv)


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


def calibration(found: OutOfFold, risks: np.ndarray, is_positive: np.ndarray) -> Calibration:
    clipped, ones = risks.clip(LEAST_SHARE, 1 - LEAST_SHARE), np.ones((len(risks), 1))
    logits, people = np.log(clipped / (1 - clipped)), found.design.people[found.rows]
    bins = np.searchsorted(np.quantile(risks, np.arange(1, BINS) / BINS), risks)
    observed = (
        estimate(estimates.share_of(found, is_positive, bins == at), found, Kind.AMONG_LIKE_SCORES)
        for at in np.unique(bins)
    )
    brier = estimates.share_of(found, losses := (risks - is_positive) ** 2, np.ones(len(risks), bool))
    assert brier
    intercept, of_intercept = _logistic_fit(ones, is_positive, logits)
    slope, of_slope = _logistic_fit(np.column_stack([ones, logits]), is_positive, 0 * logits)
    ill, well = logits[is_positive], logits[~is_positive]
    overlap = ill.min() < well.max() and well.min() < ill.max()

    def by_person(parts: np.ndarray) -> np.ndarray:
        """A study's risks follow its own prevalence, so only another cohort's adds to their error."""
        sides = is_positive * (not found.is_external) * 1
        return np.bincount(people, parts - (np.bincount(sides, parts) / np.bincount(sides))[sides])

    brier = replace(brier, influence=by_person(losses / len(risks)))
    return Calibration(
        brier=brier.value,
        intercept=intercept,
        slope=slope if overlap else None,
        predicted=[float(risks[bins == at].mean()) for at in np.unique(bins)],
        observed=[own for own in observed if own],
        brier_interval=interval(with_leaning(brier, found, (risks - is_positive.mean()) ** 2), found, Kind.BRIER),
        intercept_interval=normal_interval(intercept, by_person(of_intercept), found, Kind.SLOPE)
        if found.is_external
        else None,
        slope_interval=normal_interval(slope, by_person(of_slope), found, Kind.SLOPE) if overlap else None,
    )


def _logistic_fit(terms: np.ndarray, is_positive: np.ndarray, offset: np.ndarray) -> tuple[float, np.ndarray]:
    """The last term's weight, and each row's part in its error.

    Newton's steps are held short, so that they stay finite where the classes are nearly apart.
    """
    weights = np.zeros(terms.shape[1])
    for _ in range(30):
        fitted = 0.5 + 0.5 * np.tanh((terms @ weights + offset) / 2)
        parts = np.linalg.pinv(terms.T * (fitted * (1 - fitted)) @ terms) @ terms.T * (is_positive - fitted)
        weights += (step := parts.sum(axis=1)) / max(np.abs(step).max(), 1)
    return float(weights[-1]), parts[-1]


@dataclass(frozen=True)
class Band:
    predicted: int
    least_share: float
    most_share: float
    right: Estimate
    people: int


def bands_of(found: OutOfFold) -> list[Band]:
    strength, people, bands = found.values.max(axis=1), found.design.people[found.rows], []
    for number in np.unique(found.predicted).tolist():
        is_called = found.predicted == number
        count = int(np.clip(len(np.unique(people[is_called])) // PEOPLE_IN_A_BAND, 1, MOST_BANDS))
        ends = np.quantile(strength[is_called], np.linspace(0, 1, count + 1))
        steps = (np.linspace(low, high, 1 + int((high - low) / WIDEST), endpoint=False) for low, high in pairwise(ends))
        places = np.searchsorted(np.concatenate(list(steps)), strength, "right")
        for among in (is_called & (places == at) for at in np.unique(places[is_called])):
            right = estimate(estimates.share_of(found, found.true == number, among), found, Kind.AMONG_LIKE_SCORES)
            assert right
            bands.append(
                Band(
                    number,
                    float(strength[among].min()),
                    float(strength[among].max()),
                    right,
                    len(np.unique(people[among])),
                )
            )
    return bands


def band_for(bands: list[Band], predicted: int, share: float) -> Band | None:
    """None if the study made no such prediction."""

    def gap(band: Band) -> float:
        return max(band.least_share - share, share - band.most_share)

    return min((band for band in bands if band.predicted == predicted and gap(band) <= REACH), key=gap, default=None)
