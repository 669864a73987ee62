"""The report's list of each row's result, with the training people who counted most."""

from dataclasses import dataclass

import numpy as np

from brainkin.evaluation.design import Design
from brainkin.learning.explanation import Explanation
from brainkin.report.evidence import Evidence
from brainkin.report.sheets import Sheet
from brainkin.results.predictions import call_cells
from brainkin.wording import said

HEADER = ["Id", "True class", "Predicted", "Share, %", "Call", "Right in repeats", "Score", "Who counted most"]


@dataclass(frozen=True)
class PersonList:
    sheet: Sheet
    caption: str


def person_list(found: Evidence, training: Design) -> PersonList:
    own, names, rows = found.out_of_fold(found.lead), found.class_names, []
    repeats, times_right = own.by_repeat(), np.bincount(own.rows, own.predicted == own.true)
    for fold in repeats[0].folds:
        for at, (row, predicted) in enumerate(zip(fold.rows, fold.votes.predicted, strict=True)):
            shares, why = fold.votes.shares[at], fold.votes.explanation(at)
            call = call_cells(shares, found.study.positive, fold.extras.threshold if fold.extras else None)[-1]
            right = f"{times_right[row]:.0f} of {len(repeats)}" if repeats[1:] else ""
            result = [names[own.design.classes[row]], names[predicted], round(100 * shares[predicted]), call, right]
            score = f"{100 * why.score:.1f}" if why.contributions else ""
            rows.append([str(own.design.ids[row]), *result, score, _named(why, predicted, training)])
    sheet = Sheet(HEADER, sorted(rows)).without_empty_columns()
    caption = said(
        "By the headline method." if found.is_external else "By the headline method, while held out.",
        repeats[1:]
        and f"The results shown are from the first of {len(repeats)} repeats; predictions.tsv has them all.",
        "Call" in sheet.header and "The predicted class is the likeliest, and the call is at the clinical threshold.",
        "Score" in sheet.header
        and "The score is the predicted class's share less the mean of the others, in points. The training people who "
        "counted most, of whatever class, add up to it with the rest.",
    )
    return PersonList(sheet, caption)


def _named(why: Explanation, predicted: int, training: Design) -> str:
    classes = training.class_names[training.classes[why.neighbours]]
    parts = [f", {100 * part:+z.1f}".replace("-", "−") for part in why.contributions] or [""] * len(classes)
    named = [
        f"{training.ids[row]} ({name}{part})" for row, name, part in zip(why.neighbours, classes, parts, strict=True)
    ]
    rest = f"; the rest {100 * why.remainder:+z.1f}.".replace("-", "−") if why.contributions else ""
    return said(", ".join(named) + rest, why.disagrees(predicted, training.classes) and "These alone would disagree.")
