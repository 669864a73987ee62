"""The rows of a file, under each way in which it might be meant: a separator, or a sheet."""

import csv
import itertools
import re
import zipfile
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from brainkin.common.files import read_text
from brainkin.errors import InputError
from brainkin.tables.cells import is_beyond_a_limit

MAX_MEGABYTES = 200
MAX_ROWS = 1_000_000
MAX_COLUMNS = 20_000
MAX_LINE_CHARACTERS = 100 * MAX_COLUMNS
MAX_CELLS = 50_000_000  # in a file that can be far smaller than its table
SEPARATORS = ",\t;| "
STATISTICAL = {".sav": "sav", ".zsav": "sav", ".por": "por", ".dta": "dta", ".sas7bdat": "sas7bdat", ".xpt": "xport"}
OTHER_FORMATS = (".xls", ".ods", ".rda", ".rds", ".gz", ".zip")
LINE = re.compile(r"[^\r\n]+(?:\r\n?|\n|$)|\r\n?|\n")
FORMULA = re.compile(rb"<(\w+:)?f[ >]")
FILLED_LINE = re.compile(rf'[^{SEPARATORS}\s"][^\r\n]*')

UNSAVED_FORMULA = "#NO SAVED VALUE"

Row = tuple[int, list[str]]  # its number in the file, and its cells as written


@dataclass(frozen=True)
class Layout:
    rows: Iterator[Row]  # read only when asked for
    hidden: Collection[int] = ()  # the numbers of those that a spreadsheet does not show
    labels: Mapping[str, Mapping[str, str]] = field(default_factory=dict)  # by column and code


def layouts_of(path: Path) -> dict[str, Layout]:
    if (suffix := path.suffix.lower()) in OTHER_FORMATS:
        raise InputError(f"{path}: {path.suffix} files are not read. Save it as CSV, TSV or xlsx.")
    _check_size(path, path.stat().st_size)
    return (_statistical if suffix in STATISTICAL else _sheets if suffix in (".xlsx", ".xlsm") else _separated)(path)


def past_the_limit(path: Path) -> InputError:
    return InputError(
        f"{path} is past the limit of {MAX_ROWS:,} rows, {MAX_COLUMNS:,} columns or {MAX_CELLS:,} cells. Split it."
    )


def _check_size(path: Path, size: int) -> None:
    if size > MAX_MEGABYTES * 1e6:
        raise InputError(f"{path} holds {size / 1e6:.0f} MB, past the limit of {MAX_MEGABYTES} MB. Keep fewer columns.")


def _separated(path: Path) -> dict[str, Layout]:
    csv.field_size_limit(MAX_LINE_CHARACTERS)  # Under a wrong separator, a whole line is one cell.
    content = read_text(path)
    # Counted before any cell takes memory. Spreadsheets may pad a table with a million empty rows, which do not count.
    if next(itertools.islice(FILLED_LINE.finditer(content), MAX_ROWS + 1, None), None):
        raise past_the_limit(path)

    def lines() -> Iterator[str]:
        for line in LINE.finditer(content):
            if line.end() - line.start() > MAX_LINE_CHARACTERS:
                raise past_the_limit(path)
            yield line[0]

    def rows(separator: str) -> Iterator[Row]:
        reader = csv.reader(lines(), delimiter=separator, skipinitialspace=True)
        return ((reader.line_num, cells) for cells in reader)

    return {separator: Layout(rows(separator)) for separator in SEPARATORS}


def _statistical(path: Path) -> dict[str, Layout]:
    """The codes that the file declares as missing are blank, unless their labels say that they lie beyond a limit."""
    import pyreadstat

    read = getattr(pyreadstat, f"read_{STATISTICAL[path.suffix.lower()]}")
    try:
        width = len(read(path, metadataonly=True, output_format="dict")[1].column_names)
        columns, about = read(path, output_format="dict", row_limit=(most := MAX_CELLS // max(width, 1)) + 1)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError) as error:
        raise OSError(error) from error
    if any(len(values) > most for values in columns.values()):
        raise past_the_limit(path)
    labels = {
        name: {_shown(code): label for code, label in own.items()} for name, own in about.variable_value_labels.items()
    }
    for name in (name for name, own in labels.items() if any(map(is_beyond_a_limit, own.values()))):
        coded = read(path, output_format="dict", usecols=[name], user_missing=True)[0][name]
        said = (labels[name].get(_shown(code), "") for code in coded)
        columns[name] = [
            label if own is None and is_beyond_a_limit(label) else own
            for own, label in zip(columns[name], said, strict=True)
        ]
    rows = (list(map(_shown, cells)) for cells in zip(*columns.values(), strict=True))
    return {"its data": Layout(enumerate(itertools.chain([list(columns)], rows)), labels=labels)}


def _sheets(path: Path) -> dict[str, Layout]:
    import openpyxl

    with zipfile.ZipFile(path) as archive:
        _check_size(path, sum(entry.file_size for entry in archive.infolist()))
        has_formulas = any(FORMULA.search(archive.read(name)) for name in archive.namelist() if "worksheets/" in name)
        # Programs that write a formula without computing it leave it empty, or else put 0 and set this flag.
        is_uncomputed = has_formulas and b'fullCalcOnLoad="1"' in archive.read("xl/workbook.xml")

    book, unsaved = openpyxl.load_workbook(path, data_only=True), set()
    for sheet in openpyxl.load_workbook(path).worksheets if has_formulas else ():
        for place in (place for place, cell in _cells(sheet).items() if cell.data_type == "f"):
            saved = book[sheet.title].cell(*place)
            if saved.data_type == "n" and (saved.value is None or (is_uncomputed and not saved.value)):
                unsaved.add((sheet.title, place))

    def rows(sheet: Any) -> Iterator[Row]:
        filled: dict[int, dict[int, str]] = defaultdict(dict)
        for (row, column), cell in _cells(sheet).items():
            is_unsaved = (sheet.title, (row, column)) in unsaved
            if shown := UNSAVED_FORMULA if is_unsaved else _shown(cell.value, cell.number_format):
                filled[row][column] = shown
        # Cells that are merged downwards all hold the value.
        for merged in sheet.merged_cells.ranges:
            value = filled[merged.min_row].get(merged.min_col, "")
            for row in range(merged.min_row + 1, merged.max_row + 1):
                filled[row][merged.min_col] = value
        used = sorted({column for cells in filled.values() for column in cells})
        if len(used) * len(filled) > MAX_CELLS:
            raise past_the_limit(path)
        yield from ((row, [filled[row].get(column, "") for column in used]) for row in sorted(filled))

    return {
        f"sheet {sheet.title}": Layout(rows(sheet), {row for row, own in sheet.row_dimensions.items() if own.hidden})
        for sheet in book.worksheets
        if sheet.sheet_state == "visible"
    }


def _cells(sheet: Any) -> dict[tuple[int, int], Any]:
    """Those that the file holds. Going through the rows would make every cell up to the furthest stray one."""
    return sheet._cells


def _shown(value: object, number_format: str | None = None) -> str:
    if isinstance(value, int | float) and not isinstance(value, bool) and float(value).is_integer():
        # The format 0000 is how a spreadsheet keeps an id's leading zeros.
        return str(int(value)).zfill(len(number_format) if number_format and not number_format.strip("0") else 0)
    return "" if value is None else str(value).removesuffix(" 00:00:00")
