"""A table of results, and its TSV and LaTeX forms."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from brainkin.files import write_text, write_tsv
from brainkin.layout import Layout
from brainkin.report.catalogue import Exhibit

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


@dataclass(frozen=True)
class Sheet:
    header: list[str]
    rows: list[list[Any]]


def percent(value: float | None) -> str:
    return "" if value is None or math.isnan(value) else f"{100 * value:.1f}"


def span(interval: Sequence[float]) -> str:
    return " to ".join(map(percent, interval)).replace("-", "−")


def probability(p: float | None) -> str:
    return "" if p is None or math.isnan(p) else "< 0.001" if p < 0.001 else f"{p:.3f}"


def write_sheet(layout: Layout, exhibit: Exhibit, sheet: Sheet, is_simulated: bool) -> None:
    write_tsv(layout.table(exhibit.name, "tsv"), sheet.header, sheet.rows, simulated=is_simulated)
    lines = [" & ".join(map(_latex, row)) + r" \\" for row in (sheet.header, *sheet.rows)]
    mark = "Simulated data. " if is_simulated else ""
    caption = _latex(f"{mark}{exhibit.title}. {exhibit.caption}")
    opening = [
        r"\begin{table}",
        r"\centering\small",
        rf"\caption{{{caption}}}",
        rf"\begin{{tabular}}{{{'l' * len(sheet.header)}}}",
    ]
    body = [r"\hline", lines[0], r"\hline", *lines[1:], r"\hline"]
    write_text(layout.table(exhibit.name, "tex"), "\n".join([*opening, *body, r"\end{tabular}", r"\end{table}", ""]))


def _latex(value: Any) -> str:
    return re.sub("|".join(map(re.escape, LATEX)), lambda match: LATEX[match[0]], str(value))
