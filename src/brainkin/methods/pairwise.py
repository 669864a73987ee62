"""What the MRI paper's methods share: features that are distances between rows, their selection, and the vote."""

from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import TYPE_CHECKING

import numpy as np

from brainkin.config.settings import Settings
from brainkin.features.measurements import Pairwise, Panel
from brainkin.learning.choices import Selection
from brainkin.learning.data import Prediction
from brainkin.methods.classifier import NO_ROWS, Classifier
from brainkin.methods.fold import Fold, inner_splits, standardised
from brainkin.papers import MRI_PAPER

if TYPE_CHECKING:
    from brainkin.learning.pairwise import KnnVote, Nearness

CITATIONS = MRI_PAPER | {
    "Stearns 1976": "Stearns SD. On selecting features for pattern classifiers. "
    "3rd International Joint Conference on Pattern Recognition, 1976: 71–75."
}
TRANSDUCTIVE = "With {methods}, held-out scans took part without their classes, so the estimate is transductive."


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
        from brainkin.learning.pairwise import KnnVote

        return KnnVote.of(fold.training, self.k, balanced=self.is_balanced)


@dataclass(frozen=True)
class DiffusionClassifier(PairwiseClassifier):
    """Each feature's distances become nearness, which has one parameter. Features and parameter are chosen together."""

    grid: tuple[float, ...]

    is_transductive = True

    @abstractmethod
    def nearness(self) -> Nearness: ...

    def choose(self, fold: Fold, *, select: bool) -> Selection:
        from brainkin.learning import pairwise

        distances = Distances.of(fold)
        names = distances.names
        values, is_overlap = distances.among(names, fold.train), distances.is_overlap(names)
        return pairwise.select(self.nearness(), self.grid, values, names, is_overlap, self.vote(fold), search=select)

    def predict(self, choice: Selection, fold: Fold) -> Prediction:
        from brainkin.learning import pairwise

        return pairwise.predict_from(self._of_test_rows(choice, fold), self.vote(fold))

    def training_shares(self, choice: Selection, fold: Fold) -> np.ndarray:
        """Held-out rows diffuse with the others, so one diffusion serves every inner split."""
        from brainkin.learning import pairwise

        by_feature = self._by_feature(choice, replace(fold, test=NO_ROWS), 0)
        totals = [reduce(np.add, part) for part in zip(*by_feature, strict=True)]
        shares = np.empty((len(fold.train), fold.training.n_classes))
        for is_held, split in inner_splits(fold):
            nearness, distances = (total[is_held][:, ~is_held] for total in totals)
            shares[is_held] = pairwise.predict_from([(nearness, distances)], self.vote(split)).shares
        return shares

    def without_each(self, choice: Selection, fold: Fold) -> dict[str, np.ndarray]:
        from brainkin.learning import pairwise

        if len(choice.features) == 1:
            return super().without_each(choice, fold)
        parts = self._of_test_rows(choice, fold)
        return {
            name: pairwise.predict_from(parts[:at] + parts[at + 1 :], self.vote(fold)).shares
            for at, name in enumerate(choice.features)
        }

    def _of_test_rows(self, choice: Selection, fold: Fold) -> list[tuple[np.ndarray, np.ndarray]]:
        key = self, *choice.features, choice.parameter, fold.test.tobytes()
        return fold.once(key, lambda: self._by_feature(choice, fold, len(fold.train)))

    def _by_feature(self, choice: Selection, fold: Fold, first: int) -> list[tuple[np.ndarray, np.ndarray]]:
        from brainkin.learning import pairwise

        distances, names = Distances.of(fold), choice.features
        values = distances.among(names, fold.train, fold.test)
        return list(pairwise.of_new_rows(self.nearness(), choice.parameter, values, distances.is_overlap(names), first))


def vote_and_selection(settings: Settings, *, balanced: bool = True) -> str:
    votes = "votes weighted by inverse class size" if balanced else "unweighted votes"
    return (
        f"For {{methods}}, each person was classified by the {settings.mri_section.k} nearest training scans, with "
        f"{votes}, and features were chosen by plus-2-take-away-1 (Stearns 1976) on leave-one-out "
        f"{'balanced ' if balanced else ''}accuracy within the training people."
    )


def a_majority_of_k(settings: Settings) -> dict[str, int]:
    k = settings.mri_section.k
    majority = max(k // 2 + 1, 2)
    return {f"k = {k} needs {majority}": majority}


def seconds_at_120(seconds: float) -> Callable[[int, int], float]:
    """A fold's cost, from what it is for the paper's 120 scans and 18 features. Large ones go by the cube."""
    return lambda rows, features: seconds * (rows / 120) ** 2 * (1 + rows / 1200) * (features / 18) ** 2
