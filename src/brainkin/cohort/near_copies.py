"""Rows of supposedly different people that are copies, or near-copies, of each other."""

import math

import numpy as np

from brainkin.learning.metrics import binomial_tail
from brainkin.learning.scaling import robust_scores

MOST_QUERIED, MOST_COLUMNS, MOST_COMPARED = 1_000, 60, 20
FEWEST_NEIGHBOURS, MOST_NEIGHBOURS = 4, 16
# The chance, over all of a table's pairs, of calling two strangers a copy; and of calling strangers visits.
COPY_CHANCE, VISITS_CHANCE = 1e-3, 2e-4
# A column adds no evidence if the columns before it leave less than this share of its spread unexplained.
LEAST_OWN_SPREAD = 0.35
# Batches of people are alike too, but less so. This is the nearest's distance as a share of the furthest neighbour's.
TIGHT = 0.65
CHUNK = 2_000_000


def copies(values: np.ndarray, people: np.ndarray, queries: np.ndarray | None = None) -> list[tuple[int, int]]:
    """Pairs that agree so closely, in so many columns, that no two strangers would.

    With `queries`, only those rows are looked up, and only among the others.
    """
    values = _varying(values)
    if values.shape[1] < 2 or len(values) < 2 * FEWEST_NEIGHBOURS:
        return []
    rows = _sampled(values) if queries is None else queries
    nearest = _neighbours(robust_scores(values), people, rows, 1)[0][:, 0]
    n_pairs = len(values) * (len(values) / 2 if queries is None else len(queries))
    is_copy = (_chance_of_agreeing(values, rows, nearest) * n_pairs < COPY_CHANCE) & (people[rows] != people[nearest])
    return sorted(
        {(min(pair), max(pair)) for pair in zip(rows[is_copy].tolist(), nearest[is_copy].tolist(), strict=True)}
    )


def hidden_visits(values: np.ndarray, people: np.ndarray, classes: np.ndarray) -> list[tuple[int, int]]:
    """The closest pairs, if a row's very nearest neighbour shares its class far more often than the next few do.

    That is the leak itself, so it needs no model of how alike two strangers can be. But a strong marker does the same,
    so it must also hold once the classes' medians are made equal.
    """
    centred = (values := _varying(values)).copy()
    for rows in (classes == own for own in np.unique(classes)):
        # A median that is one of the values keeps a score's steps the same in every class.
        centred[rows] -= np.nanquantile(
            np.where(np.isnan(values[rows]).all(axis=0), 0, values[rows]), 0.5, axis=0, method="nearest"
        )
    return _class_sharing_pairs(values, people, classes) and _class_sharing_pairs(centred, people, classes)


def _class_sharing_pairs(values: np.ndarray, people: np.ndarray, classes: np.ndarray) -> list[tuple[int, int]]:
    # One row a person, in an order that cannot decide between equally near neighbours in favour of a class.
    kept = np.random.default_rng(0).permutation(np.sort(np.unique(people, return_index=True)[1]))
    values, people, classes = _varying(values[kept]), people[kept], classes[kept]
    sizes = np.unique(classes, return_counts=True)[1]
    k = int(np.clip(min(sizes, default=0) // 2, FEWEST_NEIGHBOURS, MOST_NEIGHBOURS))
    if values.shape[1] < 2 or len(people) < 4 * FEWEST_NEIGHBOURS or len(sizes) < 2:
        return []
    rows = _sampled(values)
    nearest, distances = _neighbours(robust_scores(values), people, rows, k)
    tightness = distances[:, 0] / np.maximum(distances[:, -1], 1e-9) + (distances[:, -1] < 1e-6)
    # Each pair once, the tightest first.
    order = np.argsort(tightness, kind="stable")
    pairs = np.sort(np.column_stack([rows, nearest[:, 0]]), axis=1)
    order = order[np.sort(np.unique(pairs[order], axis=0, return_index=True)[1])]
    is_same = classes[nearest] == classes[rows, None]
    for share in (0.15, 0.35, 0.7):
        tight = order[: int(share * len(order))]
        if len(tight) < FEWEST_NEIGHBOURS:
            continue
        own, further = is_same[tight, 0].mean(), is_same[tight, k // 2 :].mean()
        # With any real signal the nearest agrees a little more often.
        is_tight = np.median(tightness[tight]) < TIGHT
        if (
            is_tight
            and 1 - own < (1 - further) / 2
            and binomial_tail(len(tight), own, further + (1 - further) / 8) < VISITS_CHANCE
        ):
            return list(map(tuple, kept[pairs[tight]].tolist()))
    return []


def _varying(values: np.ndarray) -> np.ndarray:
    is_known = np.isfinite(values)
    varies = np.where(is_known, values, -np.inf).max(axis=0) > np.where(is_known, values, np.inf).min(axis=0)
    columns = np.flatnonzero(varies)
    return values[:, columns[:: math.ceil(len(columns) / MOST_COLUMNS) or 1]]


def _sampled(values: np.ndarray) -> np.ndarray:
    """Evenly spaced rows, and those that are exactly another's."""
    if len(values) <= MOST_QUERIED:
        return np.arange(len(values))
    sums = np.nan_to_num(values) @ np.random.default_rng(0).random(values.shape[1])
    _, first, counts = np.unique(sums, return_index=True, return_counts=True)
    return np.union1d(
        np.arange(0, len(values), len(values) // MOST_QUERIED + 1), first[counts > 1][: MOST_QUERIED // 4]
    )


def _neighbours(scores: np.ndarray, people: np.ndarray, rows: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
    """Each row's k nearest among other people, nearest first, and their distances."""
    points, people = np.nan_to_num(scores), np.unique(people, return_inverse=True)[1]
    norms, found, distances = (points**2).sum(axis=1), [], []
    for chunk in np.array_split(rows, math.ceil(len(rows) * len(points) / CHUNK)):
        squared = norms[chunk, None] + norms - 2 * points[chunk] @ points.T
        squared[people[chunk, None] == people] = np.inf
        nearest = squared.argmin(axis=1)[:, None] if k == 1 else np.argpartition(squared, k, axis=1)[:, :k]
        order = np.argsort(np.take_along_axis(squared, nearest, axis=1), axis=1, kind="stable")
        found.append(np.take_along_axis(nearest, order, axis=1))
        distances.append(np.take_along_axis(squared, found[-1], axis=1))
    return np.vstack(found), np.sqrt(np.maximum(np.vstack(distances), 0))


def _chance_of_agreeing(values: np.ndarray, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """By column, the share of people who are as close to the first row as the second is; then Fisher's method."""
    columns, own_spreads = informative_columns(values)
    shares = np.ones((len(first), len(columns)))
    for at, (column, own_spread) in enumerate(zip(values.T[columns], own_spreads, strict=True)):
        known = np.sort(column[np.isfinite(column)])
        reach = np.abs(column[first] - column[second]) + np.diff(np.unique(known)).min() / 2
        counted = np.searchsorted(known, column[first] + reach) - np.searchsorted(known, column[first] - reach) - 2
        # Few people cannot show a small share, so it is also taken from the density of the nearest of them.
        place, width = np.searchsorted(known, column[first]), max(len(known) // 10, 2)
        low, high = np.clip(place - width, 0, len(known) - 1), np.clip(place + width, 0, len(known) - 1)
        smooth = np.minimum(2 * reach / np.maximum(known[high] - known[low], 1e-300), 1) * (high - low)
        shares[:, at] = np.nan_to_num(np.maximum(counted, smooth) / len(known) / own_spread, nan=1)
    surprise, n_columns = -np.log(np.clip(shares, 1e-300, 1)).sum(axis=1), max(len(columns), 1)
    terms = np.arange(n_columns) * np.log(np.maximum(surprise, 1e-300))[:, None] - [
        math.lgamma(k + 1) for k in range(n_columns)
    ]
    is_close_throughout = np.median(shares, axis=1) < 0.15 if len(columns) > 1 else False
    return np.where(
        is_close_throughout | (values[first] == values[second]).all(axis=1),
        np.exp(terms - surprise[:, None]).sum(axis=1),
        1,
    )


def informative_columns(values: np.ndarray) -> tuple[list[int], list[float]]:
    """Not a total, a ratio or a rescaling of others. Each comes with the share of its spread that is its own."""
    filled = np.where(np.isfinite(values), values, np.nanmedian(values, axis=0))
    levels, ranks = [], []
    for column in filled.T:
        _, inverse, counts = np.unique(column, return_inverse=True, return_counts=True)
        levels.append(len(counts))
        ranks.append((np.cumsum(counts) - counts / 2)[inverse] - len(column) / 2)
    residuals = np.array(ranks) / np.maximum(np.linalg.norm(ranks, axis=1, keepdims=True), 1e-9)
    columns: list[int] = []
    spreads = []
    # The coarsest first, since what is computed from others has more digits than they do.
    for at in np.argsort(levels, kind="stable")[-2 * MOST_COMPARED :].tolist():
        if (spread := float(np.linalg.norm(residuals[at]))) > LEAST_OWN_SPREAD and len(columns) < min(
            MOST_COMPARED, len(values) // 3
        ):
            residuals = residuals - np.outer(residuals @ residuals[at], residuals[at]) / spread**2
            columns.append(at)
            spreads.append(spread)
    return columns, spreads
