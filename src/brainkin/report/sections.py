"""What a report says that depends on the kind of outcome."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from importlib import import_module
from pathlib import Path
from typing import Any

from brainkin.evaluation.design import Design
from brainkin.outcomes.outcome import Outcome
from brainkin.report import cohort_tables
from brainkin.report.evidence import Evidence
from brainkin.report.exhibit import Exhibit
from brainkin.report.sheets import Sheet
from brainkin.studies.plan import Plan
from brainkin.studies.study import Study

type Sentence = Callable[[Evidence], str]
type Sentences = Callable[[Evidence], list[str]]
OF_EVERY_STUDY = [cohort_tables.demographics, cohort_tables.missing]


@dataclass(frozen=True, kw_only=True)
class Sections:
    aim: Sentence  # such as "tell CN and AD apart"
    title: Sentence  # unless the config gives one
    outcome: Sentence  # which column is predicted
    headline: Sentence
    exhibits: list[Exhibit]  # that need no more than `Evidence`, so that a validation has them too
    study_exhibits: Callable[[Study], list[Exhibit]] = lambda _: []
    validation_exhibits: list[Exhibit] = field(default_factory=list)
    confounds: Sentences = lambda _: []  # what a reader must know before believing the headline
    conclusions: Sentences = lambda _: []
    cautions: Sentences = lambda _: []
    evaluation: Sentences = lambda _: []  # in the methods text
    terms: Mapping[str, str] = field(default_factory=dict)
    # Each row's result, with a caption. The design is that of the training people.
    people: Callable[[Evidence, Design], tuple[Sheet, str]] | None = None
    # For `predict --pages`: given the predictions, the model and an empty folder.
    write_pages: Callable[[list[Any], Any, Path], None] | None = None


def sections_of(outcome: Outcome) -> Sections:
    return import_module(outcome.exhibits).SECTIONS


def exhibits(plan: Plan) -> list[Exhibit]:
    """Of every study, in the report's order."""
    return [
        exhibit
        for study in plan.studies.values()
        for own in [sections_of(study.outcome)]
        for exhibit in those_for(study, [*OF_EVERY_STUDY, *own.exhibits, *own.study_exhibits(study)])
    ]


def those_for(study: Study, listed: list[Exhibit]) -> list[Exhibit]:
    return [replace(exhibit, study=study.name) for exhibit in listed if exhibit.when(study)]
