"""What would flatter a table study: rows that are not each a person of their own, and features that tell the class."""

import re

import numpy as np

from brainkin.cohort import near_copies
from brainkin.cohort.people import Cohort
from brainkin.common.wording import first_few, first_of
from brainkin.config.settings import Confirmed
from brainkin.features.measurements import Panel
from brainkin.learning.metrics import auc
from brainkin.tables import cells as text

TOTAL_WORDS = re.compile(
    r"\b((sub|grand )?totals?|sum|mean|average|avg|median|sd|std|stdev|sem|min|max|count|overall)\b"
)
MATCH_CHANCE = 1e-3
PAIRS_NAMED = 3
# A code has few values. A measurement that parts the classes cleanly has many, and is flagged rather than refused.
CODES_PER_CLASS = 3
SUSPICIOUS_AUC = 0.99
SUSPICIOUS_PURITY = 0.95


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


def find_leaks(panel: Panel, cohort: Cohort) -> tuple[list[str], list[str]]:
    """The features to refuse, and those to flag, each as a message."""
    refusals, flags = [], []
    present, n_classes = np.unique(cohort.classes), len(cohort.class_names)
    if len(present) < 2:
        return [], []
    for feature, (name, missing) in enumerate(zip(panel.names, panel.missing.T, strict=True)):
        if absent := [cohort.class_names[number] for number in present if missing[cohort.classes == number].all()]:
            refusals.append(f"The feature {name} is missing for all of {' and '.join(absent)}. Leave it out.")
            continue
        values = panel.features.values[:, panel.features.columns([feature])][~missing]
        classes = cohort.classes[~missing]
        # A feature of several columns has a one in exactly one of them.
        codes = np.unique(values[:, 0], return_inverse=True)[1] if values.shape[1] == 1 else values.argmax(axis=1)
        counts = np.zeros((codes.max() + 1, n_classes))
        np.add.at(counts, (codes, classes), 1)
        counts = counts[counts.any(axis=1)]
        is_code = len(counts) <= min(CODES_PER_CLASS * n_classes, len(codes) / 3)
        purity = (counts / np.maximum(counts.sum(axis=0), 1)).max(axis=1).sum() / len(present)
        separation = max(abs(auc(column, classes == number) - 0.5) + 0.5 for column in values.T for number in present)
        if is_code and (np.count_nonzero(counts, axis=1) == 1).all():
            refusals.append(f"The feature {name} is a recoding of the class: each value has one class. Leave it out.")
        elif separation >= SUSPICIOUS_AUC or (is_code and purity >= SUSPICIOUS_PURITY):
            flags.append(
                f"{name} alone tells a class apart almost perfectly. Check that it is not derived from the class."
            )
    return refusals, flags
