"""The table that `predict` writes, and what it says of it."""

import math
from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from brainkin.learning.explanation import Explanation
from brainkin.model.new_values import TOO_LITTLE, Assessment
from brainkin.model.seen import SEEN, UNLESS_DIFFERENT
from brainkin.model.stored import Model
from brainkin.progress import log
from brainkin.results.predictions import CALL_COLUMNS, PART_COLUMNS, VOTER_COLUMNS, call_cells, part_cells, voter_cells

FIRST_COLUMNS = ("participant_id", "study", "predicted")
LAST_COLUMNS = (
    *VOTER_COLUMNS,
    "far_from_everyone",
    "cross_validated_balanced_accuracy",
    "reason",
    "imputed",
    "unusual",
    *PART_COLUMNS,
    *CALL_COLUMNS,
    "unadjusted",
)
MOST_NAMED = 5


@dataclass
class Predicted:
    id: str
    study: str
    assessment: Assessment
    predicted: str = ""
    shares: list[float] = field(default_factory=list)
    why: Explanation = field(default_factory=Explanation)  # by rows of the model's design
    is_far: bool | None = None
    values: dict[str, np.ndarray] = field(default_factory=dict)  # by feature set, for those that are tables of numbers
    likeness: np.ndarray | None = None  # (class, place)
    moves: dict[str, float] = field(default_factory=dict)  # how much of the score is lost without each feature


def as_table(rows: list[Predicted], model: Model) -> tuple[list[str], list[list]]:
    designs = {study: model.design(study) for study in model.studies}
    known = {study: (own.ids.tolist(), own.class_names[own.classes].tolist()) for study, own in designs.items()}

    def cells(row: Predicted) -> list:
        found, fitted, far = row.assessment, model.studies[row.study], {True: "yes", False: "no", None: ""}[row.is_far]
        return [
            *(row.id, row.study, row.predicted, *(row.shares or [math.nan] * designs[row.study].n_classes)),
            *voter_cells(row.why, *known[row.study]),
            *(far, fitted.cross_validated.balanced_accuracy, "; ".join(found.reasons)),
            *(";".join(found.imputed) if row.predicted else "", ";".join(found.unusual)),
            *part_cells(row.why),
            *call_cells(row.shares, fitted.positive, fitted.threshold),
            "; ".join(found.unadjusted),
        ]

    shares = (f"share_{name}" for name in next(iter(designs.values())).class_names)
    return [*FIRST_COLUMNS, *shares, *LAST_COLUMNS], list(map(cells, rows))


def say_what_was_found(rows: list[Predicted], model: Model) -> None:
    for study in sorted({row.study for row in rows if row.predicted}):
        found = model.studies[study].cross_validated
        message = "%s: in cross-validation of %d people, this procedure had a balanced accuracy of %.1f%%."
        log.info(message, study, found.n, 100 * found.balanced_accuracy)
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
