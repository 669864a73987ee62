"""Leave-one-out nearest-neighbour accuracy of many feature subsets: the inner loop of MRI feature selection."""

import numpy as np

from brainkin.compiled import exact
from brainkin.learning.vote import vote


@exact
def correct_per_class(
    nearness: np.ndarray,
    distances: np.ndarray,
    subsets: np.ndarray,
    classes: np.ndarray,
    people: np.ndarray,
    class_weights: np.ndarray,
    k: int,
) -> np.ndarray:
    """How many rows of each class the others classify rightly, as (subset, parameter, class).

    `nearness` is (row, parameter, feature, row), and is summed over each row of the boolean `subsets`. Equal sums are
    ordered by `distances`, which is (row, feature, row). All of a person's rows are left out together.
    """
    n, n_parameters = nearness.shape[:2]
    correct = np.zeros((len(subsets), n_parameters, len(class_weights)), np.int64)
    near, far, own = np.empty(n, np.float32), np.empty(n, np.float32), np.empty(n, np.float32)
    order, voters, weights = np.arange(n), np.empty(n, np.int64), np.empty(n)
    tally, members = np.empty(len(class_weights)), [np.flatnonzero(subset) for subset in subsets]
    for row in range(n):
        others = 0
        for j in range(n):
            own[j] = -np.inf if people[j] == people[row] else 0
            others += people[j] != people[row]
        for s, features in enumerate(members):
            _sum_rows(distances[row], features, own, far)
            for p in range(n_parameters):
                _sum_rows(nearness[row, p], features, own, near)
                winner, taken, count = 0, 0, min(k, others) - 1
                while not taken and count < others:
                    count += 1
                    _bring_nearest_forward(near, far, order, count)
                    for j in range(count):
                        voters[j] = classes[order[j]]
                        weights[j] = class_weights[voters[j]]
                    winner, taken = vote(voters[:count], weights[:count], k, tally)
                correct[s, p, classes[row]] += winner == classes[row]
    return correct


@exact
def _sum_rows(values: np.ndarray, features: np.ndarray, start: np.ndarray, out: np.ndarray) -> None:
    for j in range(len(out)):
        out[j] = start[j]
    for feature in features:
        for j in range(len(out)):
            out[j] += values[feature, j]


@exact
def _bring_nearest_forward(near: np.ndarray, far: np.ndarray, order: np.ndarray, count: int) -> None:
    """Sort the `count` nearest to the front of `order`. It is quick because the last call left them nearly right."""
    for at in range(1, count):
        _insert(near, far, order, at)
    threshold, contenders = near[order[count - 1]], np.int32(0)
    for j in range(len(near)):
        contenders = np.int32(contenders + (near[j] >= threshold))
    at, unseen = count, contenders - count
    while unseen:
        candidate = order[at]
        if near[candidate] >= threshold:
            unseen -= 1
            if _is_nearer(near, far, candidate, order[count - 1]):
                order[at], order[count - 1] = order[count - 1], candidate
                _insert(near, far, order, count - 1)
        at += 1


@exact
def _insert(near: np.ndarray, far: np.ndarray, order: np.ndarray, at: int) -> None:
    moved = order[at]
    while at and _is_nearer(near, far, moved, order[at - 1]):
        order[at] = order[at - 1]
        at -= 1
    order[at] = moved


@exact
def _is_nearer(near: np.ndarray, far: np.ndarray, a: int, b: int) -> bool:
    if near[a] != near[b]:
        return near[a] > near[b]
    return far[a] < far[b] if far[a] != far[b] else a < b
