"""The one reader of CSV, TSV and xlsx files."""

import csv
import io
import itertools
import zipfile
from collections.abc import Iterable, Iterator
from pathlib import Path

import charset_normalizer

from brainkin.cohort import cells as text
from brainkin.cohort.table import Column, Table, first_few
from brainkin.errors import InputError

MAX_MEGABYTES = 200
MAX_ROWS = 200_000
MAX_COLUMNS = 5_000
HEADER_SEARCH_ROWS = 50
SEPARATORS = ",\t;|"

Row = tuple[int, list[str]]  # its number in the file, and its cells


def read_table(path: Path, expected: Iterable[str] = ()) -> Table:
    """Read a table. The separator, sheet and header row are those that show the most `expected` column names."""
    if not path.is_file():
        raise InputError(f"The table {path} does not exist. Relative paths start at the config file.")
    names = set(map(text.fold, expected))
    try:
        _check_size(path, path.stat().st_size)
        layouts = _sheets(path) if path.suffix.lower() in (".xlsx", ".xlsm") else _separated(path)
        layout, header, rows = _best_layout(path, layouts, names)
        body = list(itertools.islice(_filled(rows), MAX_ROWS + 1))
    except (OSError, csv.Error, zipfile.BadZipFile, KeyError, SyntaxError) as error:
        raise InputError(f"{path} cannot be read as a table ({error}). Save it again as CSV or xlsx.") from error
    if len(body) > MAX_ROWS or len(header) > MAX_COLUMNS:
        raise InputError(f"{path} is past the limit of {MAX_ROWS:,} rows and {MAX_COLUMNS:,} columns. Split it.")
    if not body:
        raise InputError(f"{path} has no rows under its header.")
    return _as_table(path, header, body, layout)


def read_text(path: Path) -> str:
    decoded = charset_normalizer.from_path(path, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1.0).best()
    if decoded is None:
        raise InputError(f"{path} is not text. Save it as UTF-8, or as xlsx if it is a table.")
    return str(decoded)


def _check_size(path: Path, size: int) -> None:
    if size > MAX_MEGABYTES * 1e6:
        raise InputError(f"{path} holds {size / 1e6:.0f} MB, past the limit of {MAX_MEGABYTES} MB. Keep fewer columns.")


def _separated(path: Path) -> dict[str, Iterator[Row]]:
    if path.suffix.lower() in (".xls", ".ods", ".sav", ".dta", ".rda", ".rds", ".gz", ".zip"):
        raise InputError(f"{path}: {path.suffix} files are not read. Save it as CSV, TSV or xlsx.")
    lines = io.StringIO(read_text(path), newline="").readlines()

    def rows(separator: str) -> Iterator[Row]:
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
        return ((reader.line_num, cells) for cells in reader)

    return {separator: rows(separator) for separator in SEPARATORS}


def _sheets(path: Path) -> dict[str, Iterator[Row]]:
    import openpyxl

    with zipfile.ZipFile(path) as archive:
        _check_size(path, sum(entry.file_size for entry in archive.infolist()))
    book = openpyxl.load_workbook(io.BytesIO(path.read_bytes()), read_only=True, data_only=True)

    def rows(sheet: openpyxl.worksheet.worksheet.Worksheet) -> Iterator[Row]:
        sheet.reset_dimensions()  # Some programs state them wrongly.
        for number, cells in enumerate(sheet.iter_rows(), start=1):
            yield number, [_shown(cell.value, cell.number_format) for cell in cells]

    return {f"sheet {sheet.title}": rows(sheet) for sheet in book.worksheets if sheet.sheet_state == "visible"}


def _shown(value: object, number_format: str | None) -> str:
    if isinstance(value, int | float) and not isinstance(value, bool) and float(value).is_integer():
        # The format 0000 is how a spreadsheet keeps an id's leading zeros.
        return str(int(value)).zfill(len(number_format) if number_format and not number_format.strip("0") else 0)
    return "" if value is None else str(value).removesuffix(" 00:00:00")


def _filled(rows: Iterable[Row]) -> Iterator[Row]:
    for number, cells in rows:
        tidied = list(map(text.tidy, cells))
        if any(tidied):
            yield number, tidied


def _best_layout(
    path: Path, layouts: dict[str, Iterator[Row]], names: set[str]
) -> tuple[str, list[str], Iterable[Row]]:
    tops = {layout: list(itertools.islice(_filled(rows), HEADER_SEARCH_ROWS)) for layout, rows in layouts.items()}
    scores = {
        (layout, at): (len(names & set(map(text.fold, cells))), sum(bool(c) and not text.readings(c) for c in cells))
        for layout, top in tops.items()
        for at, (_, cells) in enumerate(top)
    }
    if not scores:
        raise InputError(f"{path} is empty.")
    layout, at = best = max(scores, key=scores.__getitem__)
    rivals = {
        other for other, row in scores if scores[other, row][0] == scores[best][0] > 0 and other not in SEPARATORS
    }
    if len(rivals) > 1:
        raise InputError(
            f"{path}: {' and '.join(sorted(rivals))} both hold the columns. Save one as a file of its own."
        )
    return layout, tops[layout][at][1], itertools.chain(tops[layout][at + 1 :], layouts[layout])


def _as_table(path: Path, header: list[str], body: list[Row], layout: str) -> Table:
    separated = layout in SEPARATORS
    # A note under the table, or the header repeated where two files were pasted together, is not data.
    body = [(number, cells) for number, cells in body if cells != header and not cells[0].startswith("# ")]
    widths = {len(cells) for _, cells in body}
    if separated and widths == {len(header) + 1} and all(cells[-1] for _, cells in body):
        header = ["", *header]  # R writes no heading over its row names.
    ragged = [
        f"{path.name}, row {number}: {len(cells)} cells under {len(header)} headings. "
        "Look for a stray separator, such as a decimal comma without quotes."
        for number, cells in body
        if separated and any(cells[len(header) :])
    ]
    ragged += [
        f"{path.name}, above row {number}: a quotation mark is never closed, so a cell swallows whole rows. Remove it."
        for number, cells in body
        if separated
        and any(cell.partition("\n")[2].count(layout) >= max(len(header) - 1, 1) for cell in cells if "\n" in cell)
    ]
    if ragged:
        raise InputError(*first_few(ragged, path.name))
    places = [f"{path.name}, row {number}" for number, _ in body]
    columns = [
        (name, ["" if at >= len(cells) or text.is_missing(cells[at]) else cells[at] for _, cells in body])
        for at, name in enumerate(header)
        if name
    ]
    decimal = _decimal_mark([cells for _, cells in columns], layout) if separated else text.POINT
    return Table(path.name, [Column(name, cells, places, decimal) for name, cells in columns])


def _decimal_mark(columns: list[list[str]], separator: str) -> str | None:
    sample = [cell for cells in columns for cell in cells[:200]]
    proven = text.decimal_marks(sample)
    if len(proven) == 1:
        return proven.pop()
    has_commas = any(text.COMMA in cell and text.readings(cell) for cell in sample)
    return None if proven or has_commas or separator == ";" else text.POINT
