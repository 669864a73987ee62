"""Nearest neighbours among points, and their vote. One query serves every k."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import cKDTree

from brainkin.common.compiled import exact
from brainkin.learning.data import Prediction
from brainkin.learning.explanation import NAMED, by_votes

SPARE = 8  # neighbours fetched beyond k, to break tied votes
TIE = 1e-9
SYNTHETIC = -1
INDEX_BITS = 14
MOST_POINTS = 2**INDEX_BITS
KEYS_AT_ONCE, COLUMNS_AT_ONCE = 100_000, 32  # They fit in a core's cache.


@dataclass(frozen=True)
class Sample:
    points: np.ndarray
    classes: np.ndarray
    origins: np.ndarray  # the row that each point is, or SYNTHETIC


def nearest_real_rows(sample: Sample) -> np.ndarray:
    """For each point, its own row; or, if it is synthetic, the nearest real row of its class."""
    rows, is_real = sample.origins.copy(), sample.origins != SYNTHETIC
    for number in np.unique(sample.classes[~is_real]):
        real, made = (np.flatnonzero(kind & (sample.classes == number)) for kind in (is_real, ~is_real))
        rows[made] = rows[real[cKDTree(sample.points[real]).query(sample.points[made])[1]]]
    return rows


@dataclass(frozen=True)
class Neighbourhood:
    sample: Sample
    ranked: np.ndarray  # rows × neighbours, nearest first
    distances: np.ndarray

    @classmethod
    def of(cls, points: np.ndarray, sample: Sample, largest_k: int, weighted_from: int = 0) -> Neighbourhood:
        """A tree settles the ties that can change a vote. If votes are to be weighted by distance, `weighted_from` is
        the least k. The kth neighbour then has no weight, so a tie matters only if it reaches back to the first."""
        count = min(largest_k + SPARE, len(sample.points))
        if not suits_brute_force(len(sample.points), count):
            return cls(sample, *_by_tree(points, sample, count)[::-1])
        distances, ranked, is_tied = by_brute_force(points, sample.points, count)
        if len(rows := np.flatnonzero(_ties_matter(is_tied, ranked, sample.classes, min(weighted_from, count)))):
            distances[rows], ranked[rows] = _by_tree(points[rows], sample, count)
        return cls(sample, ranked, distances)

    def votes(self, ks: np.ndarray, class_weights: np.ndarray, weighted: bool) -> tuple[np.ndarray, np.ndarray]:
        """The winners as (k, row), and the class shares as (k, row, class)."""
        return _votes(self.sample.classes[self.ranked], self.distances, ks, class_weights, weighted)

    def weights(self, k: int, class_weights: np.ndarray, weighted: bool) -> np.ndarray:
        """Of each neighbour's vote."""
        weights = class_weights[self.sample.classes[self.ranked]]
        if weighted:
            for row, distances in zip(weights, self.distances, strict=True):
                weigh_by_distance(row, distances, k)
        return weights

    def predict(self, k: int, class_weights: np.ndarray, weighted: bool) -> Prediction:
        """A synthetic point's vote is credited to the nearest real row of its class."""
        weights, rows = self.weights(k, class_weights, weighted), nearest_real_rows(self.sample)
        return predict_by_vote(self.ranked, self.sample.classes, weights, k, len(class_weights), rows)


def _by_tree(points: np.ndarray, sample: Sample, count: int) -> tuple[np.ndarray, np.ndarray]:
    distances, ranked = cKDTree(sample.points, leafsize=32).query(points, count)
    return distances.reshape(-1, count), ranked.reshape(-1, count)


@exact
def _ties_matter(is_tied: np.ndarray, ranked: np.ndarray, classes: np.ndarray, weighted_from: int) -> np.ndarray:
    matter, last = np.zeros(len(ranked), np.bool_), ranked.shape[1] - 1
    for row in range(len(ranked)):
        if weighted_from:
            matter[row] = True
            for j in range(max(weighted_from - 1, 1)):
                matter[row] &= is_tied[row, j]
        else:
            for j in range(last + 1):
                if is_tied[row, j] and (j == last or classes[ranked[row, j]] != classes[ranked[row, j + 1]]):
                    matter[row] = True
    return matter


@exact
def weigh_by_distance(weights: np.ndarray, distances: np.ndarray, k: int) -> None:
    """Multiply the first k by (d_k − d_j) / (d_k − d_1) (Dudani 1976). The paper prints it with its sign flipped."""
    k = min(k, len(distances))
    first, last = distances[0], distances[k - 1]
    if last > first:
        for j in range(k):
            weights[j] *= (last - distances[j]) / (last - first)


@exact
def _votes(
    classes: np.ndarray, distances: np.ndarray, ks: np.ndarray, class_weights: np.ndarray, weighted: bool
) -> tuple[np.ndarray, np.ndarray]:
    winners, shares = np.empty((len(ks), len(classes)), np.int64), np.empty((len(ks), len(classes), len(class_weights)))
    plain, damped = np.empty(classes.shape[1]), np.empty(classes.shape[1])
    tally, running = np.empty(len(class_weights)), np.empty(len(class_weights))
    for row in range(len(classes)):
        voters, own_distances = classes[row], distances[row]
        for j in range(len(plain)):
            plain[j] = class_weights[voters[j]]
        counted = ks[0]
        for at, k in enumerate(ks):
            if weighted:
                for j in range(len(plain)):
                    damped[j] = plain[j]
                weigh_by_distance(damped, own_distances, k)
                winners[at, row] = vote(voters, damped, k, tally)[0]
            else:  # Each k goes on from the count of the last.
                if k <= counted:
                    running[:], counted = 0, 0
                while counted < min(k, len(voters)) - 1:
                    running[voters[counted]] += plain[counted]
                    counted += 1
                for number in range(len(tally)):
                    tally[number] = running[number]
                winners[at, row] = _decide(voters, plain, counted + 1, tally)[0]
            total = tally.sum()
            for number in range(len(tally)):
                shares[at, row, number] = tally[number] / total
    return winners, shares


@exact
def vote(classes: np.ndarray, weights: np.ndarray, k: int, tally: np.ndarray) -> tuple[int, int]:
    """The winner among neighbours given nearest first, and how many it took. A tie takes in one more at a time.

    If the neighbours run out, the count is 0 and the tied class with the nearest member wins.
    """
    tally[:] = 0
    least = min(k, len(classes))
    for j in range(least - 1):
        tally[np.uint64(classes[j])] += weights[j]  # Unsigned, which spares Numba a check for counting from the end.
    return _decide(classes, weights, max(least, 1), tally)


@exact
def _decide(classes: np.ndarray, weights: np.ndarray, least: int, tally: np.ndarray) -> tuple[int, int]:
    """`tally` holds the votes of all but the last of the `least` nearest."""
    for taken in range(least, len(classes) + 1):
        tally[classes[taken - 1]] += weights[taken - 1]
        leader, runner_up = 0, -1.0
        for other in range(1, len(tally)):
            runner_up = max(runner_up, min(tally[other], tally[leader]))
            leader = other if tally[other] > tally[leader] else leader
        if runner_up < tally[leader] * (1 - TIE):
            return leader, taken
    for nearest in classes:
        if tally[nearest] >= tally.max() * (1 - TIE):
            return nearest, 0
    return 0, 0


def predict_by_vote(
    ranked: np.ndarray, classes: np.ndarray, weights: np.ndarray, k: int, n_classes: int, rows: np.ndarray | None = None
) -> Prediction:
    """Vote in each row of `ranked`, which lists voters nearest first. `weights` has the same shape.

    `rows` are the training rows that the voters stand for, if they are not those themselves.
    """
    winners, tallies, voters = np.empty(len(ranked), int), np.empty((len(ranked), n_classes)), []
    rows = np.arange(len(classes)) if rows is None else rows
    for row, neighbours in enumerate(ranked):
        winners[row], taken = vote(classes[neighbours], np.ascontiguousarray(weights[row]), k, tallies[row])
        parts = weights[row, : max(taken := taken or len(neighbours), 3 * NAMED)] / tallies[row].sum()
        parts[taken:] = 0
        voters.append((rows[neighbours[: len(parts)]], parts))
    classes_by_row = np.zeros(rows.max() + 1, int)
    classes_by_row[rows] = classes
    return by_votes(winners, tallies / tallies.sum(axis=1, keepdims=True), voters, classes_by_row)


def suits_brute_force(n_known: int, count: int) -> bool:
    """Among some thousands of points it is several times quicker than a tree, whose time goes mostly by `count`."""
    return n_known <= min(max(4_000, 100 * count), MOST_POINTS)


def by_brute_force(points: np.ndarray, known: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """As (row, rank): the distances, to 11 digits; the known points; and whether the next rank is as near.

    Each squared distance carries its point's number in its last bits, so NumPy's vectorised sort ranks them. A tree
    puts equal distances in an order of its own, so ties are reported, for the callers that must agree with one.
    """
    shape, step, by_column = (len(points), count), KEYS_AT_ONCE // len(known), np.ascontiguousarray(known.T, float)
    distances, ranked, is_tied = np.empty(shape), np.empty(shape, np.int64), np.empty(shape, bool)
    for rows in (slice(at, at + step) for at in range(0, len(points), step)):
        keys = _keys(np.ascontiguousarray(points[rows], float), by_column)
        if len(known) > 2 * count:
            keys.partition(count)
            keys = np.ascontiguousarray(keys[:, : count + 1])
        keys.sort()
        _unpack(keys, distances[rows], ranked[rows], is_tied[rows])
    return distances, ranked, is_tied


@exact
def _keys(points: np.ndarray, by_column: np.ndarray) -> np.ndarray:
    """Floats that are not negative sort as the integers with the same bits do."""
    keys = np.empty((len(points), by_column.shape[1]), np.int64)
    squares = keys.view(np.float64)
    for first in range(0, len(by_column), COLUMNS_AT_ONCE):
        stop = min(first + COLUMNS_AT_ONCE, len(by_column))
        for row in range(len(points)):
            for j in range(0 if first else keys.shape[1]):
                squares[row, j] = 0
            for column in range(first, stop):
                value = points[row, column]
                for j in range(keys.shape[1]):
                    squares[row, j] += (value - by_column[column, j]) ** 2
            for j in range(keys.shape[1] if stop == len(by_column) else 0):
                keys[row, j] = keys[row, j] & -MOST_POINTS | j
    return keys


@exact
def _unpack(keys: np.ndarray, distances: np.ndarray, ranked: np.ndarray, is_tied: np.ndarray) -> None:
    bits, count = distances.view(np.int64), ranked.shape[1]
    for row in range(len(keys)):
        for j in range(count):
            ranked[row, j], bits[row, j] = keys[row, j] & (MOST_POINTS - 1), keys[row, j] & -MOST_POINTS
        for j in range(count):
            distances[row, j] = np.sqrt(distances[row, j])
        is_tied[row, count - 1] = False
        for j in range(min(count, keys.shape[1] - 1)):
            is_tied[row, j] = keys[row, j + 1] - keys[row, j] < 2 * MOST_POINTS
