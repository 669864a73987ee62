"""Classify from pairwise divergences: select features by leave-one-out, then let the neighbours vote."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from brainkin.learning.data import Prediction, Training, inverse_class_sizes
from brainkin.papers.mri.diffusion import Nearness, scaled
from brainkin.papers.search import Scoreboard, Subset, plus_two_take_away_one

if TYPE_CHECKING:
    from brainkin.papers.mri.leave_one_out import Table


@dataclass(frozen=True)
class Selection:
    """A pairwise method's features and its diffusion step, with the leave-one-out scores that chose them."""

    features: list[str]
    parameter: float
    training_score: float
    score_by_size: dict[int, float]
    score_by_parameter: dict[float, float]


@dataclass(frozen=True)
class KnnVote:
    """The training rows, and the rule by which they vote."""

    classes: np.ndarray
    people: np.ndarray  # whole numbers
    n_classes: int
    k: int
    balanced: bool = True

    @classmethod
    def of(cls, training: Training, k: int, *, balanced: bool = True) -> KnnVote:
        return cls(training.classes, training.people, training.n_classes, k, balanced)

    @property
    def class_weights(self) -> np.ndarray:
        # Counted once. Recounting without the left-out person would hand their class every tie.
        if self.balanced:
            return inverse_class_sizes(self.classes, self.n_classes)
        return np.full(self.n_classes, 1 / len(self.classes))

    def leave_one_out(self, table: Table, subsets: list[Subset]) -> np.ndarray:
        """Accuracy, balanced if the votes are, of each subset (rows) at each parameter (columns)."""
        weights = self.class_weights
        return table.correct_per_class(subsets, self.classes, weights, self.k) @ weights

    def predict(self, nearness: np.ndarray, distances: np.ndarray) -> Prediction:
        """Both are (new row, training row). Equal nearness is ordered by distance, never by position."""
        from brainkin.learning.neighbours import predict_by_vote

        ranked = np.lexsort((distances, -nearness))
        return predict_by_vote(ranked, self.classes, self.class_weights[self.classes[ranked]], self.k, self.n_classes)


def select(
    nearness_of: Nearness,
    grid: Sequence[float],
    divergences: Iterable[np.ndarray],
    names: Sequence[str],
    is_overlap: Sequence[bool],
    knn: KnnVote,
    *,
    search: bool,
) -> Selection:
    """Choose features and the parameter from the training rows alone, given each feature's divergences in turn."""
    from brainkin.papers.mri.leave_one_out import Table

    table = Table(knn.people, len(names), len(grid))
    for feature, divergence in enumerate(divergences):
        # Nearness is symmetric, so its rows serve as its columns.
        table.fill(feature, nearness_of(divergence, is_overlap[feature], grid, slice(None)), scaled(divergence))
    board = Scoreboard(lambda subsets: knn.leave_one_out(table, subsets))
    return best_selection(board, names, grid, search=search)


def best_selection(board: Scoreboard, names: Sequence[str], grid: Sequence[float], *, search: bool) -> Selection:
    pool = tuple(range(len(names)))
    path = plus_two_take_away_one(board, pool) if search else [pool]
    best = board.best(path)
    return Selection(
        features=[names[feature] for feature in best],
        parameter=grid[board.parameter(best)],
        training_score=board.score(best),
        score_by_size={len(s): board.score(s) for s in sorted(path, key=board.order, reverse=True)},
        score_by_parameter=dict(zip(grid, board.scores[best].tolist(), strict=True)),
    )


def of_new_rows(
    nearness_of: Nearness, parameter: float, divergences: Iterable[np.ndarray], is_overlap: Sequence[bool], first: int
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """By each feature, the nearness and the distance of the rows from `first` on to all rows. They diffuse together."""
    new = slice(first, None)
    for divergence, overlap in zip(divergences, is_overlap, strict=True):
        yield nearness_of(divergence, overlap, [parameter], new)[0], scaled(divergence, new)


def predict_from(by_feature: Iterable[tuple[np.ndarray, np.ndarray]], knn: KnnVote) -> Prediction:
    """The training rows are the first columns."""
    n = len(knn.classes)
    nearness, distances = (np.sum([own[:, :n] for own in part], axis=0) for part in zip(*by_feature, strict=True))
    vanished = int((np.count_nonzero(nearness, axis=1) < min(knn.k, n)).sum())
    return replace(knn.predict(nearness, distances), vanished=vanished)
