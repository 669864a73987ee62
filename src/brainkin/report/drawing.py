"""The look that all figures share."""

import math
import textwrap
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

WIDTH_INCHES, NARROW_INCHES = 8.5, 3.8
NARROW_LABEL, NARROW_AXIS_LABEL = 21, 34  # in characters
# Okabe and Ito's colours, which readers with colour blindness can tell apart.
BLUE, ORANGE, RED, GREY = "#0072b2", "#e69f00", "#d55e00", "#6b7280"
COLOURS = (BLUE, ORANGE, "#009e73", "#cc79a7", "#56b4e9")
STYLE = {
    "font.size": 9,
    "axes.titlesize": 9,
    "axes.titley": 1.0,  # Searching for room above each panel is slow, and there is always some.
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "text.parse_math": False,  # A $ in a user's name stays a $.
    "figure.constrained_layout.h_pad": 0.1,  # The layout underrates the titles of square panels.
    "svg.fonttype": "none",
    "svg.hashsalt": "brainkin",
}


def blank_figure(height: float) -> Figure:
    from matplotlib.backends.backend_svg import FigureCanvasSVG
    from matplotlib.figure import Figure

    return FigureCanvasSVG(Figure((WIDTH_INCHES, height), dpi=72, layout="constrained")).figure


def panels(count: int, columns: int, height: float) -> tuple[Figure, list[Axes]]:
    """`count` axes in rows that are each `height` inches high."""
    rows = math.ceil(count / columns)
    figure = blank_figure(rows * height + 0.2)
    return figure, [figure.add_subplot(rows, columns, at + 1) for at in range(count)]


def make_narrow(figure: Figure) -> None:
    """Stack the panels of a figure that `panels` began, and break its long labels."""
    grid = [axes for axes in figure.axes if axes.get_subplotspec()]  # Colour bars follow their panels.
    rows, columns = grid[0].get_gridspec().get_geometry()  # type: ignore[union-attr]
    width, height = figure.get_size_inches()
    abreast = max(round(columns * NARROW_INCHES / width), 1)
    stack = figure.add_gridspec(math.ceil(len(grid) / abreast), abreast)
    for at, axes in enumerate(grid):
        axes.set_subplotspec(stack[at])
        axes.xaxis.label.set_text(textwrap.fill(axes.get_xlabel(), NARROW_AXIS_LABEL))
        labels = [textwrap.fill(label.get_text(), NARROW_LABEL) for label in axes.get_yticklabels()]
        if any("\n" in label for label in labels):
            axes.set_yticks(axes.get_yticks(), labels, fontsize=8)
            height = max(height, 0.8 + 0.15 * len(labels) * max(label.count("\n") + 1 for label in labels))
    if grid[0].images:  # They shrink with the width.
        height *= min(NARROW_INCHES / abreast / (width / columns) + 0.2, 1)
    figure.set_size_inches(NARROW_INCHES, height / rows * stack.nrows)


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
