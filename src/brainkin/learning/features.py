"""A table of biomarkers as numbers."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Features:
    """A categorical feature fills several columns, which are selected or dropped together."""

    values: np.ndarray  # rows × columns; NaN where missing
    feature_of_column: np.ndarray

    @classmethod
    def plain(cls, values: np.ndarray) -> "Features":
        return cls(values, np.arange(values.shape[1]))

    @property
    def count(self) -> int:
        return int(self.feature_of_column.max()) + 1

    def columns(self, features: Iterable[int]) -> np.ndarray:
        return np.flatnonzero(np.isin(self.feature_of_column, list(features)))

    def rows(self, rows: np.ndarray) -> "Features":
        return Features(self.values[rows], self.feature_of_column)

    def only(self, features: Iterable[int]) -> "Features":
        """These features, numbered afresh."""
        columns = self.columns(features)
        return Features(self.values[:, columns], np.unique(self.feature_of_column[columns], return_inverse=True)[1])


@dataclass(frozen=True)
class Training:
    """The rows to learn from. It is all that a classifier sees of the labels, so no test label can reach it."""

    classes: np.ndarray
    people: np.ndarray  # whole numbers
    n_classes: int
