"""Refuse rows that are not each a person of their own: totals, copies, and visits that nothing ties together."""

import re

import numpy as np

from brainkin.cohort import near_copies
from brainkin.cohort.people import Cohort
from brainkin.config.settings import Confirmed
from brainkin.features.measurements import Panel
from brainkin.tables import cells as text
from brainkin.wording import first_few, first_of

TOTAL_WORDS = re.compile(
    r"\b((sub|grand )?totals?|sum|mean|average|avg|median|sd|std|stdev|sem|min|max|count|overall)\b"
)
MATCH_CHANCE = 1e-3
PAIRS_NAMED = 3


def row_problems(cohort: Cohort, panel: Panel, confirmed: Confirmed) -> list[str]:
    if problems := _total_problems(cohort, panel.features.values, confirmed):
        return problems
    if confirmed.different_people == "all":
        return []
    values, ids = np.column_stack([panel.features.values, _unless_a_feature(cohort, panel)]), cohort.ids.tolist()
    if pairs := [(a, b) for a, b in near_copies.copies(values, cohort.people) if not confirmed.differ(ids[a], ids[b])]:
        groups = ", ".join(f"[{text.quoted(ids[a])}, {text.quoted(ids[b])}]" for a, b in pairs)
        settled = f"[{groups}]" if len(pairs) <= PAIRS_NAMED else "all"
        return [_refusal("Some rows are copies or near-copies of each other", cohort, pairs, settled)]
    if pairs := near_copies.hidden_visits(values, cohort.people, cohort.classes):
        return [_refusal("Many rows have a near-copy of the same class, as visits would", cohort, pairs, "all")]
    return []


def _unless_a_feature(cohort: Cohort, panel: Panel) -> np.ndarray:
    """Age and sex help to tell strangers apart."""
    described = {
        "age": cohort.age,
        "sex": np.where(cohort.sex == "", np.nan, cohort.sex == max(cohort.sex, default="")),
    }
    columns = [values for role, values in described.items() if cohort.role_columns.get(role) not in panel.names]
    return np.reshape(columns, (len(columns), len(cohort))).T


def _refusal(finding: str, cohort: Cohort, pairs: list[tuple[int, int]], settled: str) -> str:
    places = cohort.table.columns[0].places
    named = [f"{cohort.ids[a]} ({places[a]}) and {cohort.ids[b]} ({places[b]})" for a, b in pairs]
    shown = "; ".join(first_of(named, PAIRS_NAMED, "pairs"))
    return (
        f"{finding}, which would leak across folds: {shown}. If they are one person's, remove the "
        "copies, or name the person in a column and set `columns.person`. If they are different people, add "
        f"`confirmed: {{different_people: {settled}}}`."
    )


def _total_problems(cohort: Cohort, values: np.ndarray, confirmed: Confirmed) -> list[str]:
    """By its id, or because its values are the mean or the sum of everyone else's, or of its class's."""
    is_total = np.array([bool(TOTAL_WORDS.search(name.lower().replace("_", " "))) for name in cohort.ids.tolist()])
    # Where most ids are names, one such as Max is a person's.
    is_total &= np.mean([any(map(str.isdigit, name)) for name in cohort.ids.tolist()]) > 0.5
    is_total &= is_total.mean() < 0.5
    groups = [~is_total, *(~is_total & (cohort.classes == number) for number in range(len(cohort.class_names)))]
    for rows in map(np.flatnonzero, groups):
        is_total[rows] |= _summarises_the_rest(values[rows, : near_copies.MOST_COLUMNS])
    is_total &= ~np.isin(np.char.lower(cohort.ids), [name.lower() for name in confirmed.rows])
    places, names = cohort.table.columns[0].places[is_total], map(text.quoted, cohort.ids[is_total].tolist())
    problems = [
        f"{place}: {name} looks like a mean or a total of other rows. Delete it, or add "
        f"`exclude: {{{name}: a total}}`. If it is a person, add `confirmed: {{rows: [{name}]}}`."
        for place, name in zip(places, names, strict=True)
    ]
    return first_few(problems, cohort.table.name)


def _summarises_the_rest(values: np.ndarray) -> np.ndarray:
    """A row that is the others' mean is the mean of all. Rounding sets how close it must be."""
    values = values[:, (np.isfinite(values).sum(axis=0) > 4)]
    values = values[:, np.nanstd(values, axis=0) > 0] if len(values) else values
    if not values.shape[1]:
        return np.zeros(len(values), bool)
    steps = np.array([np.diff(np.unique(column[np.isfinite(column)])).min() for column in values.T])
    tolerance = np.minimum(steps, 10.0 ** np.floor(np.log10(steps) + 1e-6)) * 0.6
    is_mean = (np.abs(values - np.nanmean(values, axis=0)) <= tolerance).all(axis=1)
    is_sum = (np.abs(2 * values - np.nansum(values, axis=0)) <= tolerance).all(axis=1) & (
        np.nanmin(values, axis=0) > 0
    ).all()
    chances = np.clip(2 * tolerance / np.nanstd(values, axis=0), 1e-3, 1)
    return is_sum | (is_mean & (len(values) * chances.prod() < MATCH_CHANCE))
