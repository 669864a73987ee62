"""Give a table's columns the names, codes and units that the study expects."""

from dataclasses import replace

import numpy as np

from brainkin.config.settings import Condition, Range, Settings
from brainkin.errors import InputError
from brainkin.tables import cells as text
from brainkin.tables.table import Column, Table, first_few


def renamed(table: Table, names: dict[str, str]) -> Table:
    """Those of `names` that the table has. A column that already has the new name gives way."""
    found = {table[theirs].name: ours for ours, theirs in names.items() if theirs in table}
    taken = set(map(text.canonical, found.values()))
    kept = (column for column in table.columns if column.name in found or text.canonical(column.name) not in taken)
    return (
        Table(table.name, [replace(column, name=found.get(column.name, column.name)) for column in kept])
        if found
        else table
    )


def recoded(table: Table, settings: Settings) -> Table:
    table.require(settings.rename)
    changed = {table[name].name: _recoded(table[name], codes) for name, codes in settings.recode.items()}
    for name, factor in settings.scale.items():
        column = changed.get(table[name].name, table[name])
        values = zip(column.cells, factor * column.numbers(), strict=True)
        cells = [f"{value:.12g}" if np.isfinite(value) else cell for cell, value in values]
        changed[column.name] = replace(column.with_cells(cells), decimal=text.POINT)
    return table.replacing(changed.values())


def in_ranges(column: Column, conditions: dict[str, Condition]) -> np.ndarray:
    """For each row, the position of the range that holds it, or −1."""
    ranges = {at: rule for at, rule in enumerate(conditions.values()) if isinstance(rule, Range)}
    found, names = np.full(len(column.cells), -1), list(conditions)
    for row, value in enumerate(column.numbers() if ranges else ()):
        holding = [at for at, rule in ranges.items() if rule.holds(value)]
        if holding[1:]:
            both = f"{names[holding[0]]} and {names[holding[1]]}"
            raise InputError(
                f"{column.where(row)}: {value:g} is in both {both}. A range includes its ends, so part them."
            )
        found[row] = holding[0] if holding else -1
    return found


def _recoded(column: Column, codes: dict[str, Condition]) -> Column:
    listed = {text.token(old): new for new, olds in codes.items() if isinstance(olds, list) for old in olds}
    by_range = np.array([*codes, ""])[in_ranges(column, codes)].tolist()
    cells = [listed.get(token, ranged) for token, ranged in zip(column.tokens, by_range, strict=True)]
    unknown = [
        f"{column.where(row)}: `recode` has no new value for {old!r}. Add one, or list it under `missing`."
        for row, (old, new) in enumerate(zip(column.cells, cells, strict=True))
        if old and not new
    ]
    if unknown:
        raise InputError(*first_few(unknown, f"column {column.name}"))
    return Column.of(column.name, cells, column.places, text.POINT)
