"""Who is in a study, and in which fold."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

import numpy as np

from brainkin.files import read_arrays, write_arrays
from brainkin.learning.data import Training
from brainkin.learning.folds import assign_folds, strata

# In place of a repeat's number: the folds that leave a site out, and the one that trains on everyone.
BY_SITE, EVERYONE = -1, -2


@dataclass(frozen=True)
class Design:
    ids: np.ndarray
    people: np.ndarray  # whole numbers
    classes: np.ndarray  # by which the folds are stratified
    class_names: np.ndarray
    age: np.ndarray
    sex: np.ndarray
    folds: np.ndarray  # repeat × row
    is_simulated: np.ndarray | bool = False
    site: np.ndarray = field(default_factory=lambda: np.empty(0, str))  # by row, or else empty
    site_folds: np.ndarray = field(default_factory=lambda: np.empty(0, int))  # likewise; −1 is never left out
    targets: np.ndarray = field(default_factory=lambda: np.empty(0))  # likewise; see `Cohort`

    @property
    def n_classes(self) -> int:
        return len(self.class_names)

    def with_folds(self, n_folds: int, repeats: int, seed: int) -> Design:
        folds = [assign_folds(self.people, self.classes, n_folds, [seed, repeat]) for repeat in range(repeats)]
        return replace(self, people=strata(self.people, self.classes)[0], folds=np.array(folds))

    def split(self, repeat: int, fold: int) -> tuple[np.ndarray, np.ndarray]:
        """Training rows and test rows."""
        if repeat == EVERYONE:
            return np.arange(len(self.ids)), np.empty(0, int)
        if repeat == BY_SITE:
            test = np.flatnonzero(self.site_folds == fold)
            return np.flatnonzero(~np.isin(self.people, self.people[test])), test
        return np.flatnonzero(self.folds[repeat] != fold), np.flatnonzero(self.folds[repeat] == fold)

    def training(self, rows: np.ndarray) -> Training:
        return Training(
            self.classes[rows], self.people[rows], self.n_classes, self.targets[rows] if self.targets.size else None
        )

    def all_folds(self) -> Iterator[tuple[int, int]]:
        return ((repeat, fold) for repeat in range(len(self.folds)) for fold in range(self.folds.max() + 1))

    def numbered_folds(self) -> list[tuple[int, int]]:
        """As jobs count them."""
        by_site = [(BY_SITE, fold) for fold in range(self.site_folds.max(initial=-1) + 1)]
        return [*self.all_folds(), *by_site, (EVERYONE, 0)]

    def save(self, path: Path) -> None:
        write_arrays(path, **asdict(self))

    @classmethod
    def load(cls, path: Path) -> Design:
        return cls(**read_arrays(path))
