"""Nearest neighbours among points. One query serves every k."""

from dataclasses import dataclass

import numpy as np

from brainkin.compiled import exact
from brainkin.learning import brute_force
from brainkin.learning.data import Prediction
from brainkin.learning.sampling import Sample, nearest_real_rows
from brainkin.learning.vote import predict_by_vote, vote

# Neighbours fetched beyond k, to break tied votes.
SPARE = 8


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
        if not brute_force.is_quicker(len(sample.points), count):
            return cls(sample, *_by_tree(points, sample, count)[::-1])
        distances, ranked, is_tied = brute_force.nearest(points, sample.points, count)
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
    from scipy.spatial import cKDTree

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
    tally, weights = np.empty(len(class_weights)), damped if weighted else plain
    for row in range(len(classes)):
        voters, own_distances = classes[row], distances[row]
        for j in range(len(plain)):
            plain[j] = class_weights[voters[j]]
        for at, k in enumerate(ks):
            if weighted:
                for j in range(len(plain)):
                    damped[j] = plain[j]
                weigh_by_distance(damped, own_distances, k)
            winners[at, row] = vote(voters, weights, k, tally)[0]
            total = tally.sum()
            for number in range(len(tally)):
                shares[at, row, number] = tally[number] / total
    return winners, shares
