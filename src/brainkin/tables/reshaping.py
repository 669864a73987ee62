"""Bring a table to one row for each visit, from the other shapes that labs export."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from brainkin.errors import InputError
from brainkin.tables import cells as text
from brainkin.tables import purposes
from brainkin.tables.formats import MAX_CELLS, MAX_COLUMNS
from brainkin.tables.table import Column, Table


def groups_of(columns: Sequence[Column]) -> np.ndarray:
    """A number for each row, which is the same where all of these cells are. Numbers go by first appearance."""
    numbers: dict[tuple[str, ...], int] = {}
    keys = zip(*(map(text.identity, column.cells) for column in columns), strict=True)
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys])


def filled_down(column: Column) -> Column:
    rows = np.arange(len(column.cells))
    return column.with_cells(
        column.written[np.maximum.accumulate(rows * np.array(list(map(bool, column.cells))))].tolist()
    )


def shared(column: Column, groups: np.ndarray) -> Column | None:
    """With each group's one value in all of its rows. None if some group has two."""
    sources, tokens = np.arange(len(groups)), column.tokens
    first: dict[int, int] = {}
    for row, group in enumerate(groups.tolist()):
        if column.cells[row] and tokens[first.setdefault(group, row)] != tokens[row]:
            return None
    return column.take([first.get(group, row) for row, group in zip(sources.tolist(), groups.tolist(), strict=True)])


def widened(table: Table, keys: list[Column], names: Column, values: Column) -> Table:
    """A long table's assays become columns. What differs between a sample's assays, such as a unit, is dropped."""
    samples, assays = groups_of(keys), groups_of([names])
    firsts, shape = np.unique(samples, return_index=True)[1], (assays.max() + 1, samples.max() + 1)
    if shape[0] > MAX_COLUMNS or np.prod(shape) > MAX_CELLS:
        raise InputError(
            f"{table.name} has {shape[0]:,} values of {names.name}, past the limit. Keep fewer with `select`."
        )
    sources = np.full(shape, -1)
    for row in np.flatnonzero([bool(name and value) for name, value in zip(names.cells, values.cells, strict=True)]):
        if (other := sources[assays[row], samples[row]]) >= 0 and values.tokens[other] != values.tokens[row]:
            raise InputError(
                f"{names.places[other]} and {names.places[row]} are both {names.cells[row]} of {keys[0].cells[row]}, "
                "but differ. Name the column that tells samples apart in `columns.id`, or `select` one."
            )
        sources[assays[row], samples[row]] = row
    kept = (shared(column, samples) for column in table.columns if column not in (names, values))
    written, titles = np.append(values.written, ""), np.array(names.cells)[np.unique(assays, return_index=True)[1]]
    made = [
        Column(title, written[rows], values.places[np.where(rows < 0, firsts, rows)], values.mark, kind=values.name)
        for title, rows in zip(titles.tolist(), sources, strict=True)
        if title
    ]
    return Table(table.name, [*(column.take(firsts) for column in kept if column), *made])


def across_forms(table: Table, record: Column) -> Table:
    """REDCap gives each event and each repeat of a form a row. A field that has one value for each record, or else for
    each event, is given to all of their rows."""
    events = purposes.columns_for(table, purposes.EVENT)
    own, levels = (
        [*events, *purposes.columns_for(table, purposes.FORM)],
        [groups_of([record]), groups_of([record, *events])],
    )
    fields = (column for column in table.columns if column not in own)
    return table.replacing(
        replace(found, places=column.places)
        for column in fields
        if (found := shared(column, levels[0]) or shared(column, levels[1]))
    )


def telling_rows(record: Column, used: list[Column]) -> list[int]:
    """Without the rows that hold nothing in these columns that a fuller row of their record does not."""
    facts = [
        {(at, column.tokens[row]) for at, column in enumerate(used) if column.cells[row]}
        for row in range(len(record.cells))
    ]
    kept: dict[str, list[int]] = {}
    for row in sorted(range(len(facts)), key=lambda row: -len(facts[row])):
        others = kept.setdefault(text.identity(record.cells[row]), [])
        if not any(facts[row] <= facts[other] for other in others):
            others.append(row)
    return sorted(row for rows in kept.values() for row in rows)
