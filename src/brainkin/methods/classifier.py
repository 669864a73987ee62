"""What a classifier is, and the one way to run it: cross-validation, permutations, `predict` and the API all do."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np

from brainkin.features.measurements import Measurements, Panel
from brainkin.learning.adjustment import Adjustment
from brainkin.learning.choices import NoChoice
from brainkin.learning.data import Prediction, Training
from brainkin.methods.fold import Fold, Transform, inner_splits, with_each_scrambled

NO_ROWS = np.empty(0, int)


@dataclass(frozen=True)
class Classifier(ABC):
    """Its fields are all the settings that it sees. Its stored folds are keyed by them."""

    transforms: ClassVar[tuple[Transform, ...]] = ()
    choice_type: ClassVar[type] = NoChoice  # the dataclass that `choose` returns
    is_transductive: ClassVar[bool] = False  # whether one test row can change another's prediction
    is_balanced: ClassVar[bool] = True  # whether its shares take the classes to be equally common

    def choose(self, fold: Fold, *, select: bool) -> Any:
        """Tune on the training rows. With `select`, also choose among the features."""
        return NoChoice()

    @abstractmethod
    def predict(self, choice: Any, fold: Fold) -> Prediction:
        """Classify the test rows. Neighbours are positions in `fold.train`."""

    def shares(self, choice: Any, fold: Fold) -> np.ndarray:
        """For a classifier that can give them more quickly alone."""
        return self.predict(choice, fold).values

    def training_shares(self, choice: Any, fold: Fold) -> np.ndarray:
        """Of each training row, from an inner split that holds its person out. Thresholds are set on these."""
        shares = np.empty((len(fold.train), fold.training.n_classes))
        for is_held, split in inner_splits(fold):
            shares[is_held] = self.shares(choice, split)
        return shares

    def without_each(self, choice: Any, fold: Fold) -> dict[str, np.ndarray]:
        """The test rows' shares, with each feature in turn made useless, as (draw, row, class) or (row, class)."""
        names, scrambled = with_each_scrambled(fold)
        shares = self.shares(choice, scrambled).reshape(len(names), -1, len(fold.test), fold.training.n_classes)
        return dict(zip(names, shares, strict=True))


@dataclass(frozen=True)
class Experiment:
    """A classifier with its measurements."""

    classifier: Classifier
    measurements: list[Measurements]
    select: bool = True
    covariates: Panel | None = None  # to adjust for

    def fold(self, train: np.ndarray, training: Training, test: np.ndarray = NO_ROWS) -> Fold:
        fold = Fold(self.measurements, train, training, test)
        if self.covariates:
            adjustment = Adjustment.of(self.covariates.features, train, training)
            fold = replace(fold, measurements=[part.adjusted(adjustment) for part in self.measurements])
        for transform in self.classifier.transforms:
            fold = transform(fold)
        return fold

    def choose(self, fold: Fold) -> Any:
        return self.classifier.choose(fold, select=self.select)

    def predict(self, choice: Any, fold: Fold) -> Prediction:
        """Neighbours are rows of the measurements."""
        found = self.classifier.predict(choice, fold)
        return replace(found, neighbours=[fold.train[nearest].tolist() for nearest in found.neighbours])

    def predict_apart(self, choice: Any, fold: Fold, groups: np.ndarray) -> Prediction:
        """Test rows of one group, such as a person's visits, play no part in each other's results."""
        if not self.classifier.is_transductive:
            return self.predict(choice, fold)
        order = np.argsort(groups, kind="stable")
        turns = np.empty(len(groups), int)
        turns[order] = np.arange(len(groups)) - np.searchsorted(groups[order], groups[order])
        rounds = [np.flatnonzero(turns == turn) for turn in range(turns.max() + 1)]
        found = Prediction.joined([self.predict(choice, replace(fold, test=fold.test[rows])) for rows in rounds])
        back = np.argsort(np.concatenate(rounds))
        return found.take(back)

    def predict_each_alone(self, choice: Any, fold: Fold) -> Prediction:
        """As new people are classified: no test row plays a part in another's result."""
        return self.predict_apart(choice, fold, np.zeros(len(fold.test), int))
