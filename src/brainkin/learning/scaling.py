"""Imputation and scaling. Each function learns from the training rows, and returns the map for any rows."""

from collections.abc import Callable

import numpy as np
import scipy

Transform = Callable[[np.ndarray], np.ndarray]


def median_imputer(train: np.ndarray) -> Transform:
    in_order, known = np.sort(train, axis=0), np.count_nonzero(~np.isnan(train), axis=0)  # NaN sorts last.
    middle = np.take_along_axis(in_order, np.stack([(known - 1) // 2, known // 2]), axis=0)
    medians = np.where(known > 0, middle.mean(axis=0), 0)
    return lambda rows: np.where(np.isnan(rows), medians, rows)


def z_scores(train: np.ndarray) -> Transform:
    mean, deviation = train.mean(axis=0), np.where(np.ptp(train, axis=0) > 0, train.std(axis=0), np.inf)
    return lambda rows: (rows - mean) / deviation


def standardised(train: np.ndarray) -> Transform:
    """z-scores, after missing values are given the median."""
    fill = median_imputer(train)
    scale = z_scores(fill(train))
    return lambda rows: scale(fill(rows))


def normal_scores(train: np.ndarray) -> Transform:
    """Ranks, spread like a normal sample. They tame skew and outliers."""
    in_order = np.sort(np.ascontiguousarray(train.T))
    scores = scipy.special.ndtri((scipy.stats.rankdata(in_order, axis=1) - 0.5) / len(train))

    def ranked(rows: np.ndarray) -> np.ndarray:
        return np.column_stack([np.interp(*column) for column in zip(rows.T, in_order, scores, strict=True)])

    standardise = z_scores(ranked(train))
    return lambda rows: standardise(ranked(rows))


def robust_scores(values: np.ndarray) -> np.ndarray:
    """About z-scores, but with long tails drawn in. Missing values stay missing, and every column must have a value."""
    low, middle, high = np.nanpercentile(values, [16, 50, 84], axis=0)
    spread = np.maximum((high - low) / 2, np.nanstd(values, axis=0) * (high == low))
    return 2 * np.arcsinh((values - middle) / np.where(spread > 0, spread, np.inf) / 2)
