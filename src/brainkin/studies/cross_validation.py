"""Cross-validate one method on one subset: a fold at a time, or whole under shuffled outcomes."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from brainkin.common.progress import tracked
from brainkin.evaluation.design import BY_SITE, EVERYONE, Design, permuted
from brainkin.evaluation.out_of_fold import FoldResult, OutOfFold, Votes
from brainkin.features.measurements import Measurements, Panel
from brainkin.features.registry import feature_sets
from brainkin.methods.classifier import Classifier, Experiment
from brainkin.methods.fold import Fold
from brainkin.outcomes.outcome import Outcome


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """All that a job needs besides the design and the measurements, whose `files` go by feature set."""

    outcome: Outcome
    classifier: Classifier
    needs: tuple[str, ...]  # feature sets
    narrowed: list[str]  # those of them that a subset narrows
    chosen: list[str] | None  # the subset's features, unless it is all of them
    search: bool  # among those
    is_adjusted: bool
    is_headline: bool
    baseline: str | None  # the feature set that the headline is combined with

    def experiment(self, files: Mapping[str, Any], ids: np.ndarray) -> Experiment:
        loaded = {name: feature_sets()[name].form.load(files[name]).of(ids) for name in self.needs}
        covariates = Panel.load(files["covariates"]).of(ids) if self.is_adjusted else None
        return Experiment(self.classifier, [self._narrowed(*own) for own in loaded.items()], self.search, covariates)

    def extras(self, files: Mapping[str, Any], ids: np.ndarray) -> Callable[..., Any] | None:
        if not self.is_headline:
            return None
        baseline = Panel.load(files[self.baseline]).of(ids) if self.baseline else None
        return partial(self.outcome.extras, baseline=baseline)

    def _narrowed(self, name: str, values: Measurements) -> Measurements:
        if self.chosen is None or name not in self.narrowed:
            return values
        is_chosen = feature_sets()[name].is_chosen
        return values.only([at for at, own in enumerate(values.names) if is_chosen(own, self.chosen)])


def run_fold(
    experiment: Experiment, design: Design, repeat: int, number: int, extras: Callable[..., Any] | None = None
) -> FoldResult:
    """The headline method has `extras`. Its test rows are also predicted one at a time, as `predict` does it."""
    train, test = design.split(repeat, number)
    fold, alone, more = experiment.fold(train, design.training(train), test), None, None
    if repeat == EVERYONE:
        return FoldResult(repeat, number, [], Votes(), experiment.choose(fold))
    is_too_thin = repeat == BY_SITE and np.bincount(fold.training.classes, minlength=design.n_classes).min() < 2
    if is_too_thin or not len(fold.test):
        return FoldResult(repeat, number, [], Votes())
    choice = experiment.choose(fold)
    together = experiment.predict_apart(choice, fold, design.people[fold.test])
    if extras:
        alone = Votes.of(experiment.predict_each_alone(choice, fold)) if experiment.classifier.is_transductive else None
        more = extras(experiment.classifier, choice, fold, together, None if repeat else design.training(fold.test))
    return FoldResult(repeat, number, fold.test.tolist(), Votes.of(together), choice, alone, more)


def everyone(experiment: Experiment, design: Design) -> Fold:
    """All rows as training rows."""
    rows = np.arange(len(design.ids))
    return experiment.fold(rows, design.training(rows))


def cross_validate(experiment: Experiment, design: Design) -> OutOfFold:
    return OutOfFold(design, [run_fold(experiment, design, *fold) for fold in design.all_folds()])


def null_scores(experiment: Experiment, design: Design, outcome: Outcome, seed: int, numbers: range) -> list[float]:
    """The outcome's score under each numbered permutation, with all selection and tuning repeated."""
    designs = (
        permuted(design, seed, number) for number in tracked("Permutations in this batch", numbers, len(numbers))
    )
    return [getattr(outcome.performance(cross_validate(experiment, own)), outcome.score) for own in designs]
