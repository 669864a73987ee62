"""The one reader of tables: it finds the header, which may take several rows, and takes the rows under it."""

import csv
import itertools
import zipfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

from brainkin.common.wording import first_few
from brainkin.errors import InputError
from brainkin.tables import cells as text
from brainkin.tables.formats import MAX_COLUMNS, MAX_ROWS, SEPARATORS, Layout, Row, layouts_of, past_the_limit
from brainkin.tables.table import Column, Table

HEADER_SEARCH_ROWS = 50
DECIMAL_SAMPLE_ROWS = 200
HIDDEN = "hidden_row"  # a column that is added where a spreadsheet hides rows, so that `select` can drop them
MOST_FURTHER_ROWS = 3  # of a header
FIT_SAMPLE_ROWS = 500
# With this many short rows, and no full row that ends in a blank, the file's writer leaves out trailing blanks.
HABIT = 3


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
    header, depth = _names_and_depth(above, header, [cells for _, cells in body[:HEADER_SEARCH_ROWS]], names)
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
    return too_long + never_closed or _short_rows(path.name, body, width)


def _decimal_mark(written: Iterable[str], separator: str) -> str | None:
    sample = set(map(text.tidy, set(written)))
    proven = text.decimal_marks(sample)
    if len(proven) == 1:
        return proven.pop()
    has_commas = any(text.COMMA in cell and text.readings(cell) for cell in sample)
    return None if proven or has_commas or separator == ";" else text.POINT


def _names_and_depth(
    above: list[str], header: list[str], below: list[list[str]], expected: set[str]
) -> tuple[list[str], int]:
    """The columns' names, and how many of the rows `below` are headings too: units, questions, or names in groups."""
    # Numbers head columns, as months do, only under a group whose other headings are blank.
    first = _tidied(below[0] if below[1:] else [], header)
    depth = int(
        bool(header[0])
        and first[0] in ("", header[0])
        and any(name and not own for name, own in zip(first, header, strict=True))
    )
    while depth < min(MOST_FURTHER_ROWS, len(below) - 1) and _is_heading(below[depth], below[depth + 1 :]):
        depth += 1
    upper, lower = _tidied(above, header), _tidied(below[0] if depth else [], header)
    has_gaps = any(name and not own for name, own in zip(lower, header, strict=True))
    if has_gaps or expected & set(map(text.canonical, lower)) - set(map(text.canonical, header)) - {"group", "id"}:
        return _under(header, lower), depth
    is_part = expected & set(map(text.canonical, upper)) or sum(map(bool, upper)) > 1
    return (_under(upper, header) if is_part else header), depth


def _tidied(cells: list[str], header: list[str]) -> list[str]:
    return [*map(text.content, cells), *[""] * len(header)][: len(header)]


def _is_heading(cells: list[str], below: list[list[str]]) -> bool:
    """It holds no number, and has words over the columns of numbers."""

    def is_over_numbers(at: int) -> bool:
        values = [text.quantities(value) for row in below if at < len(row) and (value := text.content(row[at]))]
        return 2 * sum(map(bool, values)) > len(values)

    words = {at: word for at, cell in enumerate(cells) if (word := text.content(cell))}
    if any(map(text.quantities, words.values())):
        return False
    units = [at for at in words if is_over_numbers(at)]
    # With an id, it could be a person who has a remark in place of their values.
    is_varied = len({words[at] for at in units}) > 1 and 2 * len(units) >= sum(map(is_over_numbers, range(len(cells))))
    is_like_no_row = all(word not in {row[at] for row in below if at < len(row)} for at, word in words.items())
    return len(units) == len(words) or (any(units) and (is_varied or is_like_no_row))


def _under(groups: list[str], names: list[str]) -> list[str]:
    """A name that is a number, or that several groups share, takes its group's too."""
    counts, group, joined = Counter(names), "", []
    for above, name in zip(groups, names, strict=True):
        group = above or group
        joined.append(
            f"{group} {name}".strip() if name and (counts[name] > 1 or text.readings(name)) else name or above
        )
    return joined


def _short_rows(name: str, body: list[Row], width: int) -> list[str]:
    """Those that lost a cell, and so have values in the wrong columns, and not those whose last cells are blank.

    A row of one cell is a note, or an id alone, and nothing in it can have moved.
    """
    short = [(number, cells) for number, cells in body if 1 < len(cells) < width]
    full = [cells for _, cells in body if len(cells) >= width] if short else []
    if not full:
        return []
    is_habit = len(short) >= HABIT and all(cells[width - 1].strip() for cells in full)
    fits = cache(lambda at: _fit_test([text.content(cells[at]) for cells in full[:FIT_SAMPLE_ROWS]]))

    def is_sound(cells: list[str]) -> bool:
        """A lost cell moves the last value one column to the left."""
        at = max(at for at, cell in enumerate(cells) if cell.strip()) if "".join(cells).strip() else 0
        last = text.content(cells[at])
        return not last or (fits(at)(last) and (is_habit or not fits(at + 1)(last)))

    return [
        f"{name}, row {number}: {len(cells)} cells under {width} headings, so its values may be in the wrong columns. "
        "Put a separator in the place of each missing value."
        for number, cells in short
        if not is_sound(cells)
    ]


def _fit_test(column: list[str]) -> Callable[[str], bool]:
    """Whether a cell could be one of this column's: of its kind, and not far outside its range."""
    values = [text.token(cell) for cell in column if cell]
    numbers = [value for value in values if isinstance(value, float)]

    def fits(cell: str) -> bool:
        value = text.token(cell)
        if not isinstance(value, float):
            return len(numbers) < len(values) or not values
        if not numbers:
            return not values
        slack = max(numbers) - min(numbers)
        return min(numbers) - slack <= value <= max(numbers) + slack

    return fits
