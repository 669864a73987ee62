"""Every method behind one interface, so that cross-validation, permutations and `predict` run the same code."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from brainkin.biomarkers.panel import Panel
from brainkin.learning import itml, pairwise
from brainkin.learning.features import Features, Training
from brainkin.learning.scaling import standardised
from brainkin.learning.vote import Prediction

# scikit-learn takes a second to load and most MRI jobs do without it, so the modules that need it are imported late.
if TYPE_CHECKING:
    from brainkin.learning.smote_knn import SmoteKnn

Choice = dict[str, Any]  # plain values, as JSON holds them


class Classifier(ABC):
    """Rows are positions in the measurements. `training` holds the labels of the rows in `train`, and no others."""

    def usable(self, rows: np.ndarray) -> np.ndarray:
        """Those of the rows that the method can take."""
        return rows

    def choose(self, train: np.ndarray, training: Training) -> Choice:
        """Select features and tune."""
        return {}

    @abstractmethod
    def predict(self, choice: Choice, train: np.ndarray, training: Training, test: np.ndarray) -> Prediction: ...


@dataclass(frozen=True)
class PairwiseClassifier(Classifier):
    """Its features are the given divergences, and then one for each biomarker: |z_i − z_j|."""

    method: str
    names: list[str]
    divergences: np.ndarray
    biomarkers: Features | None
    k: int
    seed: int
    search: bool

    def choose(self, train: np.ndarray, training: Training) -> Choice:
        features, voters = list(range(len(self.names))), pairwise.Voters.of(training, self.k)
        values = self._among(features, train, train)
        if self.method == "itml":
            chosen = itml.select(np.array(list(values)), voters, self.seed, search=self.search)
        else:
            method = pairwise.METHODS[self.method]
            chosen = pairwise.select(method, values, self._is_overlap(features), voters, search=self.search)
        return {"features": [self.names[f] for f in chosen.features], "parameter": chosen.parameter, **chosen.details}

    def predict(self, choice: Choice, train: np.ndarray, training: Training, test: np.ndarray) -> Prediction:
        features, voters = [self.names.index(name) for name in choice["features"]], pairwise.Voters.of(training, self.k)
        values = self._among(features, train, np.concatenate([train, test]))
        if self.method == "itml":
            return itml.predict(np.array(list(values)), voters, self.seed)
        method = pairwise.METHODS[self.method]
        return pairwise.predict(method, choice["parameter"], values, self._is_overlap(features), voters)

    def _is_overlap(self, features: list[int]) -> np.ndarray:
        return np.array([f < len(self.divergences) and self.names[f].startswith("overlap_") for f in features])

    def _among(self, features: list[int], train: np.ndarray, rows: np.ndarray) -> Iterator[np.ndarray]:
        """One feature at a time, since a large study's stack takes hundreds of megabytes."""
        for feature in features:
            if feature < len(self.divergences) or not self.biomarkers:
                yield self.divergences[feature][rows].take(rows, axis=1)
            else:
                columns = self.biomarkers.only([feature - len(self.divergences)]).values
                z = standardised(columns[train])(columns[rows])
                yield np.sqrt(sum(np.subtract.outer(column, column) ** 2 for column in z.T))


@dataclass(frozen=True)
class LogisticClassifier(Classifier):
    values: np.ndarray

    def predict(self, choice: Choice, train: np.ndarray, training: Training, test: np.ndarray) -> Prediction:
        from brainkin.learning import logistic

        return logistic.classify(self.values[train], training, self.values[test])


@dataclass(frozen=True)
class AutoClassifier(Classifier):
    panel: Panel
    seed: int
    search: bool

    def choose(self, train: np.ndarray, training: Training) -> Choice:
        from brainkin.learning import auto

        committee = auto.choose(self.panel.features.rows(train), training, self.seed, subsets=self.search)
        return {"committee": [[vars(setting), k] for setting, k in committee]}

    def predict(self, choice: Choice, train: np.ndarray, training: Training, test: np.ndarray) -> Prediction:
        from brainkin.learning import auto

        committee, features = [(auto.Setting(**setting), k) for setting, k in choice["committee"]], self.panel.features
        prediction = auto.predict(committee, features.rows(train), training, features.values[test], self.seed)
        return replace(prediction, details={"features": [self.panel.names[f] for f in prediction.details["features"]]})


@dataclass(frozen=True)
class CompleteRowsClassifier(Classifier):
    """`smote_knn`, which takes no row with a missing value."""

    panel: Panel
    method: "SmoteKnn"
    search: bool

    def usable(self, rows: np.ndarray) -> np.ndarray:
        return rows[self.panel.is_complete[rows]]

    def choose(self, train: np.ndarray, training: Training) -> Choice:
        subset, k, details = self.method.choose(self.panel.features.rows(train), training, subsets=self.search)
        return {"features": [self.panel.names[f] for f in subset], "k": k, **details}

    def predict(self, choice: Choice, train: np.ndarray, training: Training, test: np.ndarray) -> Prediction:
        values = self.panel.features.only(map(self.panel.names.index, choice["features"])).values
        return self.method.predict(values[train], training, values[test], choice["k"])
