"""The look that all figures share, and how they are saved."""

import math
import textwrap
import warnings
from collections.abc import Sequence

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from brainkin.files import atomic
from brainkin.inputs.checked import Inputs
from brainkin.report.catalogue import exhibits
from brainkin.report.findings import Findings

WIDTH_INCHES = 8.5
# Okabe and Ito's colours, which readers with colour blindness can tell apart.
BLUE, ORANGE, RED, GREY = "#0072b2", "#e69f00", "#d55e00", "#6b7280"
STYLE = {
    "font.size": 9,
    "axes.titlesize": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "text.parse_math": False,  # A $ in a user's name stays a $.
    "svg.fonttype": "none",
    "svg.hashsalt": "brainkin",
}


def write_figures(inputs: Inputs, module: str) -> None:
    # The SVG keeps its text as text, so the viewer's fonts supply any glyph that matplotlib's lack.
    warnings.filterwarnings("ignore", "Glyph .* missing")
    studies = {study: Findings(inputs, study) for study in inputs.methods}
    for exhibit in (exhibit for exhibit in exhibits(inputs) if exhibit.module == module):
        with matplotlib.rc_context(STYLE), atomic(inputs.layout.figure(exhibit.name)) as partial:  # type: ignore[arg-type]
            figure = studies[exhibit.study].make(exhibit)
            if inputs.is_simulated:
                figure.suptitle("Simulated data", x=0.995, ha="right", color=RED, fontsize=9, fontweight="bold")
            figure.savefig(partial, dpi=150, metadata={"Date": None, "Creator": "brainkin"})


def panels(count: int, columns: int, height: float) -> tuple[Figure, list[Axes]]:
    """`count` axes in rows that are each `height` inches high."""
    rows = math.ceil(count / columns)
    figure = Figure((WIDTH_INCHES, rows * height + 0.2), layout="constrained")
    return figure, [figure.add_subplot(rows, columns, at + 1) for at in range(count)]


def short(text: str, width: int = 28) -> str:
    return text if len(text) <= width else text[: width - 1] + "…"


def draw_confusion(
    axes: Axes, confusion: np.ndarray, names: Sequence[str], title: str, *, as_percent: bool = False
) -> None:
    shares = confusion / np.maximum(confusion.sum(axis=1, keepdims=True), 1)
    ticks, labels = np.arange(len(names)), [short(name, 9) for name in names]
    edges = np.arange(len(names) + 1) - 0.5
    axes.pcolormesh(edges, edges, shares, cmap="Blues", vmin=0, vmax=1)
    for (row, column), share in np.ndenumerate(shares):
        text = f"{100 * share:.0f}" if as_percent else f"{confusion[row, column]}"
        axes.text(column, row, text, ha="center", va="center", color="white" if share > 0.55 else "black")
    axes.set(xticks=ticks, yticks=ticks, xticklabels=labels, yticklabels=labels, aspect="equal", ylim=edges[[-1, 0]])
    lines = textwrap.wrap(title, 24, max_lines=4, placeholder=" …")
    axes.set_title("\n".join(lines), fontsize=7.5 if as_percent else 9)
    axes.tick_params(length=0, labelsize=8)
    axes.spines[:].set_visible(False)
