"""The k-nearest-neighbour vote that both studies share."""

import numpy as np

from brainkin.compiled import exact
from brainkin.learning.data import Prediction
from brainkin.learning.explanation import NAMED, by_votes

TIE = 1e-9


@exact
def vote(classes: np.ndarray, weights: np.ndarray, k: int, tally: np.ndarray) -> tuple[int, int]:
    """The winner among neighbours given nearest first, and how many it took. A tie takes in one more at a time.

    If the neighbours run out, the count is 0 and the tied class with the nearest member wins.
    """
    tally[:] = 0
    least = min(k, len(classes))
    for j in range(least - 1):
        tally[np.uint64(classes[j])] += weights[j]  # Unsigned, which spares Numba a check for counting from the end.
    for taken in range(max(least, 1), len(classes) + 1):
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
