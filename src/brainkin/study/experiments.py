"""Run one method on one fold."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from brainkin.evaluation.design import Design
from brainkin.layout import Layout
from brainkin.learning import pairwise
from brainkin.learning.vote import Prediction
from brainkin.mri.divergences import Divergences
from brainkin.settings import Mri, Settings
from brainkin.subsets import resolve_subset


@dataclass(frozen=True)
class Training:
    """The rows to learn from. It is all that a classifier sees of the design, so no test label can reach it."""

    rows: np.ndarray
    classes: np.ndarray
    people: np.ndarray
    n_classes: int


@dataclass(frozen=True)
class Experiment:
    classify: Callable[[Training, np.ndarray], Prediction]  # the second argument holds the rows to classify
    usable: np.ndarray  # which of the design's rows the method can take

    def run(self, design: Design, repeat: int, fold: int) -> dict[str, Any]:
        train, test = (rows[self.usable[rows]] for rows in design.split(repeat, fold))
        prediction = self.classify(Training(train, design.classes[train], design.people[train], design.n_classes), test)
        return {
            "repeat": repeat,
            "fold": fold,
            "rows": test.tolist(),
            "predicted": prediction.classes.tolist(),
            "shares": prediction.shares.tolist(),
            "neighbours": [train[neighbours].tolist() for neighbours in prediction.neighbours],
            "details": prediction.details,
        }


def load_experiment(settings: Settings, layout: Layout, design: Design, study: str, method: str, subset: str) -> Experiment:
    assert settings.mri
    return mri_experiment(settings.mri, Divergences.load(layout.divergences).of(design.ids), method, subset)


def mri_experiment(mri: Mri, divergences: Divergences, method_name: str, subset: str) -> Experiment:
    pool = resolve_subset(subset, mri.subsets, divergences.features.tolist())
    names, is_overlap = divergences.features[pool.features], divergences.is_overlap[pool.features]
    method = pairwise.METHODS[method_name]

    def classify(training: Training, test: np.ndarray) -> Prediction:
        rows, n = np.concatenate([training.rows, test]), len(training.rows)
        values = divergences.values[np.ix_(pool.features, rows, rows)]
        voters = pairwise.Voters(training.classes, training.people, training.n_classes, mri.k)
        chosen = pairwise.select(method, values[:, :n, :n], is_overlap, voters, search=pool.search)
        prediction = pairwise.predict(method, chosen, values, is_overlap, voters)
        details = {"features": names[list(chosen.features)].tolist(), "parameter": chosen.parameter, **chosen.details}
        return replace(prediction, details=details | prediction.details)

    return Experiment(classify, np.ones(len(divergences.subjects), bool))
