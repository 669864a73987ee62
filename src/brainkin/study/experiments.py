"""Cross-validate one method: a fold at a time, or whole under shuffled classes."""

from typing import Any

import numpy as np

from brainkin.biomarkers.panel import Panel
from brainkin.evaluation import metrics
from brainkin.evaluation.design import Design
from brainkin.evaluation.outcomes import Outcome
from brainkin.evaluation.uncertainty import permuted
from brainkin.layout import Layout
from brainkin.learning.features import Training
from brainkin.mri.divergences import Divergences
from brainkin.progress import tracked
from brainkin.settings import Settings
from brainkin.study.classifiers import Choice, Classifier, PairwiseClassifier
from brainkin.study.methods import Measurements, make_classifier


def load_measurements(layout: Layout, study: str, design: Design) -> Measurements:
    return Measurements(
        divergences=None if study == "biomarkers" else Divergences.load(layout.divergences).of(design.ids),
        panel=None if study == "mri" else Panel.load(layout.panel).of(design.ids),
        age_and_sex=_age_and_sex(design),
    )


def _age_and_sex(design: Design) -> np.ndarray:
    sex = design.sex[:, None]
    levels = np.setdiff1d(sex, [""])[1:]
    return np.column_stack([design.age, np.where(sex == "", np.nan, sex == levels)])


def load_experiment(
    settings: Settings, layout: Layout, study: str, method: str, subset: str
) -> tuple[Classifier, Design]:
    design = Design.load(layout.design(study))
    return make_classifier(settings, load_measurements(layout, study, design), study, method, subset), design


def training_of(design: Design, rows: np.ndarray) -> Training:
    return Training(design.classes[rows], design.people[rows], design.n_classes)


def run_fold(
    classifier: Classifier, design: Design, repeat: int, fold: int, *, inductive: bool = False
) -> dict[str, Any]:
    """With `inductive`, the test rows are also classified one at a time, as `brainkin predict` does it."""
    train, test = map(classifier.usable, design.split(repeat, fold))
    result: dict[str, Any] = {"repeat": repeat, "fold": fold, "rows": test.tolist()}
    if not len(test):
        return result | {"predicted": [], "shares": [], "neighbours": [], "details": {}}
    training = training_of(design, train)
    choice = classifier.choose(train, training)
    prediction = classifier.predict(choice, train, training, test)
    result |= {
        "predicted": prediction.classes.tolist(),
        "shares": prediction.shares.tolist(),
        "neighbours": [train[neighbours].tolist() for neighbours in prediction.neighbours],
        "details": choice | prediction.details,
    }
    if inductive and isinstance(classifier, PairwiseClassifier):
        alone = [classifier.predict(choice, train, training, row) for row in test[:, None]]
        result["inductive"] = {"predicted": [p.classes[0] for p in alone], "shares": [p.shares[0] for p in alone]}
    return result


def choose_on_everyone(classifier: Classifier, design: Design) -> Choice:
    rows = classifier.usable(np.arange(len(design.ids)))
    return classifier.choose(rows, training_of(design, rows))


def cross_validate(classifier: Classifier, design: Design) -> Outcome:
    return Outcome(design, [run_fold(classifier, design, *fold) for fold in design.all_folds()])


def null_scores(classifier: Classifier, design: Design, seed: int, numbers: range) -> list[float]:
    """Balanced accuracy under each numbered permutation, with all selection and tuning repeated."""
    designs = (
        permuted(design, seed, number) for number in tracked("Permutations in this batch", numbers, len(numbers))
    )
    return [float(metrics.balanced_accuracy(cross_validate(classifier, shuffled).confusion)) for shuffled in designs]
