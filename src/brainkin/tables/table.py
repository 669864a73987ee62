"""A table of text cells, each of which remembers where it came from."""

import difflib
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from brainkin.common.wording import first_few
from brainkin.errors import InputError
from brainkin.tables import cells as text
from brainkin.tables.formats import UNSAVED_FORMULA

# ADNI writes -1 and -4 for a missing value in these columns, none of which can be negative.
ADNI_COLUMNS = frozenset(
    map(
        text.canonical,
        "ABETA ABETA142 ADAS11 ADAS13 ADASQ4 AGE APOE4 AVDELTOT AVDEL30MIN AVTOT6 CDGLOBAL CDRSB DIAGNOSIS FAQ "  # noqa: SIM905
        "FAQTOTAL LDELTOTAL LIMMTOTAL MMSCORE MMSE MOCA PTAU PTAU181P PTEDUCAT PTGENDER RAVLT_immediate TAU TOTAL11 "
        "TOTALMOD TOTSCORE TRABSCOR".split(),
    )
)
ADNI_MISSING = (-1.0, -4.0)
ADNI_SPELLINGS = frozenset({"-1", "-4", "-1.0", "-4.0"})
ADNI_KEYS = ("RID", "PTID", "VISCODE")
PLAIN_NUMBERS = re.compile(r"(?:(?:-?\d{1,30}+(?:\.\d++)?+(?:[eE][+-]?\d{1,2}+)?+)?+;)*+", re.ASCII)
MOST_FAULTS = 100


@dataclass(frozen=True, eq=False)
class Column:
    """Cells are tidied on first use, since a study reads a few of a table's hundreds of columns."""

    name: str
    written: np.ndarray  # of str objects
    places: np.ndarray  # such as "visits.csv, row 7"
    decimal: str | None = text.POINT  # the mark of its file, if that is known
    labels: Mapping[str, str] = field(default_factory=dict)  # of its codes, in a file of SPSS, Stata or SAS
    kind: str = ""  # the column of a long table that its values came from

    @classmethod
    def of(cls, name: str, cells: Sequence[str], places: Sequence[str] | np.ndarray, decimal: str | None) -> Column:
        return cls(name, np.array(cells, object), np.asarray(places, object), decimal)

    @cached_property
    def cells(self) -> list[str]:
        """A missing value is empty."""
        if UNSAVED_FORMULA in self.written:
            places = [self.where(row) for row in np.flatnonzero(self.written == UNSAVED_FORMULA).tolist()]
            advice = "Open the file in a spreadsheet program, and save it again."
            raise InputError(
                f"{places[0]}, and {len(places) - 1} more of its cells: a formula has no saved value. {advice}"
            )
        cells = list(map(text.content, self.written))
        words = set(cells) - {""}
        # Beside a plus, or as the only other answer in its column, a dash is a minus.
        if "+" in words or (len(words) == 1 and not text.readings(*words)):
            return [
                "-" if text.tidy(written) in text.DASHES else cell
                for cell, written in zip(cells, self.written, strict=True)
            ]
        return cells

    def with_cells(self, cells: Sequence[str], places: Sequence[str] | None = None) -> Column:
        return replace(
            self, written=np.array(cells, object), places=self.places if places is None else np.array(places, object)
        )

    def labelled(self, named: Iterable[str] = ()) -> Column:
        """With its codes as their labels, unless the config has `named` the codes themselves."""
        if not self.labels or set(map(text.token, named)) & set(self.tokens):
            return self
        return self.with_cells([self.labels.get(cell, cell) for cell in self.cells])

    def take(self, rows: Sequence[int] | np.ndarray) -> Column:
        return replace(self, written=self.written[rows], places=self.places[rows])

    def where(self, row: int) -> str:
        return f"{self.places[row]}, column {self.name}"

    @property
    def confirming(self) -> str:
        """The line of a config which says that its odd values are true."""
        return f"`confirmed: {{values: [{text.quoted(self.name)}]}}`"

    @cached_property
    def plain_numbers(self) -> np.ndarray | None:
        """If every cell is blank or a number as programs write them. A wide panel then needs no cell read alone."""
        joined = ";".join([*self.cells, ""])
        if self.decimal != text.POINT or joined.count(";") != len(self.cells) or not PLAIN_NUMBERS.fullmatch(joined):
            return None
        return np.array([float(cell) if cell else math.nan for cell in self.cells])

    @cached_property
    def mark(self) -> str | None:
        """The decimal mark that the column's own cells prove, or else its file's. None if they disagree."""
        proven = text.decimal_marks(self.cells)
        if not proven:
            return self.decimal
        return proven.pop() if len(proven) == 1 else None

    @cached_property
    def tokens(self) -> list[str | float]:
        if (numbers := self.plain_numbers) is not None:
            return [number if cell else "" for cell, number in zip(self.cells, numbers.tolist(), strict=True)]
        known = {cell: text.token(cell, self.mark) for cell in set(self.cells)}
        return [known[cell] for cell in self.cells]

    def without_codes(self, codes: Iterable[str], *, is_adni: bool = False) -> Column:
        """With the given missing codes made blank, and ADNI's too: in its own columns, and all over its own tables."""
        blank, is_known = {text.token(code) for code in codes}, text.canonical(self.name) in ADNI_COLUMNS
        if is_known or (is_adni and not ADNI_SPELLINGS.isdisjoint(self.written)):
            numbers = {value for value in self.tokens if isinstance(value, float)}
            negatives = {value for value in numbers if value < 0}
            is_signed_scale = not is_known and numbers <= {-1, 0, 1, 2}
            # Other negative values mean that the column was transformed, so -1 is a value.
            if negatives - blank <= set(ADNI_MISSING) and not is_signed_scale:
                blank |= negatives
        if not blank:
            return self
        return self.with_cells(["" if t in blank else c for c, t in zip(self.cells, self.tokens, strict=True)])

    def numbers(self) -> np.ndarray:
        """NaN where missing, and infinite beyond a limit that has no number."""
        if self.plain_numbers is not None:
            return self.plain_numbers.copy()
        values = {cell: self._number(cell) for cell in dict.fromkeys(self.cells)}
        if faults := [cell for cell, value in values.items() if value is None]:
            problems = [
                f"{self.where(self.cells.index(cell))}: {self._fault(cell, faults)}" for cell in faults[:MOST_FAULTS]
            ]
            raise InputError(*first_few(problems, f"column {self.name}"))
        return np.array([values[cell] for cell in self.cells], float)

    def is_number(self, cell: str) -> bool:
        return self._number(cell) is not None

    def _number(self, cell: str) -> float | None:
        found = text.quantities(cell) if cell else {text.POINT: math.nan}
        return next(iter(found.values())) if len(set(found.values())) == 1 else found.get(self.mark or "")

    def _fault(self, cell: str, faults: list[str]) -> str:
        if found := text.quantities(cell):
            return (
                f"{cell!r} is ambiguous: it may be {found['.']:g} or {found[',']:g}. "
                "Save the table as xlsx, or with decimal points, commas between cells and no thousands separators."
            )
        rows = f" ({self.cells.count(cell)} rows have it)" if self.cells.count(cell) > 1 else ""
        if any(map(str.isdigit, cell)):
            return f"{cell!r} is not a number{rows}. Correct it."
        words = ", ".join(text.quoted(own) for own in faults[:MOST_FAULTS] if not any(map(str.isdigit, own)))
        line = f"{{{text.quoted(self.name)}: [{words}]}}"
        return (
            f"{cell!r} is not a number{rows}. If it means too low to detect, add `below_limit: {line}`. "
            f"If it means not measured, add `missing: {line}`."
        )


@dataclass(frozen=True)
class Table:
    name: str
    columns: list[Column]

    def __len__(self) -> int:
        return len(self.columns[0].written)

    def __contains__(self, name: str) -> bool:
        return text.canonical(name) in self._by_name

    def __getitem__(self, name: str) -> Column:
        """Letter case and spacing do not matter, unless they are all that tells two columns apart."""
        found = self._by_name.get(text.canonical(name), [])
        found = [column for column in found if column.name == name] or found
        if not found:
            close = difflib.get_close_matches(text.canonical(name), self._by_name, n=1)
            names = ", ".join(column.name for column in self.columns[:30])
            hint = f"Did you mean {self._by_name[close[0]][0].name}?" if close else f"Its columns: {names}."
            raise InputError(f"{self.name} has no column {name!r}. {hint}")
        if any(column.cells != found[0].cells for column in found[1:]):
            raise InputError(f"{self.name} has {len(found)} different columns named {name!r}. Rename all but one.")
        return found[0]

    def get(self, name: str) -> Column | None:
        return self[name] if name in self else None  # noqa: SIM401

    def require(self, names: Iterable[str]) -> list[Column]:
        """A long table's column of values stands for all the columns that were made from it."""
        return [column for name in names for column in self._by_kind.get(text.canonical(name)) or [self[name]]]

    def with_codes_read(self, missing: dict[str, list[str]], below_limit: dict[str, list[str]]) -> Table:
        """Each gives, by column, the codes that mean so."""
        is_adni = any(key in self for key in ADNI_KEYS)
        blank, low = ({text.canonical(name): codes for name, codes in own.items()} for own in (missing, below_limit))

        def read(column: Column) -> Column:
            names = text.canonical(column.name), text.canonical(column.kind)
            if tokens := {text.token(code) for name in names for code in low.get(name, ())}:
                column = column.with_cells(
                    ["<LOD" if t in tokens else c for c, t in zip(column.cells, column.tokens, strict=True)]
                )
            # To drop the lowest or the highest values would bias the rest, so <LOD is never missing.
            codes = (code for name in names for code in blank.get(name, ()))
            return column.without_codes(
                [code for code in codes if not math.isinf(text.quantities(code).get(text.POINT, 0))], is_adni=is_adni
            )

        return Table(self.name, list(map(read, self.columns)))

    def replacing(self, changed: Iterable[Column]) -> Table:
        by_name = {column.name: column for column in changed}
        return Table(self.name, [by_name.get(column.name, column) for column in self.columns]) if by_name else self

    def without_columns(self, names: Iterable[str]) -> Table:
        dropped = self.require(names)
        return Table(self.name, [column for column in self.columns if column not in dropped])

    def take(self, rows: Sequence[int] | np.ndarray) -> Table:
        rows = np.asarray(rows, int)
        if np.array_equal(rows, np.arange(len(self))):
            return self
        return Table(self.name, [column.take(rows) for column in self.columns])

    @cached_property
    def _by_name(self) -> dict[str, list[Column]]:
        named: dict[str, list[Column]] = {}
        for column in self.columns:
            named.setdefault(text.canonical(column.name), []).append(column)
        return named

    @cached_property
    def _by_kind(self) -> dict[str, list[Column]]:
        kinds = {column.kind for column in self.columns} - {""}
        return {text.canonical(kind): [column for column in self.columns if column.kind == kind] for kind in kinds}


def listed_table(name: str, rows: list[dict[str, str | None]]) -> Table:
    places = [f"{name}, item {number + 1}" for number in range(len(rows))]
    names = dict.fromkeys(key for row in rows for key in row)
    return Table(name, [Column.of(key, [row.get(key) or "" for row in rows], places, text.POINT) for key in names])
