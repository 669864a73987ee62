"""All that folds, summaries, models and reports know of what a study predicts."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

from brainkin.cohort.people import Cohort
from brainkin.config.settings import Settings
from brainkin.errors import Problems
from brainkin.evaluation.design import Design, p_value
from brainkin.evaluation.out_of_fold import ALL, OutOfFold
from brainkin.features.measurements import Panel
from brainkin.learning.data import Prediction
from brainkin.learning.explanation import Explanation
from brainkin.methods.classifier import Classifier
from brainkin.methods.fold import Fold


@dataclass(frozen=True)
class Trials:
    """All the held-out predictions of one study."""

    found: dict[tuple[str, str], OutOfFold]  # by method and subset, with the headline method first
    classifiers: dict[str, Classifier]  # by method
    training: Design  # of the people who trained them
    null_scores: dict[str, list[float]]  # by method, where permutations were run
    baseline: str | None = None  # the method that uses no measurement


@dataclass(frozen=True, kw_only=True)
class FittedStudy:
    """One study's part of a saved model."""

    outcome: Any
    method: str
    choice: Any  # the classifier's `choice_type`, as JSON holds it
    cross_validated: Any  # the outcome's `performance`
    people: list[str]
    person_column: str | None = None

    @property
    def figures(self) -> dict[str, Any]:
        return self.cross_validated if isinstance(self.cross_validated, dict) else vars(self.cross_validated)

    @property
    def extras(self) -> Any:
        """What stands in for a fold's extras when the model predicts."""
        return None


@dataclass(frozen=True, kw_only=True)
class Outcome(ABC):
    """Its fields are what it has taken from the config and the cohort. They are stored with the plan and the model."""

    kind: str  # a subclass gives this a default, by which methods say that they serve it

    key: ClassVar[str | None]  # under the config's `outcome`, which asks for this kind
    exhibits: ClassVar[str]  # the module that holds its `SECTIONS` of the report
    score: ClassVar[str]  # the field of `performance` that permutations test. More is better.
    score_text: ClassVar[str]  # its format in a sentence
    summary_type: ClassVar[Any] = dict[str, Any]  # these three read back what JSON holds
    extras_type: ClassVar[Any] = Any
    fitted_type: ClassVar[type[FittedStudy]] = FittedStudy

    @classmethod
    @abstractmethod
    def read(cls, cohort: Cohort, settings: Settings, problems: Problems) -> Cohort:
        """The rows that have an outcome, with their `targets`, and the `classes` by which folds are stratified."""

    @classmethod
    def of(cls, cohort: Cohort, settings: Settings, problems: Problems) -> Self:
        """For a cohort that has been read."""
        return cls()  # type: ignore[call-arg]

    def for_validation(self, settings: Settings) -> Self:
        """With whatever another cohort's config may change."""
        return self

    def read_another(self, cohort: Cohort, settings: Settings, problems: Problems) -> Cohort:
        """A cohort on which a model is validated."""
        return self.read(cohort, settings, problems)

    @abstractmethod
    def performance(self, found: OutOfFold) -> Any:
        """A record of figures of merit. Its `n` counts people."""

    def summarise(self, trials: Trials) -> dict[str, Any]:
        """One study's part of summary.json, by method."""
        summary = {
            method: vars(self.performance(own)) for (method, subset), own in trials.found.items() if subset == ALL
        }
        for method, null in trials.null_scores.items():
            summary[method] |= {"p_value": p_value(summary[method][self.score], null)} if null else {}
        return summary

    def extras(
        self, classifier: Classifier, choice: Any, fold: Fold, found: Prediction, truth: Any, baseline: Panel | None
    ) -> Any:
        """What the headline method's folds work out besides their predictions. `truth` is that of the test rows, in
        the first repeat. It may score what is already fitted, and nothing more."""
        return None

    def fitted(self, study: FittedStudy, found: OutOfFold, summary: Any) -> FittedStudy:
        """With whatever else a model keeps of its headline method's held-out predictions."""
        return replace(study, cross_validated=vars(self.performance(found)))

    def truths(self, rows: Design | Cohort) -> list[str]:
        """Each row's outcome, as a table shows it."""
        return [" ".join(f"{number:g}" for number in own) for own in rows.targets]

    @abstractmethod
    def columns(self, values: list[float]) -> dict[str, float]:
        """One prediction's values by name. With no values, each is NaN."""

    def result(self, values: list[float], likeliest: str) -> dict[str, Any]:
        """The first cells of one prediction, in a table."""
        return dict(self.columns(values))

    def details(self, values: list[float], why: Explanation, extras: Any) -> dict[str, Any]:
        """Its last cells."""
        return {}
