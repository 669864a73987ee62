"""Who is in a study, in which fold, and with whose outcome under a permutation."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

import numpy as np

from brainkin.common.files import read_arrays, write_arrays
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


def permuted(design: Design, seed: int, number: int) -> Design:
    """Outcomes shuffled between people, with new folds. Only people with equally many rows trade theirs."""
    rng, donors = np.random.default_rng([seed, 2, number]), np.arange(len(design.ids))
    by_person, visits = np.argsort(design.people, kind="stable"), np.bincount(design.people)[design.people]
    for count in np.unique(visits):
        rows = by_person[visits[by_person] == count].reshape(-1, count)
        donors[rows] = rng.permutation(rows)
    shuffled = replace(design, classes=design.classes[donors], targets=design.targets[donors[: len(design.targets)]])
    return shuffled.with_folds(design.folds.max() + 1, len(design.folds), seed)


def p_value(observed: float, null: list[float]) -> float:
    """The observed labelling counts as one of the permutations, so p is never zero."""
    return (1 + int(np.sum(np.array(null) >= observed - 1e-12))) / (1 + len(null))
