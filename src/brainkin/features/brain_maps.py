"""Measurements that are maps of each brain in the template's space."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np

from brainkin.features.measurements import Measurements
from brainkin.features.panel import Panel
from brainkin.files import read_arrays, write_arrays
from brainkin.learning.adjustment import Adjustment
from brainkin.mri.maps import VERSION
from brainkin.mri.maps.space import KINDS, Space

# Distances between whole brains are taken over about this many pooled places.
POOLED_PLACES = 50


@dataclass(frozen=True)
class BrainMaps(Measurements):
    """Its features are the structures, if the scans have labels. They only say where to look first."""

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
        write_arrays(path, compress=False, format_version=VERSION, **rest, **self.space.arrays, **self.values)

    @classmethod
    def load(cls, path: Path) -> Self:
        stored = read_arrays(path)
        values = {kind.name: stored[kind.name] for kind in KINDS}
        return cls(
            stored["ids"], stored["names"].tolist(), Space.of_arrays(stored), values, stored["fits"], stored["near"]
        )
