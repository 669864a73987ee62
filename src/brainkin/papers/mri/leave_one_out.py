"""Leave-one-out nearest-neighbour accuracy of many feature subsets: the inner loop of MRI feature selection."""

import numpy as np

from brainkin.common.compiled import exact
from brainkin.learning.neighbours import vote


class Table:
    """The nearness of training rows to each other, for each feature and parameter. Equal sums go by distance."""

    def __init__(self, people: np.ndarray, n_features: int, n_parameters: int) -> None:
        n, self._people = len(people), people
        self._nearness = np.empty((n, n_parameters, n_features, n), np.float32)
        self._distances = np.empty((n, n_features, n), np.float32)

    def fill(self, feature: int, nearness: np.ndarray, distances: np.ndarray) -> None:
        """From (parameter, neighbour, row), and (row, neighbour)."""
        self._nearness[:, :, feature], self._distances[:, feature] = nearness.transpose(2, 0, 1), distances

    def correct_per_class(
        self, subsets: list[tuple[int, ...]], classes: np.ndarray, class_weights: np.ndarray, k: int
    ) -> np.ndarray:
        """How many rows the other people classify rightly, as (subset, parameter, class)."""
        members = np.zeros((len(subsets), self._distances.shape[1]), bool)
        for row, subset in zip(members, subsets, strict=True):
            row[list(subset)] = True
        return _correct(self._nearness, self._distances, members, classes, self._people, class_weights, k)


@exact
def _correct(
    nearness: np.ndarray,
    distances: np.ndarray,
    members: np.ndarray,
    classes: np.ndarray,
    people: np.ndarray,
    class_weights: np.ndarray,
    k: int,
) -> np.ndarray:
    n, n_parameters = nearness.shape[:2]
    correct, tally = np.zeros((len(members), n_parameters, len(class_weights))), np.empty(len(class_weights))
    near, far = np.empty(n, np.float32), np.empty(n, np.float32)
    voters, weights = np.empty(n, np.int64), np.empty(n)
    for row in range(n):
        order = np.flatnonzero(people != people[row]).astype(np.uint32)
        for s in range(len(members)):
            _sum(distances[row], members[s], far)
            for p in range(n_parameters):
                _sum(nearness[row, p], members[s], near)
                winner, taken, count = 0, 0, 0
                while not taken and count < len(order):
                    count = min(4 * count or k + 2, len(order))
                    _bring_forward(order, count, near, far)
                    for rank in range(count):
                        voters[rank] = classes[order[rank]]
                        weights[rank] = class_weights[voters[rank]]
                    winner, taken = vote(voters[:count], weights[:count], k, tally)
                correct[s, p, classes[row]] += winner == classes[row]
    return correct


@exact
def _sum(values: np.ndarray, is_member: np.ndarray, total: np.ndarray) -> None:
    total[:] = 0
    for feature in range(len(values)):
        if is_member[feature]:
            for j in range(len(total)):
                total[j] += values[feature, j]


@exact
def _bring_forward(order: np.ndarray, count: int, near: np.ndarray, far: np.ndarray) -> None:
    """Put the `count` nearest first, in order. The last ranking is the start, so an insertion sort has little to do."""
    for start in range(1, len(order)):
        j, at = order[start], min(start, count)
        if near[j] < near[order[at - 1]]:
            continue
        order[start] = order[at]
        while at and (near[j], -far[j], order[at - 1]) > (near[order[at - 1]], -far[order[at - 1]], j):
            order[at] = order[at - 1]
            at -= 1
        order[at] = j
