"""A page for each new person: the result, how sure it is, and why."""

import io
from collections import Counter
from itertools import zip_longest
from pathlib import Path
from typing import Any

import numpy as np

from brainkin.common.paths import slug
from brainkin.common.progress import tracked
from brainkin.common.wording import listed, said
from brainkin.features.measurements import Panel
from brainkin.learning.discriminant import class_separation
from brainkin.model.predictions import Predicted
from brainkin.model.stored import Model
from brainkin.outcomes.classes.clinical import band_for
from brainkin.outcomes.classes.outcome import FittedClasses
from brainkin.report.drawing import COLOURS, panels
from brainkin.report.rendering import data_address, render
from brainkin.studies.enrolment import STUDIES

MOST_VALUES = 10
# With fewer people than this, a share of right predictions says too little to show.
FEWEST_IN_A_BAND = 5


def write_pages(rows: list[Predicted], model: Model, folder: Path) -> None:
    by_person: dict[str, list[Predicted]] = {}
    for row in rows:
        by_person.setdefault(row.id, []).append(row)
    names = model.design(next(iter(model.studies))).class_names.tolist()
    colours = {name: COLOURS[at % len(COLOURS)] for at, name in enumerate(names)}
    for name, own in tracked("Pages written", by_person.items(), len(by_person)):
        # The result that draws on the most data comes first, and is the one explained.
        own.sort(
            key=lambda row: (not row.predicted, row.study != "fused", -model.studies[row.study].cross_validated.auc)
        )
        content = {
            "results": [_result(row, model) for row in own],
            "values": next((found for row in own if (found := _values(row, model))), None),
            "neighbours": _neighbours(own[0], model),
            "map": next((_map(row, model) for row in own if row.likeness is not None), None),
            "absent": [STUDIES[study][0] for study in model.studies if study not in {row.study for row in own}],
        }
        render(
            folder / f"{slug(name)}.html",
            "person.html",
            id=name,
            colours=colours,
            title=model.settings.title,
            is_simulated=model.is_simulated,
            **content,
        )


def _result(row: Predicted, model: Model) -> dict[str, Any]:
    fitted = model.studies[row.study]
    assert isinstance(fitted, FittedClasses)
    names = fitted.cross_validated.classes
    return {
        "title": STUDIES[row.study][0],
        "row": row,
        "shares": list(zip(names, row.values, strict=False)),
        "is_balanced": model.fitted(row.study)[0].is_balanced,
        "sentences": [own for own in (_how_often_right(row, fitted), _call(row, fitted)) if own]
        if row.predicted
        else [],
    }


def _how_often_right(row: Predicted, fitted: FittedClasses) -> str:
    number, those = fitted.cross_validated.classes.index(row.predicted), f"predictions of {row.predicted}"
    calls, band = np.array(fitted.cross_validated.confusion)[:, number], band_for(fitted.bands, number, max(row.values))
    if not fitted.bands and calls.any():
        return f"In the study, {calls[number] / calls.sum():.0%} of all {those}, weak and strong, were right."
    if not band or band.people < FEWEST_IN_A_BAND:
        return f"The study made too few {those} of like strength to say how often they are right."
    low, high = band.right.interval
    shares = " to ".join(dict.fromkeys(f"{share:.0%}" for share in (band.least_share, band.most_share)))
    return (
        f"In the study, {those} with a share of {shares} were right {band.right.value:.0%} of the time "
        f"(95% interval {low:.0%} to {high:.0%}, from {band.people:,} people)."
    )


def _call(row: Predicted, fitted: FittedClasses) -> str:
    cells = fitted.outcome.details(row.values, row.why, fitted.extras)
    share, threshold, call = cells["positive_share"], cells["threshold"], cells["call"]
    if not call:
        return ""
    names = listed([fitted.outcome.names[number] for number in fitted.outcome.positive], "or")
    point = fitted.clinical.at_threshold if fitted.clinical else None
    return said(
        f"As a test for {names}, the call is {call}: the share is {share:.3f}, and the threshold {threshold:.3f}.",
        point
        and f"With the threshold set in this way in each fold, the study's sensitivity was "
        f"{point.sensitivity.value:.0%}, and its specificity {point.specificity.value:.0%}.",
    )


def _neighbours(row: Predicted, model: Model) -> dict[str, Any]:
    design, why = model.design(row.study), row.why
    classes = design.class_names[design.classes[why.neighbours]].tolist()
    return {
        "why": why,
        "predicted": row.predicted,
        "shown": list(zip_longest(design.ids[why.neighbours], classes, why.contributions)),
        "tally": listed([f"{count} {name}" for name, count in Counter(classes).most_common()] or [""]),
        "disagree": bool(classes) and why.disagrees(design.class_names.tolist().index(row.predicted), design.classes),
    }


def _values(row: Predicted, model: Model) -> dict[str, Any] | None:
    """The features that moved the score most, and then those that best part the classes.

    Each has every class's spread, as percentages of one axis.
    """
    if not (name := next((name for name in model.method(row.study).needs if name in row.features), None)):
        return None
    design, known = model.design(row.study), model.panels.get(name) or model.measurements(name)
    assert isinstance(known, Panel)
    panel, found = known.of(design.ids), []
    values, names = panel.features.values, panel.column_names
    moves = np.array([row.moves.get(panel.names[at], np.nan) for at in panel.features.feature_of_column])
    separations = class_separation(values, design.training(np.arange(len(values))))
    for column in np.lexsort((-separations, -np.abs(np.nan_to_num(moves))))[:MOST_VALUES]:
        shown = {"name": names[column], "move": None if np.isnan(moves[column]) else moves[column]}
        own, is_known, level = row.features[name][column], np.isfinite(values[:, column]), panel.levels[column]
        groups = {
            key: values[is_known & (design.classes == at), column] for at, key in enumerate(design.class_names.tolist())
        }
        found.append(
            shown | (_category if level else _number)(own, {key: group for key, group in groups.items() if len(group)})
        )
    others = sorted((pair for pair in row.moves.items() if pair[0] not in panel.names), key=lambda pair: -abs(pair[1]))
    unvalued = [{"name": key, "move": move, "own": "", "text": ""} for key, move in others[:MOST_VALUES]]
    return {"row": row, "title": STUDIES[row.study][0], "shown": unvalued + found}


def _category(own: float, groups: dict[str, np.ndarray]) -> dict[str, Any]:
    shares = ", ".join(f"{name} {group.mean():.0%}" for name, group in groups.items())
    return {"own": "missing" if np.isnan(own) else "yes" if own else "no", "text": shares}


def _number(own: float, groups: dict[str, np.ndarray]) -> dict[str, Any]:
    spreads = {name: np.quantile(group, [0.05, 0.25, 0.5, 0.75, 0.95]) for name, group in groups.items()}
    low, high = (end(np.append(list(spreads.values()), own)) for end in (np.nanmin, np.nanmax))
    place = np.polynomial.Polynomial([2 - 96 * low / (high - low or 1), 96 / (high - low or 1)])
    return {
        "own": "missing" if np.isnan(own) else f"{own:.5g}",
        "at": None if np.isnan(own) else place(own),
        "spreads": {name: place(spread).round(1).tolist() for name, spread in spreads.items()},
        "text": ", ".join(f"{name} {spread[2]:.4g}" for name, spread in spreads.items()),
    }


def _map(row: Predicted, model: Model) -> dict[str, str]:
    from brainkin.report.brain_drawing import draw_likeness  # Planning a run does without matplotlib.

    assert row.likeness is not None
    picture, (figure, (axes,)) = io.BytesIO(), panels(1, 1, 2.6)
    draw_likeness(axes, row.likeness, int(np.argmax(row.values)), model.space)
    figure.savefig(picture, format="png", dpi=100, bbox_inches="tight", pad_inches=0)
    return {"picture": data_address("image/png", picture.getvalue()), "class": row.predicted}
