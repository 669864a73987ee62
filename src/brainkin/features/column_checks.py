"""Refuse a numeric column that holds something other than its measurement."""

import re
from collections import Counter

import numpy as np

from brainkin.config.settings import Confirmed
from brainkin.errors import Problems
from brainkin.features import strays
from brainkin.tables import cells as text
from brainkin.tables.table import Column
from brainkin.wording import first_of

CELLS_NAMED, COLUMNS_NAMED = 3, 10


def is_confirmed(column: Column, confirmed: Confirmed) -> bool:
    return any(text.matching(pattern, [column.name]) for pattern in confirmed.values)


def check_strays(columns: list[tuple[Column, np.ndarray]], problems: Problems) -> None:
    """Of numeric columns with their values."""
    found = [
        (column, own, np.flatnonzero(np.isin(values, own.values)), values)
        for column, values in columns
        for own in strays.find_strays(values)
    ]
    in_row, kept = Counter(row for _, _, rows, _ in found for row in rows), []
    for column, own, rows, values in found:
        if strays.could_be_true(values[rows], own.usual, max(in_row[row] for row in rows), len(columns)):
            kept.append(column.name)
        else:
            problems.add(_stray_problem(column, own, rows))
    if kept:
        problems.notes.append(
            f"Among {len(columns):,} columns a few extreme values are to be expected, so those in "
            f"{', '.join(first_of(list(dict.fromkeys(kept)), COLUMNS_NAMED))} were taken to be true."
        )


def _stray_problem(column: Column, found: strays.Strays, rows: np.ndarray) -> str:
    named = "; ".join(first_of([f"{column.cells[row]!r} in {column.places[row]}" for row in rows], CELLS_NAMED))
    seen = f"Column {column.name} runs from {found.usual[0]:g} to {found.usual[1]:g}, but has {named}."
    as_missing = (
        f"`missing: {{{text.quoted(column.name)}: [{', '.join(f'{value:.10g}' for value in found.values[:4])}]}}`"
    )
    if found.are_codes:
        cause = f"That looks like a code for a missing value. If it is, add {as_missing}."
    else:
        cause = "That looks like another unit, another decimal mark, or a value from another column. Correct the cells"
        cause += f", or blank them with {as_missing}." if len(found.values) <= 4 else "."
    return f"{seen} {cause} If the values are true, add {confirming(column)}."


def counts_rows(column: Column, values: np.ndarray) -> bool:
    if not strays.could_count_rows(values):
        return False
    numbers = [int(match[0]) if (match := re.search(r"\d+$", place)) else 0 for place in column.places]
    return strays.is_row_number(values, np.argsort(numbers, kind="stable"))


def confirming(column: Column) -> str:
    return f"`confirmed: {{values: [{text.quoted(column.name)}]}}`"
