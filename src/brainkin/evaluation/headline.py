"""What the headline method's folds work out besides their predictions. All that is fitted sees only training rows."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from brainkin.evaluation.out_of_fold import Extras
from brainkin.features.measurements import Panel
from brainkin.learning import scaling
from brainkin.methods.classifier import Classifier
from brainkin.methods.fold import Fold

LEAST_SHARE = 0.005  # keeps the logarithm of a unanimous vote finite
MOST_SCRAMBLED_ROWS = 200
TIED = 1e-9  # equal votes sum to shares that differ by rounding


@dataclass(frozen=True)
class Question:
    positive: list[int]  # classes
    aim: tuple[str, float]  # a sensitivity or a specificity
    baseline: Panel | None = None


def extras(
    classifier: Classifier, choice: Any, fold: Fold, shares: np.ndarray, question: Question, truth: np.ndarray | None
) -> Extras:
    """`truth`, the classes of the test rows, is given if importance is wanted. It scores what is already fitted."""
    inner = classifier.training_shares(choice, fold)
    is_positive = np.isin(fold.training.classes, question.positive)
    cut = threshold(inner[:, question.positive].sum(axis=1), is_positive, *question.aim)
    combined = _with_baseline(inner, shares, fold, question.baseline).tolist() if question.baseline else None
    return Extras(cut, combined, None if truth is None else _losses(classifier, choice, fold, shares, truth))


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


def _with_baseline(inner: np.ndarray, shares: np.ndarray, fold: Fold, baseline: Panel) -> np.ndarray:
    """The test rows' shares by the baseline's own logistic regression, with the method's log-odds added."""
    from brainkin.learning import logistic

    logs = np.log(np.maximum(np.vstack([inner, shares]), LEAST_SHARE))
    values = np.hstack([baseline.features.values[np.append(fold.train, fold.test)], logs[:, 1:] - logs[:, :1]])
    values = scaling.standardised(values[: len(inner)])(values)
    return logistic.classify(values[: len(inner)], fold.training, values[len(inner) :]).shares


def _losses(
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
