"""A table of results, and its TSV and LaTeX forms."""

import math
import re
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from brainkin.common.files import write_text, write_tsv
from brainkin.report.exhibit import Exhibit

HEADING_WIDTH, CELL_WIDTH = 10, 26  # in characters
LATEX = {character: f"\\{character}" for character in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",
    "*": "{*}",
    "±": r"$\pm$",
    "−": "$-$",
    "χ": r"$\chi$",
    "²": "$^2$",
    "\n": " ",
}


class Shown(str):
    """A cell as a reader sees it. Its plain numbers go to the TSV file, each under its column's name and an ending."""

    numbers: dict[str, float]

    def __new__(cls, text: str, numbers: dict[str, float]) -> Shown:
        shown = super().__new__(cls, text.replace("-", "−"))
        shown.numbers = numbers
        return shown


@dataclass(frozen=True)
class Sheet:
    header: list[str]
    rows: list[list[Any]]

    def without_empty_columns(self) -> Sheet:
        kept = [at for at in range(len(self.header)) if any(row[at] != "" for row in self.rows)]
        return Sheet([self.header[at] for at in kept], [[row[at] for at in kept] for row in self.rows])

    def plain(self) -> Sheet:
        """With one number in a cell."""
        parts = [
            [cell.numbers if isinstance(cell, Shown) else {"": cell} if cell != "" else {} for cell in row]
            for row in self.rows
        ]
        endings = [
            dict.fromkeys(ending for row in parts for ending in row[at]) or {"": None} for at in range(len(self.header))
        ]
        header = [f"{name} {ending}".strip() for name, own in zip(self.header, endings, strict=True) for ending in own]
        return Sheet(
            header,
            [[cell.get(ending) for cell, own in zip(row, endings, strict=True) for ending in own] for row in parts],
        )


def number(value: float | None, digits: int = 2, interval: Sequence[float] | None = None, sign: str = "") -> str:
    if value is None or math.isnan(value):
        return ""
    text = f"{value:{sign}z.{digits}f}"
    if interval is None:
        return Shown(text, {"": value})
    low, high = interval
    return Shown(f"{text} ({low:{sign}z.{digits}f} to {high:{sign}z.{digits}f})", {"": value, "low": low, "high": high})


def percent(value: float | None, interval: Sequence[float] | None = None, sign: str = "") -> str:
    return number(
        None if value is None else 100 * value, 1, [100 * end for end in interval] if interval else None, sign
    )


def mean_and_deviation(mean: float, deviation: float, digits: int | None = None) -> str:
    if digits is None:
        digits = int(np.clip(1 - np.floor(np.log10(deviation or 1)), 0, 6))
    return Shown(f"{mean:.{digits}f} ± {deviation:.{digits}f}", {"": mean, "SD": deviation})


def summed_up(values: np.ndarray) -> str:
    values = values[np.isfinite(values)]
    return mean_and_deviation(values.mean(), values.std(ddof=1)) if len(values) > 1 else ""


def count_of(count: int, total: int) -> str:
    return Shown(f"{count:,} ({count / total:.0%})", {"": count, "percent": 100 * count / total}) if total else ""


def span(interval: Sequence[float]) -> str:
    return " to ".join(map(percent, interval))


def probability(p: float | None) -> str:
    return "" if p is None or math.isnan(p) else Shown("< 0.001" if p < 0.001 else f"{p:.3f}", {"": p})


def write_sheet(files: Sequence[Path], exhibit: Exhibit, sheet: Sheet, caption: str, is_simulated: bool) -> None:
    as_tsv, as_latex = files
    write_tsv(as_tsv, *vars(sheet.plain()).values(), simulated=is_simulated)
    caption = f"{exhibit.title}. {caption}"
    lines = [
        r"\begin{table}",
        r"\centering\footnotesize\setlength{\tabcolsep}{5pt}",
        rf"\caption{{{_latex(f'Simulated data. {caption}' if is_simulated else caption)}}}",
        rf"\smallskip\begin{{tabular}}{{{'l' * len(sheet.header)}}}",
        r"\hline",
        _latex_row(sheet.header, HEADING_WIDTH),
        r"\hline",
        *(_latex_row(row, CELL_WIDTH) for row in sheet.rows),
        r"\hline",
        r"\end{tabular}",
        r"\end{table}",
    ]
    write_text(as_latex, "\n".join(lines) + "\n")


def _latex_row(cells: Sequence[Any], width: int) -> str:
    """Long cells are broken into lines here, so that the table needs no package to fit a page."""

    def wrapped(cell: Any) -> str:
        lines = list(map(_latex, textwrap.wrap(str(cell), width, break_long_words=False, break_on_hyphens=False)))
        return r"\begin{tabular}[t]{@{}l@{}}" + r"\\".join(lines) + r"\end{tabular}" if lines[1:] else "".join(lines)

    return " & ".join(map(wrapped, cells)) + r" \\"


def _latex(value: Any) -> str:
    return re.sub("|".join(map(re.escape, LATEX)), lambda match: LATEX[match[0]], str(value))
