"""Cross-validate one method: a fold at a time, or whole under shuffled classes."""

import numpy as np

from brainkin.evaluation.design import BY_SITE, EVERYONE, Design
from brainkin.evaluation.headline import Question, extras
from brainkin.evaluation.out_of_fold import FoldResult, OutOfFold, Votes
from brainkin.evaluation.permutations import permuted
from brainkin.methods.classifier import Experiment
from brainkin.methods.fold import Fold
from brainkin.progress import tracked


def run_fold(
    experiment: Experiment, design: Design, repeat: int, number: int, question: Question | None = None
) -> FoldResult:
    """The headline method has a `question`. Its test rows are also classified one at a time, as `predict` does it."""
    train, test = design.split(repeat, number)
    fold = experiment.fold(train, design.training(train), test)
    if repeat == EVERYONE:
        return FoldResult(repeat, number, [], Votes(), experiment.choose(fold))
    question = None if repeat == BY_SITE else question
    is_too_thin = repeat == BY_SITE and np.bincount(fold.training.classes, minlength=design.n_classes).min() < 2
    if is_too_thin or not len(fold.test):
        return FoldResult(repeat, number, [], Votes())
    choice, alone = experiment.choose(fold), None
    if question and experiment.classifier.is_transductive:
        alone = Votes.of(experiment.predict_each_alone(choice, fold))
    together = experiment.predict_apart(choice, fold, design.people[fold.test])
    truth = None if repeat else design.classes[fold.test]
    more = extras(experiment.classifier, choice, fold, together.shares, question, truth) if question else None
    return FoldResult(repeat, number, fold.test.tolist(), Votes.of(together), choice, alone, more)


def everyone(experiment: Experiment, design: Design) -> Fold:
    """All rows as training rows."""
    rows = np.arange(len(design.ids))
    return experiment.fold(rows, design.training(rows))


def cross_validate(experiment: Experiment, design: Design) -> OutOfFold:
    return OutOfFold(design, [run_fold(experiment, design, *fold) for fold in design.all_folds()])


def null_scores(experiment: Experiment, design: Design, seed: int, numbers: range) -> list[float]:
    """Balanced accuracy under each numbered permutation, with all selection and tuning repeated."""
    counted = tracked("Permutations in this batch", numbers, len(numbers))
    return [cross_validate(experiment, permuted(design, seed, number)).balanced_accuracy for number in counted]
