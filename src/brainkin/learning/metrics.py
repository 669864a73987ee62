"""Figures of merit. Those that take a confusion matrix also take a stack of them."""

import math

import numpy as np


def confusion_matrix(true: np.ndarray, predicted: np.ndarray, n_classes: int) -> np.ndarray:
    """Counts, with true classes as rows."""
    return np.bincount(true * n_classes + predicted, minlength=n_classes**2).reshape(n_classes, n_classes)


def accuracy(confusion: np.ndarray) -> np.ndarray:
    return np.trace(confusion, axis1=-2, axis2=-1) / confusion.sum(axis=(-2, -1))


def sensitivity(confusion: np.ndarray) -> np.ndarray:
    """Per class; NaN for a class with no rows."""
    with np.errstate(invalid="ignore"):
        return np.diagonal(confusion, axis1=-2, axis2=-1) / confusion.sum(axis=-1)


def specificity(confusion: np.ndarray) -> np.ndarray:
    false_alarms = confusion.sum(axis=-2) - np.diagonal(confusion, axis1=-2, axis2=-1)
    return 1 - false_alarms / (confusion.sum(axis=(-2, -1))[..., None] - confusion.sum(axis=-1))


def balanced_accuracy(confusion: np.ndarray) -> np.ndarray:
    """The mean diagonal of the row-normalised matrix, which the biomarker paper calls val(P)."""
    return np.nanmean(sensitivity(confusion), axis=-1)


def beaten(scores: np.ndarray, others: np.ndarray) -> np.ndarray:
    """For each score, how many of the others it exceeds. Ties count half."""
    others = np.sort(others)
    return (np.searchsorted(others, scores, "left") + np.searchsorted(others, scores, "right")) / 2


def auc(scores: np.ndarray, is_positive: np.ndarray) -> float:
    """The chance that a positive outscores a negative."""
    return float(beaten(scores[is_positive], scores[~is_positive]).mean() / np.count_nonzero(~is_positive))


def binomial_tail(n: int, share: float, chance: float) -> float:
    """Chernoff's bound on the chance of at least this share of n."""
    if share <= chance:
        return 1.0
    rest = (1 - share) * math.log((1 - share) / (1 - chance)) if share < 1 else 0
    return math.exp(-n * (share * math.log(share / max(chance, 1e-9)) + rest))
