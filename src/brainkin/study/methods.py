"""From the names of a study, a method and a subset to the classifier that they stand for."""

from dataclasses import dataclass

import numpy as np

from brainkin.biomarkers.panel import Panel
from brainkin.errors import InputError
from brainkin.mri.divergences import Divergences
from brainkin.settings import METHODS, Settings
from brainkin.study.classifiers import (
    AutoClassifier,
    Classifier,
    CompleteRowsClassifier,
    LogisticClassifier,
    PairwiseClassifier,
)
from brainkin.subsets import resolve_subset


@dataclass(frozen=True)
class Measurements:
    """What is known of each row, labels aside."""

    divergences: Divergences | None = None
    panel: Panel | None = None
    age_and_sex: np.ndarray | None = None


def make_classifier(settings: Settings, data: Measurements, study: str, method: str, subset: str) -> Classifier:
    if method not in METHODS[study]:
        raise InputError(f"The {study} study has no method {method}. Its methods are {', '.join(METHODS[study])}.")
    if study == "biomarkers":
        return _on_biomarkers(settings, data, method, subset)
    return _on_scans(settings, data, method, subset, is_fused=study == "fused")


def _on_biomarkers(settings: Settings, data: Measurements, method: str, subset: str) -> Classifier:
    section = settings.biomarkers
    assert section and data.panel
    pool = resolve_subset(subset, section.subsets, data.panel.names)
    panel = data.panel.only(pool.features)
    if method == "auto":
        return AutoClassifier(panel, settings.seed, pool.search)
    if method == "logistic":
        return LogisticClassifier(panel.features.values)
    from brainkin.learning.smote_knn import SmoteKnn, odd_ks  # Loads scikit-learn.

    smote_knn = SmoteKnn(odd_ks(int(panel.is_complete.sum())), section.sampling, section.weighted_votes, settings.seed)
    return CompleteRowsClassifier(panel, smote_knn, pool.search)


def _on_scans(settings: Settings, data: Measurements, method: str, subset: str, *, is_fused: bool) -> Classifier:
    mri, divergences = settings.mri, data.divergences
    assert mri and divergences
    pool = resolve_subset(subset, mri.subsets, divergences.features.tolist())
    if method == "volumes":
        structures = np.unique(np.mod(pool.features, len(divergences.structures)))
        return LogisticClassifier(divergences.volumes[:, structures])
    if method == "age_sex":
        assert data.age_and_sex is not None
        return LogisticClassifier(data.age_and_sex)
    features = [] if method == "biomarkers_alone" else pool.features
    names, biomarkers = divergences.features[features].tolist(), None
    # Taking every feature by index would copy the whole stack.
    values = divergences.values if len(features) == len(divergences.values) else divergences.values[features]
    if is_fused and data.panel and method != "mri_alone":
        names += [f"{name} (biomarker)" if name in names else name for name in data.panel.names]
        biomarkers = data.panel.features
    method = "sso" if is_fused else method
    return PairwiseClassifier(method, names, values, biomarkers, mri.k, settings.seed, pool.search)
