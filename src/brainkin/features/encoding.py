"""Turn the chosen columns into numbers."""

from collections import Counter
from collections.abc import Iterable

import numpy as np

from brainkin.cohort.people import Cohort
from brainkin.cohort.roles import SEX_SPELLINGS, within_limits
from brainkin.common.wording import first_few, first_of
from brainkin.config.settings import AllExcept, Biomarkers, Confirmed
from brainkin.errors import InputError, Problems
from brainkin.features import strays
from brainkin.features.measurements import OR, Panel
from brainkin.tables import cells as text
from brainkin.tables.formats import MAX_COLUMNS
from brainkin.tables.reading import HIDDEN
from brainkin.tables.table import Column

MAX_LEVELS, MOST_NAMED = 50, 10


def read_panel(cohort: Cohort, settings: Biomarkers, confirmed: Confirmed, problems: Problems) -> Panel | None:
    """A faulty column goes to `problems` and is left out."""
    declared, names, blocks, levels, unconfirmed = [], [], [], [], []
    for name in settings.categorical:
        with problems.collected():
            declared.append(cohort.table[name].name)
    for column in _chosen_columns(cohort, settings, problems):
        with problems.collected():
            marked = levels_of(column, column.name in declared)
            block = encode(column, marked)
            if marked == [""] and not strays.is_confirmed(column, confirmed):
                if strays.counts_rows(column, block[:, 0]):
                    raise InputError(
                        f"Column {column.name} only numbers the rows, so it could give away how the table was sorted. "
                        f"Leave it out of the features. If it is a measurement, add {column.confirming}."
                    )
                unconfirmed.append((column, _without_bounds(column, block[:, 0])))
            blocks.append(block)
            names.append(column.name)
            levels += marked
    strays.check_strays(unconfirmed, problems)
    if not blocks:
        return None
    if all(len(np.unique(own[np.isfinite(own)])) < 2 for block in blocks for own in block.T):
        problems.add(f"No feature varies, so nothing can classify: {', '.join(first_of(names, MOST_NAMED))}.")
    return Panel.of_blocks(cohort.ids, names, blocks, levels)


def _without_bounds(column: Column, values: np.ndarray) -> np.ndarray:
    """A cell that says that it lies beyond a limit is no stray, however far out."""
    if column.plain_numbers is not None:
        return values
    return np.where(list(map(text.is_beyond_a_limit, column.cells)), np.nan, values)


def assay_limit_notes(cohort: Cohort, panel: Panel) -> list[str]:
    owners = panel.features.feature_of_column
    numeric = (panel.names[feature] for feature, level in zip(owners, panel.levels, strict=True) if not level)
    columns = (column for name in numeric if (column := cohort.table[name]).plain_numbers is None)
    counts = {column.name: sum(map(text.is_beyond_a_limit, column.cells)) for column in columns}
    said = [f"{name} {count:,}" for name, count in counts.items() if count]
    note = "Values beyond a limit were taken as the limit, or else as the lowest or highest value"
    return [f"{note}: {', '.join(first_of(said, MOST_NAMED, 'features'))}."] if said else []


def encode(column: Column, levels: list[str], known: np.ndarray | None = None) -> np.ndarray:
    """Rows × levels: the numbers themselves if `levels` is [""], or else 1 where the cell is that level.

    `known` are the training values, if these are new people's.
    """
    if levels == [""]:
        return within_limits(column.numbers(), known)[:, None]
    values = np.array(as_levels(column))[:, None]
    return np.where(values == "", np.nan, values == np.array([level.split(OR)[-1] for level in levels]))


def unreadable(column: Column, levels: list[str]) -> dict[int, str]:
    """By row, the cells of new people that are no number, or a text value which training never met."""
    if levels == [""]:
        cells = column.cells if column.plain_numbers is None else []
        rows, fault = [row for row, cell in enumerate(cells) if not column.is_number(cell)], "not a number"
    else:
        known = ["", *(value for level in levels for value in level.split(OR))]
        rows, fault = [row for row, value in enumerate(as_levels(column)) if value not in known], "new to the model"
    return {row: f"{column.name} is {column.cells[row]!r}, which is {fault}" for row in rows}


def as_levels(column: Column) -> list[str]:
    tokens = (f"{token:g}" if isinstance(token, float) else token for token in column.tokens)
    return [SEX_SPELLINGS.get(token, token).lower() for token in tokens]


def _chosen_columns(cohort: Cohort, settings: Biomarkers, problems: Problems) -> list[Column]:
    table = cohort.table
    roles = {name: role for role, name in cohort.role_columns.items() if role not in ("age", "sex")}
    if isinstance(settings.features, AllExcept):
        names = [name for name in dict.fromkeys(column.name for column in table.columns) if name not in roles]
        dropped = {"simulated", HIDDEN}
        for pattern in settings.features.all_except:
            with problems.collected():
                dropped |= {names[at] for at in text.matching(pattern, names)} or {table[pattern].name}
        names = [name for name in names if name not in dropped]
    else:
        names = []
        for name in settings.features:
            with problems.collected():
                names += [column.name for column in table.require([name])]
        if not names and settings.features:
            return []
    if not 1 <= len(names) <= MAX_COLUMNS:
        raise InputError(f"biomarkers: {len(names):,} features are chosen. The study takes from 1 to {MAX_COLUMNS:,}.")
    columns = {}
    for name in names:
        with problems.collected():
            column = table[name]
            if roles.get(column.name, "site") != "site":
                raise InputError(f"The feature {column.name} is the {roles[column.name]}'s own column. Leave it out.")
            columns[column.name] = column
    return list(columns.values())


def is_numeric(column: Column) -> bool:
    """A column that is mostly numbers is, so that a stray word in it is reported and not made a level."""
    if column.plain_numbers is not None:
        return True
    counts = Counter(filter(None, column.cells))
    n_words = sum(count for cell, count in counts.items() if not text.quantities(cell))
    n_numbers = counts.total() - sum(counts[word] for word in _words(counts))
    return n_words <= n_numbers and bool(n_numbers or not counts)


def _words(cells: Iterable[str]) -> set[str]:
    return {cell for cell in cells if not text.readings(text.BOUND.sub("", cell.casefold()))}


def levels_of(column: Column, is_declared: bool) -> list[str]:
    if not is_declared and is_numeric(column):
        return [""]
    words = _words(counts := Counter(filter(None, column.cells)))
    levels = sorted(set(as_levels(column)) - {""})
    if len(levels) > MAX_LEVELS:
        raise InputError(f"Column {column.name} is text with {len(levels)} values, past {MAX_LEVELS}. Leave it out.")
    if not is_declared and (len(levels) > 2 or len(words) < len(counts)):
        firsts = [f"{cell!r} in {column.places[column.cells.index(cell)]}" for cell in counts if cell in words]
        examples = "; ".join(first_few(firsts, "and"))
        raise InputError(
            f"Column {column.name} is not numeric, and is not text with two values: {examples}. "
            f"Correct its cells, or for categories add `biomarkers: {{categorical: [{text.quoted(column.name)}]}}`."
        )
    return [OR.join(levels)] if len(levels) <= 2 else levels
