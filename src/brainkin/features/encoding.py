"""Turn the chosen columns into numbers."""

from collections import Counter
from collections.abc import Iterable

import numpy as np

from brainkin.cohort.people import Cohort
from brainkin.cohort.roles import SEX_SPELLINGS
from brainkin.config.settings import AllExcept, Biomarkers, Confirmed
from brainkin.errors import InputError, Problems
from brainkin.features import column_checks as checks
from brainkin.features.panel import OR, Panel
from brainkin.learning.data import Features
from brainkin.tables import cells as text
from brainkin.tables.cells import matching
from brainkin.tables.formats import MAX_COLUMNS
from brainkin.tables.table import ASSAY_LIMIT, Column, first_few

MAX_LEVELS = 50


def read_panel(cohort: Cohort, settings: Biomarkers, confirmed: Confirmed, problems: Problems) -> Panel | None:
    """A faulty column goes to `problems` and is left out."""
    declared, names, blocks, levels, unconfirmed = [], [], [], [], []
    for name in settings.categorical:
        with problems.collected():
            declared.append(cohort.table[name].name)
    for column in _chosen_columns(cohort, settings, problems):
        with problems.collected():
            marked = _levels(column, column.name in declared)
            block = encode(column, marked)
            if marked == [""] and not checks.is_confirmed(column, confirmed):
                if checks.counts_rows(column, block[:, 0]):
                    raise InputError(
                        f"Column {column.name} only numbers the rows, so it could give away how the table was sorted. "
                        f"Leave it out of the features. If it is a measurement, add {checks.confirming(column)}."
                    )
                unconfirmed.append((column, block[:, 0]))
            blocks.append(block)
            names.append(column.name)
            levels += marked
    checks.check_strays(unconfirmed, problems)
    if not blocks:
        return None
    owners = np.repeat(np.arange(len(blocks)), [block.shape[1] for block in blocks])
    return Panel(cohort.ids, names, Features(np.hstack(blocks), owners), levels)


def assay_limit_notes(cohort: Cohort, panel: Panel) -> list[str]:
    owners = panel.features.feature_of_column
    numeric = (panel.names[feature] for feature, level in zip(owners, panel.levels, strict=True) if not level)
    counts = {name: sum(map(bool, map(ASSAY_LIMIT.match, cohort.table[name].cells))) for name in numeric}
    return [
        f"{name}: {count} values at an assay limit were taken as the limit." for name, count in counts.items() if count
    ]


def encode(column: Column, levels: list[str]) -> np.ndarray:
    """Rows × levels: the numbers themselves if `levels` is [""], or else 1 where the cell is that level."""
    if levels == [""]:
        return column.numbers()[:, None]
    values = np.array(as_levels(column))[:, None]
    return np.where(values == "", np.nan, values == np.array([level.split(OR)[-1] for level in levels]))


def unknown_levels(column: Column, levels: list[str]) -> list[str]:
    """The cells of new people that hold a text value which training never met."""
    known = [value for level in levels for value in level.split(OR)]
    strangers = [row for row, value in enumerate(as_levels(column)) if value and value not in known and levels != [""]]
    return [f"{column.where(row)}: {column.cells[row]!r} is none of {', '.join(known)}." for row in strangers]


def as_levels(column: Column) -> list[str]:
    tokens = (f"{token:g}" if isinstance(token, float) else token for token in column.tokens)
    return [SEX_SPELLINGS.get(token, token).lower() for token in tokens]


def _chosen_columns(cohort: Cohort, settings: Biomarkers, problems: Problems) -> list[Column]:
    table = cohort.table
    roles = {name: role for role, name in cohort.role_columns.items() if role not in ("age", "sex")}
    if isinstance(settings.features, AllExcept):
        names = [name for name in dict.fromkeys(column.name for column in table.columns) if name not in roles]
        dropped = {"simulated"}
        for pattern in settings.features.all_except:
            with problems.collected():
                dropped |= {names[at] for at in matching(pattern, names)} or {table[pattern].name}
        names = [name for name in names if name not in dropped]
    else:
        names = settings.features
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
    return 2 * sum(counts[word] for word in _words(counts)) <= counts.total()


def _words(cells: Iterable[str]) -> set[str]:
    return {cell for cell in cells if not text.readings(ASSAY_LIMIT.sub("", cell))}


def _levels(column: Column, is_declared: bool) -> list[str]:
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
            "Correct its cells, or list it under `biomarkers.categorical`."
        )
    return [OR.join(levels)] if len(levels) <= 2 else levels
