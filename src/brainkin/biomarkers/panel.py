"""A study's biomarkers as numbers, and their stored form."""

from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from brainkin.evaluation.design import positions
from brainkin.files import read_arrays, write_arrays
from brainkin.learning.features import Features


@dataclass(frozen=True)
class Panel:
    ids: np.ndarray
    names: list[str]
    features: Features
    levels: list[str]  # for each column, the text value that it marks, or "" if it is numeric
    notes: list[str] = field(default_factory=list)  # what a reader of the results should know

    @property
    def missing(self) -> np.ndarray:
        """Rows × features."""
        first_columns = np.unique(self.features.feature_of_column, return_index=True)[1]
        return np.isnan(self.features.values[:, first_columns])

    @property
    def is_complete(self) -> np.ndarray:
        return np.count_nonzero(self.missing, axis=1) == 0

    def of(self, ids: np.ndarray) -> "Panel":
        """These rows, in this order."""
        return replace(self, ids=ids, features=self.features.rows(positions(ids, self.ids)))

    def with_row(self, row: np.ndarray) -> "Panel":
        features = replace(self.features, values=np.vstack([self.features.values, row]))
        return replace(self, ids=np.append(self.ids, ""), features=features)

    def only(self, features: list[int]) -> "Panel":
        levels = [self.levels[column] for column in self.features.columns(features)]
        return Panel(self.ids, [self.names[at] for at in features], self.features.only(features), levels)

    def save(self, path: Path) -> None:
        write_arrays(path, ids=self.ids, names=self.names, levels=self.levels, **vars(self.features))

    @classmethod
    def load(cls, path: Path) -> "Panel":
        stored = read_arrays(path)
        features = Features(stored["values"], stored["feature_of_column"])
        return cls(stored["ids"], stored["names"].tolist(), features, stored["levels"].tolist())
