"""The one reader of tables: it finds the header, and takes the rows under it."""

import csv
import itertools
import zipfile
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from brainkin.errors import InputError
from brainkin.tables import cells as text
from brainkin.tables.formats import MAX_COLUMNS, MAX_ROWS, SEPARATORS, Layout, Row, layouts_of, past_the_limit
from brainkin.tables.headings import names_and_depth
from brainkin.tables.short_rows import short_rows
from brainkin.tables.table import Column, Table, first_few

HEADER_SEARCH_ROWS = 50
DECIMAL_SAMPLE_ROWS = 200
HIDDEN = "hidden_row"  # a column that is added where a spreadsheet hides rows, so that `select` can drop them


def read_table(path: Path, expected: Iterable[str] = ()) -> Table:
    """The separator, sheet and header row are those that show the most `expected` column names."""
    if not path.is_file():
        raise InputError(f"The table {path} does not exist. Relative paths start at the config file.")
    names = set(map(text.canonical, expected))
    try:
        layouts = layouts_of(path)
        layout, above, header, rows = _best_layout(path, layouts, names)
        if len(header) > MAX_COLUMNS:
            raise past_the_limit(path)
        body = list(itertools.islice((row for row in _filled(rows) if _is_data(row[1], header)), MAX_ROWS + 1))
    except (OSError, csv.Error, zipfile.BadZipFile, KeyError, SyntaxError) as error:
        raise InputError(f"{path} cannot be read as a table ({error}). Save it again as CSV or xlsx.") from error
    if len(body) > MAX_ROWS:
        raise past_the_limit(path)
    header, depth = names_and_depth(above, header, [cells for _, cells in body[:HEADER_SEARCH_ROWS]], names)
    if not body:
        raise InputError(f"{path} has no rows under its header.")
    table, source = _as_table(path, header, body[depth:], layout), layouts[layout]
    columns = [replace(column, labels=source.labels.get(column.name, {})) for column in table.columns]
    if any(is_hidden := [number in source.hidden for number, _ in body[depth:]]):
        columns.append(Column.of(HIDDEN, ["yes" if own else "no" for own in is_hidden], columns[0].places, text.POINT))
    return Table(table.name, columns)


def _filled(rows: Iterable[Row]) -> Iterator[Row]:
    return (row for row in rows if text.tidy("".join(row[1])))


def _best_layout(
    path: Path, layouts: dict[str, Layout], names: set[str]
) -> tuple[str, list[str], list[str], Iterable[Row]]:
    """The layout, the row just above its header, the header, and the rows that follow."""
    tops = {layout: list(itertools.islice(_filled(own.rows), HEADER_SEARCH_ROWS)) for layout, own in layouts.items()}
    scores = {
        (layout, at): _header_score(cells, names, layout)
        for layout, top in tops.items()
        for at, (_, cells) in enumerate(top)
    }
    if not scores:
        raise InputError(f"{path} is empty.")
    layout, at = max(scores, key=scores.__getitem__)
    most_names = scores[layout, at][0]
    sheets = {
        other for (other, _), (found, *_) in scores.items() if found == most_names > 0 and other not in SEPARATORS
    }
    if len(sheets) > 1:
        raise InputError(f"{path}: {' and '.join(sorted(sheets))} both hold the columns. Save one as its own file.")
    number, header = tops[layout][at]
    above = dict(tops[layout]).get(number - 1, [])
    return layout, above, list(map(text.tidy, header)), itertools.chain(tops[layout][at + 1 :], layouts[layout].rows)


def _header_score(cells: list[str], names: set[str], layout: str) -> tuple[int, bool, int]:
    """How many of the names the row holds, and how many words. Spaces part cells only if that shows more names."""
    cells = list(map(text.tidy, cells[: MAX_COLUMNS + 1]))
    return (
        len(names.intersection(map(text.canonical, cells))),
        layout != " ",
        sum(bool(cell) and not text.readings(cell) for cell in cells),
    )


def _is_data(cells: list[str], header: list[str]) -> bool:
    """Not a note under the table, nor the header repeated where two files were pasted together."""
    first = text.tidy(cells[0])
    is_note = first.startswith("# ") and 2 * sum(bool(cell.strip()) for cell in cells[1:]) < len(header) - 1
    return not is_note and (first != header[0] or list(map(text.tidy, cells)) != header)


def _as_table(path: Path, header: list[str], body: list[Row], layout: str) -> Table:
    if layout in SEPARATORS:
        if all(len(cells) == len(header) + 1 and text.tidy(cells[-1]) for _, cells in body):
            header = ["", *header]  # R writes no heading over its row names.
        if problems := _misaligned_rows(path, len(header), body, layout):
            raise InputError(*first_few(problems, path.name))
    grid = np.full((len(body), len(header)), "", object)
    for row, (_, cells) in zip(grid, body, strict=True):
        row[: len(cells)] = cells[: len(header)]
    named = [at for at, name in enumerate(header) if name]
    places = np.array([f"{path.name}, row {number}" for number, _ in body], object)
    decimal = _decimal_mark(grid[:DECIMAL_SAMPLE_ROWS, named].flat, layout) if layout in SEPARATORS else text.POINT
    return Table(path.name, [Column(header[at], grid[:, at], places, decimal) for at in named])


def _misaligned_rows(path: Path, width: int, body: list[Row], separator: str) -> list[str]:
    def holds_a_row(cell: str) -> bool:
        return cell.partition("\n")[2].count(separator) >= max(width - 1, 1)

    too_long = [
        f"{path.name}, row {number}: {len(cells)} cells under {width} headings. "
        "Look for a stray separator, such as a decimal comma without quotes."
        for number, cells in body
        if text.tidy("".join(cells[width:]))
    ]
    never_closed = [
        f"{path.name}, above row {number}: a quotation mark is never closed, so a cell swallows whole rows. Remove it."
        for number, cells in body
        if "\n" in "".join(cells) and any(map(holds_a_row, cells))
    ]
    return too_long + never_closed or short_rows(path.name, body, width)


def _decimal_mark(written: Iterable[str], separator: str) -> str | None:
    sample = set(map(text.tidy, set(written)))
    proven = text.decimal_marks(sample)
    if len(proven) == 1:
        return proven.pop()
    has_commas = any(text.COMMA in cell and text.readings(cell) for cell in sample)
    return None if proven or has_commas or separator == ";" else text.POINT
