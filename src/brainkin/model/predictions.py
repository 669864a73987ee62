"""The table that `predict` writes, and what it says of it."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from brainkin.learning.explanation import Explanation
from brainkin.model.new_values import TOO_LITTLE, Assessment
from brainkin.model.seen import SEEN, UNLESS_DIFFERENT
from brainkin.model.stored import Model
from brainkin.progress import log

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
    outcome, designs = model.outcome, {study: model.design(study) for study in model.studies}
    known = {study: (own.ids.tolist(), outcome.truths(own)) for study, own in designs.items()}

    def cells(row: Predicted) -> dict[str, Any]:
        found, fitted = row.assessment, model.studies[row.study]
        return {
            "participant_id": row.id,
            "study": row.study,
            **outcome.result(row.shares, row.predicted),
            **row.why.cells(*known[row.study]),
            "far_from_everyone": {True: "yes", False: "no", None: ""}[row.is_far],
            f"cross_validated_{outcome.score}": fitted.figures[outcome.score],
            "reason": "; ".join(found.reasons),
            "imputed": ";".join(found.imputed) if row.predicted else "",
            "unusual": ";".join(found.unusual),
            **outcome.details(row.shares, row.why, fitted.extras),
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
