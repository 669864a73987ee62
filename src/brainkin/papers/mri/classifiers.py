"""SSO and the classifiers that the paper compares it with. Their features are distances between rows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import ClassVar

import numpy as np

from brainkin.features.measurements import Pairwise, Panel
from brainkin.learning.data import Prediction
from brainkin.methods.classifier import NO_ROWS, Classifier
from brainkin.methods.fold import Fold, inner_splits, standardised
from brainkin.papers.mri import diffusion, selection
from brainkin.papers.mri.selection import KnnVote, Selection

STEPS = tuple(step / 10 for step in range(21))


@dataclass(frozen=True)
class Distances:
    """The features of all of a fold's measurements, by name. A column of numbers gives |z_i − z_j|."""

    places: dict[str, tuple[Pairwise | Panel, int]]

    @classmethod
    def of(cls, fold: Fold) -> Distances:
        places: dict[str, tuple[Pairwise | Panel, int]] = {}
        for part in fold.measurements:
            assert isinstance(part, Pairwise | Panel)
            places |= {
                f"{name} (biomarker)" if name in places else name: (part, at) for at, name in enumerate(part.names)
            }
        return cls(places)

    @property
    def names(self) -> list[str]:
        return list(self.places)

    def is_overlap(self, names: Sequence[str]) -> list[bool]:
        return [isinstance(self.places[name][0], Pairwise) and name.startswith("overlap_") for name in names]

    def among(self, names: Sequence[str], *rows: np.ndarray) -> Iterator[np.ndarray]:
        """One feature at a time, since a large study's stack takes hundreds of megabytes."""
        return (part.distances(at, np.concatenate(rows)) for part, at in (self.places[name] for name in names))


@dataclass(frozen=True)
class PairwiseClassifier(Classifier):
    k: int

    transforms = (standardised,)
    choice_type = Selection

    def without_each(self, choice: Selection, fold: Fold) -> dict[str, np.ndarray]:
        """A chosen feature is left out of the choice. With none left, every class has the same share."""
        even = np.full((len(fold.test), fold.training.n_classes), 1 / fold.training.n_classes)
        others = {name: [own for own in choice.features if own != name] for name in choice.features}
        return {name: self.shares(replace(choice, features=own), fold) if own else even for name, own in others.items()}

    def vote(self, fold: Fold) -> KnnVote:
        return KnnVote.of(fold.training, self.k, balanced=self.is_balanced)


@dataclass(frozen=True)
class DiffusionClassifier(PairwiseClassifier):
    """Each feature's distances become nearness, which has one parameter. Features and parameter are chosen together."""

    grid: tuple[float, ...]

    nearness: ClassVar[staticmethod]
    is_transductive = True

    def choose(self, fold: Fold, *, select: bool) -> Selection:
        distances = Distances.of(fold)
        names = distances.names
        values, is_overlap = distances.among(names, fold.train), distances.is_overlap(names)
        return selection.select(self.nearness, self.grid, values, names, is_overlap, self.vote(fold), search=select)

    def predict(self, choice: Selection, fold: Fold) -> Prediction:
        return selection.predict_from(self._of_test_rows(choice, fold), self.vote(fold))

    def training_shares(self, choice: Selection, fold: Fold) -> np.ndarray:
        """Held-out rows diffuse with the others, so one diffusion serves every inner split."""
        by_feature = self._by_feature(choice, replace(fold, test=NO_ROWS), 0)
        totals = [reduce(np.add, part) for part in zip(*by_feature, strict=True)]
        shares = np.empty((len(fold.train), fold.training.n_classes))
        for is_held, split in inner_splits(fold):
            nearness, distances = (total[is_held][:, ~is_held] for total in totals)
            shares[is_held] = selection.predict_from([(nearness, distances)], self.vote(split)).values
        return shares

    def without_each(self, choice: Selection, fold: Fold) -> dict[str, np.ndarray]:
        if len(choice.features) == 1:
            return super().without_each(choice, fold)
        parts = self._of_test_rows(choice, fold)
        return {
            name: selection.predict_from(parts[:at] + parts[at + 1 :], self.vote(fold)).values
            for at, name in enumerate(choice.features)
        }

    def _of_test_rows(self, choice: Selection, fold: Fold) -> list[tuple[np.ndarray, np.ndarray]]:
        key = self, *choice.features, choice.parameter, fold.test.tobytes()
        return fold.once(key, lambda: self._by_feature(choice, fold, len(fold.train)))

    def _by_feature(self, choice: Selection, fold: Fold, first: int) -> list[tuple[np.ndarray, np.ndarray]]:
        distances, names = Distances.of(fold), choice.features
        values = distances.among(names, fold.train, fold.test)
        return list(selection.of_new_rows(self.nearness, choice.parameter, values, distances.is_overlap(names), first))


@dataclass(frozen=True)
class Sso(DiffusionClassifier):
    """With a locally scaled kernel and balanced votes."""

    nearness = staticmethod(diffusion.sso_nearness)


@dataclass(frozen=True)
class PublishedSso(DiffusionClassifier):
    """As the paper prints it: its own kernels, unweighted votes, and tuning for plain accuracy."""

    nearness = staticmethod(diffusion.published_nearness)
    is_balanced = False


@dataclass(frozen=True)
class DiffusionMaps(DiffusionClassifier):
    nearness = staticmethod(diffusion.diffusion_nearness)


@dataclass(frozen=True)
class Itml(PairwiseClassifier):
    seed: int

    def choose(self, fold: Fold, *, select: bool) -> Selection:
        from brainkin.papers.mri import itml

        distances = Distances.of(fold)
        values = np.array(list(distances.among(distances.names, fold.train)))
        return itml.select(values, distances.names, self.vote(fold), self.seed, search=select)

    def predict(self, choice: Selection, fold: Fold) -> Prediction:
        from brainkin.papers.mri import itml

        values = np.array(list(Distances.of(fold).among(choice.features, fold.train, fold.test)))
        return itml.predict(values, self.vote(fold), self.seed)
