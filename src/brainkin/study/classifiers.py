"""Every method behind one protocol, so that cross-validation, permutations and `predict` run the same code."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np

from brainkin.biomarkers.panel import Panel
from brainkin.errors import InputError
from brainkin.learning import itml, pairwise
from brainkin.learning.features import Features, Training
from brainkin.learning.scaling import median_imputer, z_scores
from brainkin.learning.vote import Prediction
from brainkin.mri.divergences import Divergences
from brainkin.settings import METHODS, Settings
from brainkin.subsets import resolve_subset

# scikit-learn takes a second to load and most MRI jobs do without it, so the modules that need it are imported late.
if TYPE_CHECKING:
    from brainkin.learning.smote_knn import SmoteKnn

Choice = dict[str, Any]  # plain values, as JSON holds them


@dataclass(frozen=True)
class Measurements:
    """What is known of each row, labels aside."""

    divergences: Divergences | None = None
    panel: Panel | None = None
    age_and_sex: np.ndarray | None = None


class Classifier(Protocol):
    """Rows are positions in the measurements. `training` holds the labels of the rows in `train`, and no others."""

    def choose(self, train: np.ndarray, training: Training) -> Choice:
        """Select features and tune."""

    def predict(self, choice: Choice, train: np.ndarray, training: Training, test: np.ndarray) -> Prediction: ...


@dataclass(frozen=True)
class PairwiseClassifier:
    """Its features are the given divergences, and then one for each biomarker: |z_i − z_j|."""

    method: str
    names: list[str]
    divergences: np.ndarray
    biomarkers: Features | None
    k: int
    seed: int
    search: bool

    @property
    def is_overlap(self) -> np.ndarray:
        return np.array(
            [at < len(self.divergences) and name.startswith("overlap_") for at, name in enumerate(self.names)]
        )

    def choose(self, train: np.ndarray, training: Training) -> Choice:
        values, voters = self._among(list(range(len(self.names))), train, train), self._voters(training)
        if self.method == "itml":
            chosen = itml.select(values, voters, self.seed, search=self.search)
        else:
            chosen = pairwise.select(pairwise.METHODS[self.method], values, self.is_overlap, voters, search=self.search)
        return {"features": [self.names[f] for f in chosen.features], "parameter": chosen.parameter, **chosen.details}

    def predict(self, choice: Choice, train: np.ndarray, training: Training, test: np.ndarray) -> Prediction:
        features, voters = [self.names.index(name) for name in choice["features"]], self._voters(training)
        values = self._among(features, train, np.concatenate([train, test]))
        if self.method == "itml":
            return itml.predict(values, voters, self.seed)
        return pairwise.predict(
            pairwise.METHODS[self.method], choice["parameter"], values, self.is_overlap[features], voters
        )

    def _voters(self, training: Training) -> pairwise.Voters:
        return pairwise.Voters(training.classes, training.people, training.n_classes, self.k)

    def _among(self, features: list[int], train: np.ndarray, rows: np.ndarray) -> np.ndarray:
        values = np.empty((len(features), len(rows), len(rows)))
        for at, feature in enumerate(features):
            if feature < len(self.divergences) or not self.biomarkers:
                values[at] = self.divergences[feature][rows][:, rows]
            else:
                columns = self.biomarkers.only([feature - len(self.divergences)]).values
                columns = median_imputer(columns[train])(columns)
                z = z_scores(columns[train])(columns[rows])
                values[at] = np.sqrt(sum(np.subtract.outer(column, column) ** 2 for column in z.T))
        return values


@dataclass(frozen=True)
class LogisticClassifier:
    values: np.ndarray

    def choose(self, train: np.ndarray, training: Training) -> Choice:
        return {}

    def predict(self, choice: Choice, train: np.ndarray, training: Training, test: np.ndarray) -> Prediction:
        from brainkin.learning import logistic

        return logistic.classify(self.values[train], training, self.values[test])


@dataclass(frozen=True)
class AutoClassifier:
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
class SmoteKnnClassifier:
    panel: Panel
    method: "SmoteKnn"
    search: bool

    def choose(self, train: np.ndarray, training: Training) -> Choice:
        subset, k, details = self.method.choose(self.panel.features.rows(train), training, subsets=self.search)
        return {"features": [self.panel.names[f] for f in subset], "k": k, **details}

    def predict(self, choice: Choice, train: np.ndarray, training: Training, test: np.ndarray) -> Prediction:
        values = self.panel.features.only(map(self.panel.names.index, choice["features"])).values
        return self.method.predict(values[train], training, values[test], choice["k"])


def make_classifier(settings: Settings, data: Measurements, study: str, method: str, subset: str) -> Classifier:
    if method not in METHODS[study]:
        raise InputError(f"The {study} study has no method {method}. Its methods are {', '.join(METHODS[study])}.")
    if study == "biomarkers":
        assert settings.biomarkers and data.panel
        pool = resolve_subset(subset, settings.biomarkers.subsets, data.panel.names)
        panel = data.panel.only(pool.features)
        if method == "smote_knn":
            return SmoteKnnClassifier(panel, smote_knn_for(settings, panel), pool.search)
        return (
            AutoClassifier(panel, settings.seed, pool.search)
            if method == "auto"
            else LogisticClassifier(panel.features.values)
        )
    assert settings.mri and data.divergences
    mri, divergences = settings.mri, data.divergences
    pool = resolve_subset(subset, mri.subsets, divergences.features.tolist())
    if method == "volumes":
        return LogisticClassifier(divergences.volumes[:, np.unique(np.mod(pool.features, len(divergences.structures)))])
    if method == "age_sex":
        assert data.age_and_sex is not None
        return LogisticClassifier(data.age_and_sex)
    features = [] if method == "biomarkers_alone" else pool.features
    names = divergences.features[features].tolist()
    values = divergences.values if len(features) == len(divergences.values) else divergences.values[features]
    fused = data.panel if study == "fused" and method != "mri_alone" else None
    if fused:
        names += [f"{name} (biomarker)" if name in names else name for name in fused.names]
    method = "sso" if study == "fused" else method
    return PairwiseClassifier(
        method, names, values, fused.features if fused else None, mri.k, settings.seed, pool.search
    )


def smote_knn_for(settings: Settings, panel: Panel) -> "SmoteKnn":
    from brainkin.learning.smote_knn import SmoteKnn, odd_ks

    assert settings.biomarkers
    ks = odd_ks(int(panel.is_complete.sum()))
    return SmoteKnn(ks, settings.biomarkers.sampling, settings.biomarkers.weighted_votes, settings.seed)


def usable_rows(classifier: Classifier, rows: np.ndarray) -> np.ndarray:
    """The published biomarker method takes complete rows only."""
    return rows[classifier.panel.is_complete[rows]] if isinstance(classifier, SmoteKnnClassifier) else rows
