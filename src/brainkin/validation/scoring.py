"""A saved model's figures on another cohort."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from brainkin.config.settings import Settings
from brainkin.errors import InputError
from brainkin.evaluation.design import Design
from brainkin.evaluation.out_of_fold import ALL, FoldResult, OutOfFold, Votes
from brainkin.learning.data import BY_NEIGHBOUR, positions
from brainkin.model.classifying import classify
from brainkin.model.new_people import NewPeople
from brainkin.model.predictions import Predicted
from brainkin.model.stored import Model
from brainkin.outcomes.outcome import Trials
from brainkin.studies.enrolment import STUDIES
from brainkin.studies.inputs import Exclusion
from brainkin.studies.study import Study
from brainkin.validation.cohort import read_other_cohort


@dataclass(frozen=True)
class ValidatedStudy:
    study: Study
    found: OutOfFold
    summary: dict[str, Any]
    rows: list[Predicted]  # those of the design


@dataclass(frozen=True)
class Validation:
    model: Model
    settings: Settings  # the cohort's
    people: NewPeople
    rows: list[Predicted]
    studies: dict[str, ValidatedStudy]
    excluded: list[Exclusion]

    @property
    def is_simulated(self) -> bool:
        return self.model.is_simulated or self.people.cohort.is_simulated


def validate(
    model: Model, cohort: Path, cores: int = 1, segment_command: str | None = None, *, are_different: bool = False
) -> Validation:
    people, settings = read_other_cohort(model, cohort, segment_command, are_different=are_different)
    rows, studies, excluded = classify(model, people, cores), {}, []
    for name in model.studies:
        own = {row.id: row for row in rows if row.study == name}
        if found := _validated(model, name, people, settings, [row for row in own.values() if row.predicted]):
            studies[name] = found
            reasons = {row: _why_left_out(own.get(row), people.seen.get(row)) for row in people.ids}
            excluded += [
                Exclusion(row, name, reason) for row, reason in [*people.cohort.excluded, *reasons.items()] if reason
            ]
    if not studies:
        causes = list(dict.fromkeys(reason for row in rows for reason in row.assessment.reasons))[:3]
        raise InputError(" ".join(["Validation needs people of at least two classes who can be classified.", *causes]))
    return Validation(model, settings, people, rows, studies, sorted(excluded))


def _why_left_out(row: Predicted | None, seen: str | None) -> str:
    """What follows the semicolon can name a person or a file, and stays out of the shareable report."""
    if not row:
        return "no data of this kind"
    return "" if row.predicted else seen or "; ".join(["could not be classified", *row.assessment.reasons])


def _validated(
    model: Model, name: str, people: NewPeople, settings: Settings, rows: list[Predicted]
) -> ValidatedStudy | None:
    cohort, fitted, training = people.cohort, model.studies[name], model.design(name)
    at = positions(np.array([row.id for row in rows]), cohort.ids)
    if len(set(cohort.classes[at])) < 2:
        return None
    design = Design(
        ids=cohort.ids[at],
        people=np.unique(cohort.people[at], return_inverse=True)[1],
        classes=cohort.classes[at],
        class_names=training.class_names,
        age=cohort.age[at],
        sex=cohort.sex[at],
        folds=np.zeros((1, len(at)), int),
        is_simulated=model.is_simulated or cohort.is_simulated,
        site=cohort.site[at],
        targets=cohort.targets[at],
    )
    predicted, shares = [cohort.class_names.index(row.predicted) for row in rows], [row.values for row in rows]
    neighbours, weights, contributions = ([getattr(row.why, name) for row in rows] for name in BY_NEIGHBOUR)
    votes = Votes(predicted, shares, neighbours, 0, weights, contributions)
    found = OutOfFold(design, [FoldResult(0, 0, list(range(len(at))), votes, extras=fitted.extras)], is_external=True)
    study = Study(
        name=name,
        title=STUDIES[name][0],
        section=STUDIES[name][1],
        methods=[fitted.method],
        features=[],
        rows=len(at),
        class_names=cohort.class_names,
        role_columns=cohort.role_columns,
        outcome=fitted.outcome.for_validation(settings),
    )
    trials = Trials({(fitted.method, ALL): found}, {fitted.method: model.fitted(name)[0]}, training, {})
    return ValidatedStudy(study, found, study.outcome.summarise(trials), rows)
