"""What the headline method's folds work out besides their predictions. All that is fitted sees only training rows."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from brainkin.features.measurements import Panel
from brainkin.learning import scaling
from brainkin.methods.classifier import Classifier
from brainkin.methods.fold import Fold

LEAST_SHARE = 0.005  # keeps the logarithm of a unanimous vote finite
MOST_SCRAMBLED_ROWS = 200
TIED = 1e-9  # equal votes sum to shares that differ by rounding


@dataclass(frozen=True)
class Extras:
    """Of the headline method's fold."""

    threshold: float  # on the positive classes' share, set inside the training rows
    with_baseline: list[list[float]] | None = None  # each row's shares when the covariates are added
    losses: dict[str, list[float]] | None = None  # by feature, for the first rows of the first repeat


def threshold(scores: np.ndarray, is_positive: np.ndarray, measure: str, target: float) -> float:
    """Scores at or above it are called positive. Of those that reach the target, it is best for the other measure.

    A specificity that only calling nobody would reach gives way to the strictest threshold that calls somebody.

    >>> threshold(np.arange(10.0), np.arange(10) >= 5, "sensitivity", 0.8)
    6.0
    """
    if measure == "sensitivity":
        positives = np.sort(scores[is_positive])[::-1]
        return float(positives[int(np.ceil(target * len(positives) - 1e-9)) - 1])
    negatives = np.sort(scores[~is_positive])
    cleared = negatives[int(np.ceil(target * len(negatives) - 1e-9)) - 1]
    above = scores[scores > cleared + TIED]
    return float((cleared + above.min()) / 2 if len(above) else cleared - TIED)


def with_baseline(inner: np.ndarray, shares: np.ndarray, fold: Fold, baseline: Panel) -> np.ndarray:
    """The test rows' shares by the baseline's own logistic regression, with the method's log-odds added."""
    from brainkin.learning import logistic

    logs = np.log(np.maximum(np.vstack([inner, shares]), LEAST_SHARE))
    values = np.hstack([baseline.features.values[np.append(fold.train, fold.test)], logs[:, 1:] - logs[:, :1]])
    values = scaling.standardised(values[: len(inner)])(values)
    return logistic.classify(values[: len(inner)], fold.training, values[len(inner) :]).values


def losses(
    classifier: Classifier, choice: Any, fold: Fold, shares: np.ndarray, truth: np.ndarray
) -> dict[str, list[float]]:
    """By feature, how much each of the first test rows' Brier score rises without it."""
    fold, shares = replace(fold, test=fold.test[:MOST_SCRAMBLED_ROWS]), shares[:MOST_SCRAMBLED_ROWS]
    ideal = np.eye(fold.training.n_classes)[truth[:MOST_SCRAMBLED_ROWS]]

    def brier(found: np.ndarray) -> np.ndarray:
        return ((found - ideal) ** 2).sum(axis=-1).reshape(-1, len(ideal)).mean(axis=0) / 2

    return {
        name: (brier(found) - brier(shares)).round(6).tolist()
        for name, found in classifier.without_each(choice, fold).items()
    }
