"""One method's out-of-fold predictions, pooled over folds and repeats."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from brainkin.evaluation.design import Design
from brainkin.learning.data import Prediction
from brainkin.learning.explanation import Explanation, score_of

ALL = "all"  # the subset that holds every feature


@dataclass(frozen=True)
class Votes:
    """One entry for each test row."""

    predicted: list[int] = field(default_factory=list)
    values: list[list[float]] = field(default_factory=list)
    neighbours: list[list[int]] = field(default_factory=list)  # rows of the design
    vanished: int = 0
    weights: list[list[float]] | None = None  # of the neighbours
    contributions: list[list[float]] | None = None

    @classmethod
    def of(cls, found: Prediction) -> Votes:
        return cls(
            found.classes.tolist(),
            found.values.tolist(),
            found.neighbours,
            found.vanished,
            found.weights,
            found.contributions,
        )

    def explanation(self, at: int) -> Explanation:
        weights, contributions = (own[at] if own else [] for own in (self.weights, self.contributions))
        return Explanation(self.neighbours[at], weights, contributions, score_of(self.values[at]))


@dataclass(frozen=True)
class FoldResult[Choice, Extras]:
    repeat: int
    fold: int
    rows: list[int]
    votes: Votes
    choice: Choice | None = None  # None if the method could take none of the test rows
    alone: Votes | None = None  # each row classified without the others, where that can differ
    extras: Extras | None = None  # of the headline method


@dataclass(frozen=True)
class OutOfFold:
    design: Design
    folds: list[FoldResult]
    site_folds: list[FoldResult] = field(default_factory=list)
    is_external: bool = False  # predicted by one fixed model, and so with no dependence between folds

    @cached_property
    def rows(self) -> np.ndarray:
        return np.array([row for fold in self.folds for row in fold.rows])

    @cached_property
    def predicted(self) -> np.ndarray:
        return np.array([number for fold in self.folds for number in fold.votes.predicted])

    @cached_property
    def values(self) -> np.ndarray:
        return np.array([own for fold in self.folds for own in fold.votes.values])

    @property
    def true(self) -> np.ndarray:
        return self.design.classes[self.rows]

    @property
    def mean_values(self) -> np.ndarray:
        """By row of the design, over the repeats. NaN for a row that the method left out."""
        totals, counts = (
            np.zeros((len(self.design.ids), self.values.shape[1])),
            np.bincount(self.rows, minlength=len(self.design.ids)),
        )
        np.add.at(totals, self.rows, self.values)
        return totals / np.where(counts, counts, np.nan)[:, None]

    def by_repeat(self) -> list[OutOfFold]:
        repeats = sorted({fold.repeat for fold in self.folds})
        return [OutOfFold(self.design, [fold for fold in self.folds if fold.repeat == repeat]) for repeat in repeats]

    def left_out_sites(self) -> OutOfFold:
        return OutOfFold(self.design, self.site_folds)

    def only(self, is_kept: np.ndarray) -> OutOfFold:
        """The predictions for some of the design's rows."""
        folds: list[FoldResult] = []
        for fold in self.folds:
            kept, votes = np.flatnonzero(is_kept[fold.rows]).tolist(), fold.votes
            own = Votes([votes.predicted[at] for at in kept], [votes.values[at] for at in kept])
            folds.append(FoldResult(fold.repeat, fold.fold, [fold.rows[at] for at in kept], own, fold.choice))
        return self if is_kept[self.rows].all() else replace(self, folds=folds)

    def inductive(self) -> OutOfFold:
        """As classified one at a time. For a method that never looks at other test rows, this is the same."""
        return OutOfFold(self.design, [replace(fold, votes=fold.alone or fold.votes) for fold in self.folds])
