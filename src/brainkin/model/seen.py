"""Recognise people whom the model was trained on, by a name or by their values."""

import numpy as np

from brainkin.cohort import stems
from brainkin.cohort.near_copies import copies, informative_columns
from brainkin.cohort.people import Cohort
from brainkin.common.wording import first_of, listed
from brainkin.features.measurements import Panel
from brainkin.learning.linkage import shared_rows
from brainkin.model.stored import Model
from brainkin.tables import cells as text

MOST_NAMED = 8
SEEN = "seen in training under another id"
MEANINGLESS = "so a prediction would be meaningless"
UNLESS_DIFFERENT = "If they are different people, give --different-people."


def seen_by_name(model: Model, cohort: Cohort, *, are_different: bool) -> list[str]:
    """By id, by a column that names the person, or by an id that is another visit of a training person's."""
    if not model.has_ids:
        return []
    ids = {text.identity(name) for study in model.studies for name in model.design(study).ids.tolist()}
    seen = ids | {person for study in model.studies.values() for person in study.people}
    named = {study.person_column for study in model.studies.values() if study.person_column}
    columns = [cohort.table[name] for name in named if name in cohort.table]
    aliases = [cohort.ids.tolist(), cohort.people.tolist(), *(column.cells for column in columns)]
    others = [
        (cohort.table[name].cells, set(values))
        for name, values in model.description.aliases.items()
        if name in cohort.table
    ]
    seen_stems, problems = seen | set(map(stems.without_visit, ids)), []
    for row, names in enumerate(zip(*aliases, strict=True)):
        shared = seen_stems & stems.prefixes(text.identity(names[0]))
        shared |= {cells[row] for cells, known in others if text.identity(cells[row]) in known}
        if seen & set(map(text.identity, names)):
            problems.append(f"{names[0]} was seen in training, {MEANINGLESS}. See the study's predictions.tsv.")
        elif shared and not are_different:
            problems.append(_resembling(f"{names[0]} seems to be a visit of {max(shared)}"))
    return problems


def _resembling(finding: str) -> str:
    return f"{finding}, who was seen in training, {MEANINGLESS}. {UNLESS_DIFFERENT}"


def seen_by_values(new: Panel, known: Panel) -> list[str]:
    both, n = known.followed_by(new), len(known.ids)
    is_new = np.arange(len(both.ids)) >= n
    pairs = copies(both.features.values, is_new, np.flatnonzero(is_new)) if len(new.ids) else []
    return [_resembling(f"{both.ids[row]} has the values of {both.ids[old]}") for old, row in pairs]


def seen_by_matches(model: Model, cohort: Cohort, panels: dict[str, Panel]) -> dict[str, str]:
    """By id, the reason to take a row, with the other rows of its person, for a training person's."""
    design = max(map(model.design, model.studies), key=lambda own: len(own.ids))
    sexes = np.append(design.sex, cohort.sex)
    columns = {
        "age": np.append(design.age, cohort.age),
        "sex": np.where(sexes == "", np.nan, np.unique(sexes, return_inverse=True)[1]),
    }
    for name, new in panels.items():
        values = np.vstack([_of_everyone(model.panels[name], design.ids), _of_everyone(new, cohort.ids)])
        columns |= dict(zip(new.column_names, values.T, strict=True))
    n = len(design.ids)
    names = [name for name, own in columns.items() if len(np.intersect1d(own[:n], own[n:])) and np.nanstd(own) > 0]
    if len(names) < 2:
        return {}
    values = np.column_stack([columns[name] for name in names])
    kept, found = sorted(informative_columns(values)[0]), {}
    for row, old in shared_rows(values[n:, kept], values[:n, kept], design.people).items():
        equal = listed(first_of([names[at] for at in kept if values[n + row, at] == values[old, at]], MOST_NAMED))
        found[cohort.people[row]] = f"{SEEN}; {cohort.ids[row]} equals {design.ids[old]} in {equal}"
    return {
        name: found[person] for name, person in zip(cohort.ids.tolist(), cohort.people, strict=True) if person in found
    }


def _of_everyone(panel: Panel, ids: np.ndarray) -> np.ndarray:
    values, is_there = np.full((len(ids), len(panel.levels)), np.nan), np.isin(ids, panel.ids)
    values[is_there] = panel.of(ids[is_there]).features.values
    return values
