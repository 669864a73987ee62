"""The outcome of a study that tells classes apart. A prediction's values are the classes' shares."""

import math
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from brainkin.cohort.classes import control_classes, usual_name, with_classes
from brainkin.cohort.people import Cohort
from brainkin.common.wording import listed
from brainkin.config.settings import Settings
from brainkin.errors import Problems
from brainkin.evaluation.design import Design
from brainkin.evaluation.out_of_fold import OutOfFold
from brainkin.features.measurements import Panel
from brainkin.learning.data import Prediction
from brainkin.learning.explanation import Explanation
from brainkin.methods.classifier import Classifier
from brainkin.methods.fold import Fold
from brainkin.outcomes.classes import headline, summary
from brainkin.outcomes.classes.clinical import Band, ClinicalFigures, Question, bands_of
from brainkin.outcomes.classes.estimates import Performance, performance
from brainkin.outcomes.classes.uncertainty import Intervals, intervals
from brainkin.outcomes.outcome import FittedStudy, Outcome, Trials
from brainkin.tables.cells import canonical, quoted


@dataclass(frozen=True, kw_only=True)
class FittedClasses(FittedStudy):
    cross_validated: Performance
    # Models from before format 4 may lack these.
    threshold: float | None = None  # on the positive classes' share
    intervals: Intervals | None = None
    clinical: ClinicalFigures | None = None
    bands: list[Band] = field(default_factory=list)

    @property
    def extras(self) -> headline.Extras | None:
        return None if self.threshold is None else headline.Extras(self.threshold)


@dataclass(frozen=True, kw_only=True)
class Classes(Outcome):
    kind: str = "classes"
    names: list[str]
    positive: list[int]  # those that count as a yes in the clinical figures
    aim: tuple[str, float]  # of the threshold: a sensitivity or a specificity
    prevalence: float | None = None  # for the predictive values; by default the cohort's

    key = None
    exhibits = "brainkin.report.classes.sections"
    score, score_text = "balanced_accuracy", "a balanced accuracy of {:.1%}"
    summary_type, extras_type, fitted_type = summary.MethodSummary, headline.Extras, FittedClasses

    @classmethod
    def read(cls, cohort: Cohort, settings: Settings, problems: Problems) -> Cohort:
        return with_classes(cohort, settings, problems)

    @classmethod
    def of(cls, cohort: Cohort, settings: Settings, problems: Problems) -> Self:
        clinical, positive = settings.clinical, _positive(settings, cohort.class_names, problems)
        return cls(names=cohort.class_names, positive=positive, aim=clinical.aim, prevalence=clinical.prevalence)

    def for_validation(self, settings: Settings) -> Self:
        return replace(self, prevalence=settings.clinical.prevalence or self.prevalence)

    def read_another(self, cohort: Cohort, settings: Settings, problems: Problems) -> Cohort:
        given = settings.classes or {name: [] for name in self.names}
        cohort = self.read(cohort, settings.model_copy(update={"classes": given}), problems)
        numbers = {usual_name(name): number for number, name in enumerate(self.names) if usual_name(name)}
        numbers |= {canonical(name): number for number, name in enumerate(self.names)}
        found = [numbers.get(canonical(name), numbers.get(usual_name(name), -1)) for name in cohort.class_names]
        for name in (name for name, number in zip(cohort.class_names, found, strict=True) if number < 0):
            problems.add(f"The model has no class {name}. Give `classes` the model's names: {', '.join(self.names)}.")
        return replace(cohort, class_names=self.names, classes=np.array(found)[cohort.classes]) if found else cohort

    def performance(self, found: OutOfFold) -> Performance:
        return performance(found)

    def summarise(self, trials: Trials) -> dict[str, Any]:
        sizes = np.bincount(trials.training.classes, minlength=len(self.names))
        priors = {True: (sizes / sizes.sum()).tolist(), False: [1.0] * len(sizes)}
        questions = {
            method: Question(self.positive, priors[classifier.is_balanced], self.aim, self.prevalence)
            for method, classifier in trials.classifiers.items()
        }
        return summary.summarise(trials.found, questions, trials.null_scores, trials.baseline)

    def extras(
        self, classifier: Classifier, choice: Any, fold: Fold, found: Prediction, truth: Any, baseline: Panel | None
    ) -> headline.Extras:
        inner = classifier.training_shares(choice, fold)
        is_positive = np.isin(fold.training.classes, self.positive)
        return headline.Extras(
            headline.threshold(inner[:, self.positive].sum(axis=1), is_positive, *self.aim),
            headline.with_baseline(inner, found.values, fold, baseline).tolist() if baseline else None,
            headline.losses(classifier, choice, fold, found.values, truth.classes) if truth else None,
        )

    def fitted(self, study: FittedStudy, found: OutOfFold, summary: Any) -> FittedClasses:
        point = summary.clinical.at_threshold if summary.clinical else None
        return FittedClasses(
            **vars(study) | {"cross_validated": summary.inductive},
            threshold=point.threshold if point else None,
            intervals=intervals(found),
            clinical=summary.clinical,
            bands=bands_of(found),
        )

    def truths(self, rows: Design | Cohort) -> list[str]:
        return [self.names[number] for number in rows.classes.tolist()]

    def columns(self, values: list[float]) -> dict[str, float]:
        shares = values or [math.nan] * len(self.names)
        return {f"share_{name}": share for name, share in zip(self.names, shares, strict=True)}

    def result(self, values: list[float], likeliest: str) -> dict[str, Any]:
        return {"predicted": likeliest, **self.columns(values)}

    def details(self, values: list[float], why: Explanation, extras: headline.Extras | None) -> dict[str, Any]:
        share, threshold, call = math.nan, math.nan, ""
        if values and extras:
            share, threshold = sum(values[number] for number in self.positive), extras.threshold
            call = "positive" if share >= threshold else "negative"
        parts = ";".join(f"{part:z.6f}" for part in why.contributions)
        explained = {"neighbour_contributions": parts, "remainder": why.remainder, "score": why.score}
        return explained | {"positive_share": share, "threshold": threshold, "call": call}


def _positive(settings: Settings, classes: list[str], problems: Problems) -> list[int]:
    """By default, all but the controls. Where no name says which those are, they are the first that `classes` lists."""
    names = list(map(canonical, classes))
    if given := set(map(canonical, settings.clinical.positive)):
        if names and not given < set(names):
            problems.add(f"Config: `clinical.positive` must name some, but not all, of {', '.join(classes)}.")
        return [number for number, name in enumerate(names) if name in given]
    controls = control_classes(classes) or [0] * bool(settings.classes)
    if not controls and len(names) > 1:
        others = (", ".join(quoted(other) for other in classes if other != own) for own in classes[:3])
        lines = [f"`clinical: {{positive: [{own}]}}`" for own in others]
        problems.add(
            f"Which of {listed(classes)} {'is' if len(names) == 2 else 'are'} the disease? The sensitivity "
            f"and the threshold depend on it. Add {listed(lines, 'or')}."
        )
    return [number for number in range(len(names)) if number not in controls]


OUTCOME = Classes
