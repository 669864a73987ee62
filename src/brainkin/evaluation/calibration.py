"""Whether predicted risks come true."""

from dataclasses import dataclass, replace

import numpy as np

from brainkin.evaluation import estimates
from brainkin.evaluation.headline import LEAST_SHARE
from brainkin.evaluation.out_of_fold import OutOfFold
from brainkin.evaluation.uncertainty import Estimate, Interval, Kind, estimate, interval, normal_interval, with_leaning

BINS = 5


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
