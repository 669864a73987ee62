"""Measurements that are a table of numbers, such as biomarkers or volumes."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np

from brainkin.features.measurements import Measurements
from brainkin.files import read_arrays, write_arrays
from brainkin.learning.adjustment import Adjustment
from brainkin.learning.data import Features
from brainkin.learning.scaling import standardised

MOST_QUERIED = 500
# Two values share one column, whose level names both: "f | m" is 0 for f and 1 for m.
OR = " | "


@dataclass(frozen=True)
class Panel(Measurements):
    features: Features
    levels: list[str]  # for each column, the text value that it marks, or "" if it is numeric

    @classmethod
    def of_numbers(cls, ids: np.ndarray | list[str], names: list[str], values: np.ndarray) -> Self:
        return cls(np.asarray(ids), names, Features.plain(values), [""] * len(names))

    @property
    def column_names(self) -> list[str]:
        """A number's is its feature's, and a category's says which value it marks."""
        names = (self.names[feature] for feature in self.features.feature_of_column)
        return [
            f"{name}: {level.split(OR)[-1]}" if level else name for name, level in zip(names, self.levels, strict=True)
        ]

    @property
    def missing(self) -> np.ndarray:
        """Rows × features."""
        first_columns = np.unique(self.features.feature_of_column, return_index=True)[1]
        return np.isnan(self.features.values[:, first_columns])

    @property
    def is_complete(self) -> np.ndarray:
        return np.count_nonzero(self.missing, axis=1) == 0

    @property
    def is_measured(self) -> np.ndarray:
        """The rows that have any value."""
        return np.count_nonzero(~self.missing, axis=1) > 0

    def with_values(self, values: np.ndarray, ids: np.ndarray | None = None) -> Self:
        """The same columns, holding other numbers."""
        return replace(self, ids=self.ids if ids is None else ids, features=replace(self.features, values=values))

    def followed_by(self, other: Panel) -> Self:
        return self.with_values(
            np.vstack([self.features.values, other.features.values]), np.append(self.ids, other.ids)
        )

    def beside(self, name: str, values: np.ndarray) -> Self:
        """With one more feature, which may fill several columns."""
        owners = np.append(self.features.feature_of_column, [len(self.names)] * values.shape[1])
        features = Features(np.column_stack([self.features.values, values]), owners)
        return replace(self, names=[*self.names, name], features=features, levels=self.levels + [""] * values.shape[1])

    def take(self, rows: np.ndarray) -> Self:
        return replace(self, ids=self.ids[rows], features=self.features.rows(rows))

    def only(self, features: list[int]) -> Self:
        levels = [self.levels[column] for column in self.features.columns(features)]
        names = [self.names[at] for at in features]
        return replace(self, names=names, features=self.features.only(features), levels=levels)

    def adjusted(self, adjustment: Adjustment) -> Self:
        """Categories are left as they are, since their residuals would spell out the covariates."""
        values, is_number = self.features.values.copy(), np.array(self.levels) == ""
        is_number &= np.array(
            [len(np.unique(column[np.isfinite(column)])) > 2 for column in values[adjustment.classes >= 0].T]
        )
        if is_number.any():
            values[:, is_number] = adjustment.of_columns(values[:, is_number])
        return self.with_values(values)

    def distances(self, feature: int, rows: np.ndarray) -> np.ndarray:
        """How unlike each two of the rows are in one feature."""
        columns = self.features.values[rows[:, None], self.features.columns([feature])]
        return np.sqrt(sum(np.subtract.outer(column, column) ** 2 for column in columns.T))

    def nearest_distances(self, people: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        from scipy.spatial import cKDTree

        values, n = self.features.values, len(people)
        z = standardised(values[:n])(values)
        # One row a person, since another visit of the same person would be nearest.
        firsts = z[np.unique(people, return_index=True)[1]]
        among_known = cKDTree(firsts).query(firsts[:: 1 + len(firsts) // MOST_QUERIED], 2)[0][:, 1]
        return among_known, cKDTree(z[:n]).query(z[n:])[0]

    def save(self, path: Path) -> None:
        values, owners = self.features.values, self.features.feature_of_column
        write_arrays(path, ids=self.ids, names=self.names, levels=self.levels, values=values, feature_of_column=owners)

    @classmethod
    def load(cls, path: Path) -> Self:
        stored = read_arrays(path)
        features = Features(stored["values"], stored["feature_of_column"])
        return cls(stored["ids"], stored["names"].tolist(), features, stored["levels"].tolist())
