"""Run one method on one fold."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from brainkin.biomarkers.panel import Panel
from brainkin.evaluation.design import Design
from brainkin.layout import Layout
from brainkin.learning import pairwise
from brainkin.learning.features import Training
from brainkin.learning.vote import Prediction
from brainkin.mri.divergences import Divergences
from brainkin.settings import Biomarkers, Mri, Settings
from brainkin.subsets import resolve_subset

if TYPE_CHECKING:
    from brainkin.learning.smote_knn import SmoteKnn


@dataclass(frozen=True)
class Experiment:
    classify: Callable[[np.ndarray, Training, np.ndarray], Prediction]  # training rows, their labels, test rows
    usable: np.ndarray  # which of the design's rows the method can take

    def run(self, design: Design, repeat: int, fold: int) -> dict[str, Any]:
        train, test = (rows[self.usable[rows]] for rows in design.split(repeat, fold))
        prediction = self.classify(train, training_of(design, train), test)
        return {
            "repeat": repeat,
            "fold": fold,
            "rows": test.tolist(),
            "predicted": prediction.classes.tolist(),
            "shares": prediction.shares.tolist(),
            "neighbours": [train[neighbours].tolist() for neighbours in prediction.neighbours],
            "details": prediction.details,
        }


def training_of(design: Design, rows: np.ndarray) -> Training:
    return Training(design.classes[rows], design.people[rows], design.n_classes)


def load_experiment(
    settings: Settings, layout: Layout, design: Design, study: str, method: str, subset: str
) -> Experiment:
    if study == "biomarkers" and settings.biomarkers:
        return biomarker_experiment(settings.biomarkers, Panel.load(layout.panel), method, subset, settings.seed)
    assert settings.mri
    return mri_experiment(settings.mri, Divergences.load(layout.divergences).of(design.ids), method, subset)


def mri_experiment(mri: Mri, divergences: Divergences, method_name: str, subset: str) -> Experiment:
    pool = resolve_subset(subset, mri.subsets, divergences.features.tolist())
    names, is_overlap = divergences.features[pool.features], divergences.is_overlap[pool.features]
    method = pairwise.METHODS[method_name]

    def classify(train: np.ndarray, training: Training, test: np.ndarray) -> Prediction:
        rows, n = np.concatenate([train, test]), len(train)
        values = divergences.values[np.ix_(pool.features, rows, rows)]
        voters = pairwise.Voters(training.classes, training.people, training.n_classes, mri.k)
        chosen = pairwise.select(method, values[:, :n, :n], is_overlap, voters, search=pool.search)
        prediction = pairwise.predict(method, chosen, values, is_overlap, voters)
        details = {"features": names[list(chosen.features)].tolist(), "parameter": chosen.parameter, **chosen.details}
        return replace(prediction, details=details | prediction.details)

    return Experiment(classify, np.ones(len(divergences.subjects), bool))


def biomarker_experiment(settings: Biomarkers, panel: Panel, method: str, subset: str, seed: int) -> Experiment:
    # Imported here because scikit-learn takes a second to load, and the MRI jobs do without it.
    from brainkin.learning import auto, logistic

    pool = resolve_subset(subset, settings.subsets, panel.names)
    features, names = panel.features.only(pool.features), [panel.names[at] for at in pool.features]
    usable = ~panel.missing()[:, pool.features].any(axis=1) | (method != "smote_knn")

    def classify(train: np.ndarray, training: Training, test: np.ndarray) -> Prediction:
        known, new = features.rows(train), features.values[test]
        if method == "logistic":
            return logistic.classify(known.values, training, new)
        if method == "auto":
            prediction = auto.classify(known, training, new, seed, subsets=pool.search)
        else:
            prediction = smote_knn_of(settings, int(usable.sum()), seed).classify(
                known, training, new, subsets=pool.search
            )
        return replace(
            prediction, details=prediction.details | {"features": [names[f] for f in prediction.details["features"]]}
        )

    return Experiment(classify, usable)


def smote_knn_of(settings: Biomarkers, n_rows: int, seed: int) -> "SmoteKnn":
    from brainkin.learning.smote_knn import SmoteKnn, odd_ks

    return SmoteKnn(odd_ks(n_rows), settings.sampling, settings.weighted_votes, seed)
