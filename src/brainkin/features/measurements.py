"""The three forms of a feature set's values: a table, distances between rows, and maps of brains."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np

from brainkin.common.files import read_arrays, write_arrays
from brainkin.learning.adjustment import Adjustment
from brainkin.learning.data import Features, positions
from brainkin.learning.scaling import standardised
from brainkin.mri import maps
from brainkin.mri.maps.space import KINDS, Space

MOST_QUERIED = 500
# Two values share one column, whose level names both: "f | m" is 0 for f and 1 for m.
OR = " | "
# Distances between whole brains are taken over about this many pooled places.
POOLED_PLACES = 50


@dataclass(frozen=True)
class Measurements(ABC):
    """What classifiers, folds and models can ask of any feature set's values. They hold no classes."""

    ids: np.ndarray
    names: list[str]  # of the features

    def of(self, ids: np.ndarray) -> Self:
        """These rows, in this order."""
        return self if np.array_equal(ids, self.ids) else self.take(positions(ids, self.ids))

    @abstractmethod
    def take(self, rows: np.ndarray) -> Self:
        """The rows at these positions."""

    @abstractmethod
    def only(self, features: list[int]) -> Self:
        """The features at these positions."""

    @abstractmethod
    def adjusted(self, adjustment: Adjustment) -> Self:
        """Without the effect of the covariates."""

    @abstractmethod
    def nearest_distances(self, people: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The first rows are known, and are these people's. Returns how far they are from the nearest other person,
        and how far each of the remaining rows is from the nearest known one."""

    @abstractmethod
    def save(self, path: Path) -> None: ...

    @classmethod
    @abstractmethod
    def load(cls, path: Path) -> Self: ...


@dataclass(frozen=True)
class Panel(Measurements):
    """A table of numbers, such as biomarkers or volumes."""

    features: Features
    levels: list[str]  # for each column, the text value that it marks, or "" if it is numeric

    @classmethod
    def of_numbers(cls, ids: np.ndarray | list[str], names: list[str], values: np.ndarray) -> Self:
        return cls(np.asarray(ids), names, Features.plain(values), [""] * len(names))

    @classmethod
    def of_blocks(cls, ids: np.ndarray, names: list[str], blocks: list[np.ndarray], levels: list[str]) -> Self:
        """From the columns of each feature."""
        owners = np.repeat(np.arange(len(blocks)), [block.shape[1] for block in blocks])
        return cls(ids, names, Features(np.hstack(blocks), owners), levels)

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
        from scipy.spatial import cKDTree  # Planning a run imports this module, and does without SciPy.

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


@dataclass(frozen=True)
class Pairwise(Measurements):
    """Those that exist only between two rows."""

    values: np.ndarray  # feature × row × row

    def take(self, rows: np.ndarray) -> Self:
        return replace(self, ids=self.ids[rows], values=self.values[:, rows[:, None], rows])

    def only(self, features: list[int]) -> Self:
        return replace(self, names=[self.names[at] for at in features], values=self.values[features])

    def adjusted(self, adjustment: Adjustment) -> Self:
        return replace(self, values=adjustment.of_distances(self.values))

    def distances(self, feature: int, rows: np.ndarray) -> np.ndarray:
        return self.values[feature][rows].take(rows, axis=1)

    def nearest_distances(self, people: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        n = len(people)
        total = np.tensordot([1 / (values[:n, :n].mean() or 1) for values in self.values], self.values, 1)
        to_known = (total + total.T)[:, :n]
        return np.where(people[:, None] == people, np.inf, to_known[:n]).min(axis=1), to_known[n:].min(axis=1)

    def save(self, path: Path) -> None:
        write_arrays(path, compress=False, subjects=self.ids, features=self.names, values=self.values)

    @classmethod
    def load(cls, path: Path) -> Self:
        stored = read_arrays(path)
        return cls(stored["subjects"], stored["features"].tolist(), stored["values"])


@dataclass(frozen=True)
class BrainMaps(Measurements):
    """Maps in the template's space. The features are any labelled structures, which only say where to look first."""

    space: Space
    values: dict[str, np.ndarray]  # by kind, as (row, place, value)
    fits: np.ndarray  # each warped scan's correlation with the template
    near: np.ndarray  # (structure, place)
    is_confined: bool = False  # to the structures
    adjustment: Adjustment | None = None  # applied a few places at a time, as they are used

    @property
    def regions(self) -> np.ndarray:
        """(region, place): everywhere, and around the structures."""
        around, everywhere = self.near.any(axis=0), np.ones(self.near.shape[1], bool)
        return np.array([around] if self.is_confined else [everywhere, around] if around.any() else [everywhere])

    @property
    def named_regions(self) -> dict[str, np.ndarray]:
        """The places around each structure, and those in each part of the template."""
        return {name.replace("_", " "): own for name, own in zip(self.names, self.near, strict=True)} | self.space.parts

    def followed_by(self, other: BrainMaps) -> Self:
        values = {kind: np.vstack([own, other.values[kind]]) for kind, own in self.values.items()}
        return replace(self, ids=np.append(self.ids, other.ids), values=values, fits=np.append(self.fits, other.fits))

    def take(self, rows: np.ndarray) -> Self:
        values = {kind: own[rows] for kind, own in self.values.items()}
        return replace(self, ids=self.ids[rows], values=values, fits=self.fits[rows])

    def only(self, features: list[int]) -> Self:
        return replace(self, names=[self.names[at] for at in features], near=self.near[features], is_confined=True)

    def adjusted(self, adjustment: Adjustment) -> Self:
        return replace(self, adjustment=adjustment)

    def nearest_distances(self, people: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        grey = self.values["grey_matter"]
        starts = np.arange(0, grey.shape[1], 1 + grey.shape[1] // POOLED_PLACES)
        pooled = np.add.reduceat(grey.sum(axis=2, dtype=float), starts, axis=1)
        return Panel.of_numbers(self.ids, list(map(str, starts)), pooled).nearest_distances(people)

    def save(self, path: Path) -> None:
        rest = {"ids": self.ids, "names": np.array(self.names, str), "fits": self.fits, "near": self.near}
        write_arrays(path, compress=False, format_version=maps.VERSION, **rest, **self.space.arrays, **self.values)

    @classmethod
    def load(cls, path: Path) -> Self:
        stored = read_arrays(path)
        values = {kind.name: stored[kind.name] for kind in KINDS}
        return cls(
            stored["ids"], stored["names"].tolist(), Space.of_arrays(stored), values, stored["fits"], stored["near"]
        )
