"""Searches over subsets of features, which both studies share."""

import itertools
from collections.abc import Callable, Iterable, Sequence

import numpy as np

# Ten features make 1,013 subsets. Past that, the wrapper searches take over.
EXHAUSTIVE_LIMIT = 10
# One backward step scores as many subsets as there are features, each nearly whole.
BACKWARD_LIMIT = 200
# Of a wider panel, the searches take only the features that best part the classes on their own.
UNSCREENED_LIMIT, SCREENED = 2_000, 100
PATIENCE = 2
BUDGET = 1_000  # new subsets scored, after which a walk takes no further step
HILL_STARTS = 3
LARGEST_START = 8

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


def all_subsets(pool: Sequence[int], smallest: int) -> list[Subset]:
    return [subset for size in range(smallest, len(pool) + 1) for subset in itertools.combinations(pool, size)]


def forward_selection(board: Scoreboard, pool: Sequence[int]) -> list[Subset]:
    return _walk(board, [], lambda subset: additions(subset, pool), PATIENCE)


def backward_elimination(board: Scoreboard, pool: Sequence[int], smallest: int) -> list[Subset]:
    return _walk(board, [board.best([tuple(pool)])], lambda s: removals(s) if len(s) > smallest else [], PATIENCE)


def hill_climbing(board: Scoreboard, pool: Sequence[int], smallest: int, rng: np.random.Generator) -> list[Subset]:
    """Add or drop one feature at a time. Of several random starts, the path that ends highest is kept."""

    def moves(subset: Subset) -> list[Subset]:
        return additions(subset, pool) + (removals(subset) if len(subset) > smallest else [])

    paths = []
    for size in rng.integers(smallest, min(len(pool), LARGEST_START) + 1, HILL_STARTS):
        path = _walk(board, [board.best([tuple(sorted(rng.choice(pool, size, replace=False).tolist()))])], moves, 1)
        paths.append(path[: path.index(board.best(path)) + 1])
    return min(paths, key=lambda path: (board.order(path[-1]), -len(path)))


def _walk(
    board: Scoreboard, path: list[Subset], moves: Callable[[Subset], list[Subset]], patience: int
) -> list[Subset]:
    """Take the best move, until `patience` of them in a row bring no new best, or the budget is spent."""
    limit = len(board.scores) + BUDGET
    while (options := moves(path[-1] if path else ())) and (len(board.scores) < limit or len(path) < 2):
        path.append(board.best(options))
        if board.best(path) not in path[-patience:]:
            break
    return path
