"""What a classifier takes and gives, as arrays."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

BY_NEIGHBOUR = ("neighbours", "weights", "contributions")


@dataclass(frozen=True)
class Features:
    """A categorical feature fills several columns, which are selected or dropped together."""

    values: np.ndarray  # rows × columns; NaN where missing
    feature_of_column: np.ndarray

    @classmethod
    def plain(cls, values: np.ndarray) -> Features:
        return cls(values, np.arange(values.shape[1]))

    @cached_property
    def count(self) -> int:
        return int(self.feature_of_column.max()) + 1

    def columns(self, features: Iterable[int]) -> np.ndarray:
        is_wanted = np.zeros(self.count, bool)
        is_wanted[list(features)] = True
        return np.flatnonzero(is_wanted[self.feature_of_column])

    def rows(self, rows: np.ndarray) -> Features:
        return Features(self.values[rows], self.feature_of_column)

    def only(self, features: Iterable[int]) -> Features:
        """These features, numbered afresh."""
        columns = self.columns(features)
        return Features(self.values[:, columns], np.unique(self.feature_of_column[columns], return_inverse=True)[1])


@dataclass(frozen=True)
class Training:
    """The rows to learn from. It is all that a classifier sees of the labels, so no test label can reach it."""

    classes: np.ndarray
    people: np.ndarray  # whole numbers
    n_classes: int
    targets: np.ndarray | None = None  # by row, of an outcome that is more than its classes

    def rows(self, rows: np.ndarray) -> Training:
        targets = None if self.targets is None else self.targets[rows]
        return Training(self.classes[rows], self.people[rows], self.n_classes, targets)


@dataclass(frozen=True)
class Prediction:
    classes: np.ndarray
    values: np.ndarray  # (row, value); of classes, their shares
    neighbours: list[list[int]]  # for each row, the training rows that counted most
    vanished: int = 0  # how many rows had too few affinities above rounding error
    # Of the neighbours, if the method has them. `explanation` defines both.
    weights: list[list[float]] | None = None
    contributions: list[list[float]] | None = None

    @classmethod
    def of_values(cls, values: np.ndarray, neighbours: list[list[int]] | None = None) -> Prediction:
        """Of an outcome that has no likeliest class."""
        return cls(np.zeros(len(values), int), values, neighbours or [[] for _ in values])

    def take(self, rows: np.ndarray) -> Prediction:
        neighbours, weights, contributions = (
            [own[row] for row in rows] if (own := getattr(self, name)) else [] for name in BY_NEIGHBOUR
        )
        return Prediction(
            self.classes[rows], self.values[rows], neighbours, self.vanished, weights or None, contributions or None
        )

    @classmethod
    def joined(cls, parts: list[Prediction]) -> Prediction:
        classes, shares = np.concatenate([p.classes for p in parts]), np.vstack([p.values for p in parts])
        neighbours, weights, contributions = (
            [row for p in parts for row in getattr(p, name) or []] for name in BY_NEIGHBOUR
        )
        return cls(classes, shares, neighbours, sum(p.vanished for p in parts), weights or None, contributions or None)


def positions(wanted: np.ndarray, ids: np.ndarray) -> np.ndarray:
    """Where each wanted id is. Rows are always paired by id, never by position."""
    where = {name: at for at, name in enumerate(ids.tolist())}
    return np.array([where[name] for name in wanted.tolist()], int)


def inverse_class_sizes(classes: np.ndarray, n_classes: int) -> np.ndarray:
    """Weights under which every class present sums to the same total, and all of them to one."""
    sizes = np.bincount(classes, minlength=n_classes)
    return np.divide(1, sizes * np.count_nonzero(sizes), out=np.zeros(n_classes), where=sizes > 0)
