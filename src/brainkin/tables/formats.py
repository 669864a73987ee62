"""The rows of a CSV, TSV or xlsx file, under each way in which it might be meant: a separator, or a sheet."""

import csv
import io
import itertools
import json
import re
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from brainkin.errors import InputError

MAX_MEGABYTES = 200
MAX_ROWS = 1_000_000
MAX_COLUMNS = 20_000
MAX_LINE_CHARACTERS = 100 * MAX_COLUMNS
SEPARATORS = ",\t;| "
OTHER_FORMATS = (".xls", ".ods", ".sav", ".dta", ".rda", ".rds", ".gz", ".zip")
LINE = re.compile(r"[^\r\n]+(?:\r\n?|\n|$)|\r\n?|\n")
FORMULA = re.compile(rb"<(\w+:)?f[ >]")
FILLED_LINE = re.compile(rf'[^{SEPARATORS}\s"][^\r\n]*')

UNSAVED_FORMULA = "#NO SAVED VALUE"

Row = tuple[int, list[str]]  # its number in the file, and its cells as written


def layouts_of(path: Path) -> dict[str, Iterator[Row]]:
    """Rows are read only when asked for."""
    if path.suffix.lower() in OTHER_FORMATS:
        raise InputError(f"{path}: {path.suffix} files are not read. Save it as CSV, TSV or xlsx.")
    _check_size(path, path.stat().st_size)
    return _sheets(path) if path.suffix.lower() in (".xlsx", ".xlsm") else _separated(path)


def read_text(path: Path) -> str:
    """Unicode, or else Windows-1252, in which Excel saves a CSV."""
    content = path.read_bytes()
    try:
        return content.decode(json.detect_encoding(content))
    except UnicodeDecodeError:
        return content.decode("cp1252", "replace")


def past_the_limit(path: Path) -> InputError:
    return InputError(f"{path} is past the limit of {MAX_ROWS:,} rows and {MAX_COLUMNS:,} columns. Split it.")


def _check_size(path: Path, size: int) -> None:
    if size > MAX_MEGABYTES * 1e6:
        raise InputError(f"{path} holds {size / 1e6:.0f} MB, past the limit of {MAX_MEGABYTES} MB. Keep fewer columns.")


def _separated(path: Path) -> dict[str, Iterator[Row]]:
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

    return {separator: rows(separator) for separator in SEPARATORS}


def _sheets(path: Path) -> dict[str, Iterator[Row]]:
    import openpyxl

    with zipfile.ZipFile(path) as archive:
        _check_size(path, sum(entry.file_size for entry in archive.infolist()))
        has_formulas = any(FORMULA.search(archive.read(name)) for name in archive.namelist() if "worksheets/" in name)
        # Programs that write a formula without computing it leave it empty, or else put 0 and set this flag.
        is_uncomputed = has_formulas and b'fullCalcOnLoad="1"' in archive.read("xl/workbook.xml")

    def opened(*, values: bool) -> Any:
        return openpyxl.load_workbook(io.BytesIO(path.read_bytes()), read_only=True, data_only=values)

    def cells_of(sheet: Any) -> Iterator[Any]:
        sheet.reset_dimensions()  # Some programs state them wrongly.
        return sheet.iter_rows()

    def shown(cell: Any, written: Any) -> str:
        if (
            written.data_type == "f"
            and cell.data_type == "n"
            and (cell.value is None or (is_uncomputed and not cell.value))
        ):
            return UNSAVED_FORMULA
        return _shown(cell.value, cell.number_format)

    def rows(sheet: Any) -> Iterator[Row]:
        formulas = cells_of(opened(values=False)[sheet.title]) if has_formulas else None
        for number, cells in enumerate(cells_of(sheet), start=1):
            yield number, list(map(shown, cells, next(formulas) if formulas else cells, strict=False))

    sheets = (sheet for sheet in opened(values=True).worksheets if sheet.sheet_state == "visible")
    return {f"sheet {sheet.title}": rows(sheet) for sheet in sheets}


def _shown(value: object, number_format: str | None) -> str:
    if isinstance(value, int | float) and not isinstance(value, bool) and float(value).is_integer():
        # The format 0000 is how a spreadsheet keeps an id's leading zeros.
        return str(int(value)).zfill(len(number_format) if number_format and not number_format.strip("0") else 0)
    return "" if value is None else str(value).removesuffix(" 00:00:00")
