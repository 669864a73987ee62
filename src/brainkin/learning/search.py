"""Searches over subsets of features, which both studies share."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np

Subset = tuple[int, ...]
# Scores several subsets at once: one row each, one column per value of the tuned parameter.
Scorer = Callable[[list[Subset]], np.ndarray]


class Scoreboard:
    """Scores each subset once. The best has the highest score, then the fewest features, then the first parameter."""

    def __init__(self, scorer: Scorer) -> None:
        self._scorer = scorer
        self.scores: dict[Subset, np.ndarray] = {}

    def best(self, subsets: Iterable[Subset]) -> Subset:
        subsets = list(subsets)
        if fresh := [subset for subset in dict.fromkeys(subsets) if subset not in self.scores]:
            # Rounded, so that equal scores tie whatever the order of their sums.
            self.scores.update(zip(fresh, np.round(self._scorer(fresh), 12), strict=True))
        return min(subsets, key=self.order)

    def order(self, subset: Subset) -> tuple[float, int, int, Subset]:
        return -self.score(subset), len(subset), self.parameter(subset), subset

    def score(self, subset: Subset) -> float:
        return float(self.scores[subset].max())

    def parameter(self, subset: Subset) -> int:
        return int(self.scores[subset].argmax())


def additions(subset: Subset, pool: Sequence[int]) -> list[Subset]:
    return [tuple(sorted((*subset, feature))) for feature in pool if feature not in subset]


def removals(subset: Subset) -> list[Subset]:
    return [tuple(feature for feature in subset if feature != dropped) for dropped in subset]


def plus_two_take_away_one(board: Scoreboard, pool: Sequence[int]) -> list[Subset]:
    """The path +, +, −, +, +, −, … from the empty set to the whole pool (Stearns 1976)."""
    path: list[Subset] = []
    current: Subset = ()
    while len(current) < len(pool):
        current = board.best(removals(current) if len(path) % 3 == 2 else additions(current, pool))
        path.append(current)
    return path
