"""Bring a table to one row for each visit, from the other shapes that labs export."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from brainkin.errors import InputError
from brainkin.tables import cells as text
from brainkin.tables import purposes
from brainkin.tables.formats import MAX_CELLS, MAX_COLUMNS
from brainkin.tables.table import Column, Table

ARM = re.compile(r"_arm_\d+$| \(Arm \d+.*")


def groups_of(columns: Sequence[Column]) -> np.ndarray:
    """A number for each row, which is the same where all of these cells are. Numbers go by first appearance."""
    numbers: dict[tuple[str, ...], int] = {}
    keys = zip(*(map(text.identity, column.cells) for column in columns), strict=True)
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys])


def is_key(*columns: Column) -> bool:
    """Whether together they tell every row from the others."""
    return bool(groups_of(columns).max() + 1 == len(columns[0].written))


def filled_down(column: Column) -> Column:
    filled_rows = [row if cell else 0 for row, cell in enumerate(column.cells)]
    return column.with_cells(column.written[np.maximum.accumulate(filled_rows)].tolist())


def shared(column: Column, groups: np.ndarray) -> Column | None:
    """With each group's one value in all of its rows. None if some group has two."""
    tokens = column.tokens
    first: dict[int, int] = {}
    for row, group in enumerate(groups.tolist()):
        if column.cells[row] and tokens[first.setdefault(group, row)] != tokens[row]:
            return None
    return column.take([first.get(group, row) for row, group in enumerate(groups.tolist())])


def widened(table: Table, keys: list[Column], names: Column, values: Column) -> Table:
    """A long table's assays become columns. What differs between a sample's assays, such as a unit, is dropped."""
    samples, assays = groups_of(keys), groups_of([names])
    firsts, shape = np.unique(samples, return_index=True)[1], (assays.max() + 1, samples.max() + 1)
    if shape[0] > MAX_COLUMNS or np.prod(shape) > MAX_CELLS:
        raise InputError(
            f"{table.name} has {shape[0]:,} values of {names.name}, past the limit. Keep fewer with `select`."
        )
    for unit in purposes.columns_for(table, purposes.UNIT):
        if not shared(unit, assays):
            raise InputError(f"In {table.name}, one {names.name} has several values of {unit.name}. Convert it to one.")
    cells: dict[tuple[int, int], list[int]] = defaultdict(list)
    written = _with_flags(table, values)
    for row, (name, value) in enumerate(zip(names.cells, written, strict=True)):
        if name and value:
            cells[assays[row], samples[row]].append(row)
    grid, places = np.full(shape, "", object), np.tile(firsts, (shape[0], 1))
    for place, rows in cells.items():
        grid[place], places[place] = _mean_of(table, names, values, rows) if rows[1:] else written[rows[0]], rows[0]
    kept = (shared(column, samples) for column in table.columns if column not in (names, values))
    titles = np.array(names.cells)[np.unique(assays, return_index=True)[1]].tolist()
    made = (
        Column(title, own, values.places[rows], values.mark, kind=values.name)
        for title, own, rows in zip(titles, grid, places, strict=True)
    )
    return Table(table.name, [*(column.take(firsts) for column in kept if column), *(own for own in made if own.name)])


def _with_flags(table: Table, values: Column) -> list[str]:
    """An instrument leaves a value beyond its range blank, and says so in another column."""
    cells = values.cells.copy()
    for row in (row for row, cell in enumerate(cells) if not cell):
        flags = (text.content(column.written[row]) for column in table.columns)
        cells[row] = next((flag for flag in flags if text.is_beyond_a_limit(flag) and not flag.isalpha()), "")
    return cells


def _mean_of(table: Table, names: Column, values: Column, rows: list[int]) -> str:
    """Of replicates, if the table says that they are."""
    own = values.take(rows)
    if len(set(own.tokens)) > 1 and not purposes.columns_for(table, purposes.REPLICATE):
        raise InputError(
            f"{own.places[0]} and {own.places[1]} are both {names.cells[rows[0]]} of one sample, but differ. Call the "
            "column that tells them apart `visit` or `replicate`, with `rename`, or keep one with `select`."
        )
    found = own.numbers()[np.isfinite(own.numbers())]
    return f"{found.mean():.12g}".replace(".", values.mark or ".") if len(found) else own.cells[0]


def across_forms(table: Table, record: Column) -> Table:
    """REDCap gives each event and each repeat of a form a row. A field with one value in an event is given to all of
    its rows, and to the record's other events too if no other event ever holds it."""
    events = purposes.columns_for(table, purposes.EVENT)
    own = [*events, *purposes.columns_for(table, purposes.FORM)]
    by_record, by_event = groups_of([record]), groups_of([record, *events])
    kinds = np.array([ARM.sub("", name) for name in events[0].cells] if events else [""] * len(table))

    def spread(column: Column) -> Column:
        is_of_one_event = len(set(kinds[list(map(bool, column.cells))])) == 1
        found = (shared(column, by_record) if is_of_one_event else None) or shared(column, by_event)
        return replace(found, places=column.places) if found else column

    return table.replacing(spread(column) for column in table.columns if column not in own)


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
