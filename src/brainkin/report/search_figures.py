"""The biomarker paper's figures of its search over subsets."""

from typing import TYPE_CHECKING

import numpy as np

from brainkin.evaluation.ranking import Search
from brainkin.learning.search import EXHAUSTIVE_LIMIT
from brainkin.report import exhibit
from brainkin.report.drawing import BLUE, GREY, RED, blank_figure, draw_confusion, panels, short
from brainkin.report.findings import Findings

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

SIZES_SHOWN = 5
FEATURES_SHOWN = 24
FEATURE_INCHES = 0.17


@exhibit.figure(
    "The path of each search",
    "After the biomarker paper's Figure 6. Each column is a step, and dots are the features then in the subset.",
    when=exhibit.runs("smote_knn"),
)
def search_paths(found: Findings) -> Figure:
    searches = found.ranking.searches
    subsets = sorted((step.features for search in searches.values() for step in search.path), key=len)
    used = list(dict.fromkeys(name for subset in subsets for name in subset))
    names = used[:FEATURES_SHOWN]
    height = FEATURE_INCHES * len(names)
    figure = blank_figure(2.4 + height)
    scores, members = figure.subplots(2, len(searches), sharex="col", sharey="row", height_ratios=[1.3, height + 0.2])
    for above, below, (name, search) in zip(scores, members, searches.items(), strict=True):
        val_p = [100 * step.val_p for step in search.path]
        above.plot(range(1, len(val_p) + 1), val_p, "o-", color=BLUE, markersize=4)
        above.axhline(100 * found.ranking.subsets[0].val_p, color=GREY, linestyle=":", linewidth=1)
        above.set_title(name.capitalize())
        _draw_members(below, search, names)
    scores[0].set_ylabel("val(P), %")
    members[0].set_yticks(range(len(names)), [short(name, 20) for name in names])
    members[0].set(
        ylim=(len(names) - 0.5, -0.5), ylabel=f"{len(names)} of {len(used)} features" if names != used else ""
    )
    return figure


@exhibit.figure(
    "The best and the worst subset of each size",
    "The biomarker paper's Figure 7: percent of each true class (rows), over the ten validation splits.",
    when=lambda study: "smote_knn" in study.methods and len(study.features) <= EXHAUSTIVE_LIMIT,
)
def best_and_worst(found: Findings) -> Figure:
    subsets = found.ranking.subsets
    sizes = sorted({row.size for row in subsets})[:SIZES_SHOWN]
    figure, grid = panels(2 * len(sizes), len(sizes), 2.3)
    for column, size in enumerate(sizes):
        ranked = [row for row in subsets if row.size == size]
        for axes, row in ((grid[column], ranked[0]), (grid[len(sizes) + column], ranked[-1])):
            title = ", ".join(short(name, 22) for name in row.features)
            draw_confusion(axes, np.array(row.confusion), found.class_names, title, as_percent=True)
            axes.set_xlabel(f"val(P) {100 * row.val_p:.1f}%", fontsize=8)
    grid[0].set_ylabel("Best")
    grid[len(sizes)].set_ylabel("Worst")
    return figure


def _draw_members(axes: Axes, search: Search, names: list[str]) -> None:
    steps = range(1, len(search.path) + 1)
    for number, step in zip(steps, search.path, strict=True):
        rows = [row for row, feature in enumerate(names) if feature in step.features]
        colour = RED if step.features == search.best.features else GREY
        axes.plot([number] * len(rows), rows, "o", color=colour, markersize=4)
    axes.set(xticks=steps, xlabel="Step (the best in red)", xlim=(0.5, len(steps) + 0.5))
