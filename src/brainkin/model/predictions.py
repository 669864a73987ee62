"""A new person's result: whether their values allow one, and the table that `predict` writes."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from brainkin.common.progress import log
from brainkin.features import strays
from brainkin.features.measurements import Panel
from brainkin.learning.explanation import Explanation
from brainkin.model.seen import SEEN, UNLESS_DIFFERENT
from brainkin.model.stored import Model
from brainkin.tables.cells import matching

MOST_NAMED = 5
# A person needs half of the features, or as many as nine in ten training people had, if that is fewer.
LEAST_SHARE, TRAINING_QUANTILE = 0.5, 0.1
# Unusual is beyond every training value, by this share of their range.
UNUSUAL_MARGIN = 0.1
TOO_LITTLE = "too little data"


@dataclass
class Predicted:
    id: str
    study: str
    assessment: Assessment
    predicted: str = ""
    values: list[float] = field(default_factory=list)
    why: Explanation = field(default_factory=Explanation)  # by rows of the model's design
    is_far: bool | None = None
    features: dict[str, np.ndarray] = field(
        default_factory=dict
    )  # by feature set, for those that are tables of numbers
    likeness: np.ndarray | None = None  # (class, place)
    moves: dict[str, float] = field(default_factory=dict)  # how much of the score is lost without each feature


def as_table(rows: list[Predicted], model: Model) -> tuple[list[str], list[list]]:
    outcome, designs = model.outcome, {study: model.design(study) for study in model.studies}
    known = {study: (own.ids.tolist(), outcome.truths(own)) for study, own in designs.items()}

    def cells(row: Predicted) -> dict[str, Any]:
        found, fitted = row.assessment, model.studies[row.study]
        return {
            "participant_id": row.id,
            "study": row.study,
            **outcome.result(row.values, row.predicted),
            **row.why.cells(*known[row.study]),
            "far_from_everyone": {True: "yes", False: "no", None: ""}[row.is_far],
            f"cross_validated_{outcome.score}": fitted.figures[outcome.score],
            "reason": "; ".join(found.reasons),
            "imputed": ";".join(found.imputed) if row.predicted else "",
            "unusual": ";".join(found.unusual),
            **outcome.details(row.values, row.why, fitted.extras),
            "unadjusted": "; ".join(found.unadjusted),
        }

    return list(cells(rows[0])), [list(cells(row).values()) for row in rows]


def say_what_was_found(rows: list[Predicted], model: Model) -> None:
    for study in sorted({row.study for row in rows if row.predicted}):
        figures = model.studies[study].figures
        message = "%s: in cross-validation of %d people, this procedure had %s."
        log.info(message, study, figures["n"], model.outcome.score_text.format(figures[model.outcome.score]))
    for note in _notes(rows):
        log.warning("Note: %s", note)


def _notes(rows: list[Predicted]) -> list[str]:
    """Each cause once, with the people who share it."""
    people: dict[str, dict[str, None]] = {}
    for row in rows:
        found = row.assessment
        causes = [
            f"no class, since {name} is impossible beside the training values. Check its unit"
            for name in found.impossible
        ]
        causes += ["no class, for too little data" for reason in found.reasons if reason.startswith(TOO_LITTLE)]
        causes += [
            f"no class, since they were {SEEN}. {UNLESS_DIFFERENT[:-1]}"
            for reason in found.reasons
            if reason.startswith(SEEN)
        ]
        if found.reasons and not causes:
            causes = ["no class; the reason column says why"]
        if row.predicted:
            causes += [f"{cause}, so nothing was adjusted for it" for cause in found.unadjusted]
            causes += [f"{name} is outside the training range" for name in found.unusual]
            causes += [f"{name} is missing, and took the training median" for name in found.imputed]
            causes += ["far from everyone in training. Check the data and its units"] * bool(
                row.is_far and not found.unusual
            )
        for cause in causes:
            people.setdefault(cause, {})[row.id] = None
    total = len({row.id for row in rows})
    commonest = Counter({cause: len(ids) for cause, ids in people.items()}).most_common(2 * MOST_NAMED)
    return [
        f"{', '.join(people[cause]) if count <= MOST_NAMED else f'{count:,} of {total:,} people'}: {cause}."
        for cause, count in commonest
    ]


@dataclass
class Assessment:
    reasons: list[str] = field(default_factory=list)  # why no class can be given
    imputed: list[str] = field(default_factory=list)
    unusual: list[str] = field(default_factory=list)
    impossible: list[str] = field(default_factory=list)
    unadjusted: list[str] = field(default_factory=list)  # why, for each covariate that training cannot allow for

    def add_unread(self, faults: dict[str, str], *, is_covariate: bool) -> None:
        """`faults` are by feature. An unknown category costs the class, but a new site only the adjustment."""
        self.imputed = [name for name in self.imputed if name not in faults]
        if is_covariate:
            self.unadjusted += faults.values()
        elif faults:
            self.reasons = list(faults.values())

    def __add__(self, other: Assessment) -> Assessment:
        return Assessment(*(own + vars(other)[name] for name, own in vars(self).items()))


def assess(new: Panel, known: Panel, confirmed: list[str], *, may_lack_all: bool = False) -> list[Assessment]:
    """One for each of the new rows. The values of the `confirmed` features are true, however odd."""
    found = [Assessment(imputed=[known.names[at] for at in np.flatnonzero(row)]) for row in new.missing]
    suspects: list[list[tuple[str, float, tuple[float, float]]]] = [[] for _ in found]
    columns = zip(
        known.features.feature_of_column, known.levels, known.features.values.T, new.features.values.T, strict=True
    )
    for feature, level, usual, values in columns:
        name, usual = known.names[feature], np.unique(usual[np.isfinite(usual)])
        if level or len(usual) < 2:
            continue
        is_confirmed = any(matching(pattern, [name]) for pattern in confirmed)
        margin = UNUSUAL_MARGIN * (usual[-1] - usual[0])
        for row in np.flatnonzero((values < usual[0]) | (values > usual[-1])):
            if is_stray := not is_confirmed and strays.is_impossible(values[row], usual):
                suspects[row].append((name, values[row], (usual[0], usual[-1])))
            if is_stray or not usual[0] - margin <= values[row] <= usual[-1] + margin:
                found[row].unusual.append(name)
    for assessment, own in zip(found, suspects, strict=True):
        for name, value, (low, high) in own:
            if not strays.could_be_true(np.array([value]), (low, high), len(own), len(known.names)):
                assessment.impossible.append(name)
                assessment.reasons.append(
                    f"{name} is {value:g}, where training values run from {low:g} to {high:g}: "
                    "it may be in another unit, or a code for a missing value"
                )
    n = len(known.names)
    least = max(min(LEAST_SHARE * n, np.quantile(n - known.missing.sum(axis=1), TRAINING_QUANTILE)), 1)
    for assessment in found:
        if (count := n - len(assessment.imputed)) < least and not may_lack_all:
            assessment.reasons.append(
                f"{TOO_LITTLE}: {count} of {n} features, where at least {np.ceil(least):.0f} are needed"
            )
    return found
