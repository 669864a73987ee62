"""The biomarker paper's figures: its search over subsets, and classes, votes and SMOTE on two features."""

from typing import TYPE_CHECKING

import numpy as np
import scipy

from brainkin.papers import published
from brainkin.papers.biomarkers.biomarker_tables import ranking_of
from brainkin.papers.biomarkers.plane import Plane, bhattacharyya_distance, has_a_plane
from brainkin.papers.biomarkers.ranking import Search
from brainkin.papers.search import EXHAUSTIVE_LIMIT
from brainkin.report import exhibit
from brainkin.report.drawing import BLUE, GREY, ORANGE, RED, blank_figure, draw_confusion, panels, short
from brainkin.report.findings import Findings

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

SIZES_SHOWN = 5
FEATURES_SHOWN = 24
FEATURE_INCHES = 0.17
MESH = 120
MOST_POINTS = 400
SHADES = ["#b7d7ec", "white", "#f6d2b4"]


@exhibit.figure(
    "The path of each search",
    "After the biomarker paper's Figure 6. Each column is a step, and dots are the features then in the subset.",
    when=exhibit.runs("smote_knn"),
)
def search_paths(found: Findings) -> Figure:
    ranking = ranking_of(found)
    searches = ranking.searches
    subsets = sorted((step.features for search in searches.values() for step in search.path), key=len)
    used = list(dict.fromkeys(name for subset in subsets for name in subset))
    names = used[:FEATURES_SHOWN]
    height = FEATURE_INCHES * len(names)
    figure = blank_figure(2.4 + height)
    scores, members = figure.subplots(2, len(searches), sharex="col", sharey="row", height_ratios=[1.3, height + 0.2])
    for above, below, (name, search) in zip(scores, members, searches.items(), strict=True):
        val_p = [100 * step.val_p for step in search.path]
        above.plot(range(1, len(val_p) + 1), val_p, "o-", color=BLUE, markersize=4)
        above.axhline(100 * ranking.subsets[0].val_p, color=GREY, linestyle=":", linewidth=1)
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
    subsets = ranking_of(found).subsets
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


@exhibit.figure(
    "Class densities and decision regions",
    "The biomarker paper's Figure 1, on the two features that best part the first class from the last.",
    when=has_a_plane,
    shows_people=True,
)
def densities(found: Findings) -> Figure:
    plane = Plane.of(found)
    figure, grid = panels(3, 3, 2.8)
    ends = _ends(plane, MOST_POINTS)
    x, y = _mesh(plane)
    for axes, rows, colours in zip(grid, ends, ("Blues", "Oranges"), strict=False):
        members = plane.points[plane.classes == plane.classes[rows[0]]]
        counts = np.histogramdd(members, MESH, [x[[0, -1]], y[[0, -1]]])[0]
        density = scipy.ndimage.gaussian_filter(counts, MESH / 7 / len(rows) ** (1 / 6) / 1.5)
        axes.contourf(x, y, density.T, np.linspace(0.05, 1, 8) * density.max(), cmap=colours)
        _label(axes, plane, f"Density of {short(found.class_names[plane.classes[rows[0]]])}")
    _regions(grid[2], found, plane, ends, 3, "k = 3")
    return figure


@exhibit.figure(
    "Decision regions against k",
    "The biomarker paper's Figure 2, with equal classes of up to 50. Shading is the share of the vote.",
    when=has_a_plane,
    shows_people=True,
)
def regions_by_k(found: Findings) -> Figure:
    plane = Plane.of(found)
    figure, grid = panels(3, 3, 2.8)
    ends = _ends(plane, min(50, *np.bincount(plane.classes)[[0, -1]]))
    for axes, k in zip(grid, (1, 5, 9), strict=True):
        _regions(axes, found, plane, ends, k, f"k = {k}")
    return figure


@exhibit.figure(
    "Decision regions against imbalance",
    "The biomarker paper's Figure 3, at k = 5. A class that loses rows loses ground.",
    when=has_a_plane,
    shows_people=True,
)
def regions_by_imbalance(found: Findings) -> Figure:
    plane = Plane.of(found)
    figure, grid = panels(3, 3, 2.8)
    first, last = _ends(plane, min(MOST_POINTS, *np.bincount(plane.classes)[[0, -1]]))
    for axes, removed in zip(grid, (75, 50, 25), strict=True):
        kept = first[: max(1, len(first) * (100 - removed) // 100)]
        _regions(axes, found, plane, [kept, last], 5, f"{removed}% of {short(found.class_names[0])} removed")
    return figure


@exhibit.figure(
    "What SMOTE adds",
    "The biomarker paper's Figures 4 and 5. Crosses are synthetic, and d is the Bhattacharyya distance between "
    "the class and its oversampled self.",
    when=has_a_plane,
    shows_people=True,
)
def smote(found: Findings) -> Figure:
    plane = Plane.of(found)
    figure, grid = panels(6, 3, 2.6)
    smallest = int(np.bincount(plane.classes).argmin())
    for axes, (neighbours, amount, _) in zip(grid, [(5, 0, 0), *published.BHATTACHARYYA], strict=True):
        own, grown = plane.oversampled(smallest, neighbours, amount)
        axes.plot(*own[:MOST_POINTS].T, "o", color=BLUE, markersize=2.5)
        added = grown[len(own) :][: MOST_POINTS * amount // 100]
        axes.plot(*added.T, "x", color=ORANGE, markersize=3, markeredgewidth=0.7)
        title = f"k = {neighbours}, {amount}% added, d = {bhattacharyya_distance(own, grown):.4f}"
        axes.set(xlabel=short(plane.names[0]), ylabel=short(plane.names[1]))
        axes.set_title(title if amount else f"{short(found.class_names[smallest])}, as measured")
    return figure


def _ends(plane: Plane, count: int) -> list[np.ndarray]:
    """Random rows of the first class and of the last."""
    rng = np.random.default_rng(0)
    return [rng.permutation(np.flatnonzero(plane.classes == number))[:count] for number in (0, plane.classes.max())]


def _mesh(plane: Plane) -> np.ndarray:
    margin = 0.3 * plane.scale
    return np.linspace(plane.points.min(axis=0) - margin, plane.points.max(axis=0) + margin, MESH).T


def _label(axes: Axes, plane: Plane, title: str) -> None:
    x, y = _mesh(plane)
    axes.set(title=title, xlabel=short(plane.names[0]), ylabel=short(plane.names[1]), xlim=x[[0, -1]], ylim=y[[0, -1]])


def _regions(axes: Axes, found: Findings, plane: Plane, ends: list[np.ndarray], k: int, title: str) -> None:
    from matplotlib.colors import LinearSegmentedColormap

    from brainkin.learning.neighbours import Neighbourhood, Sample

    rows = np.concatenate(ends)
    x, y = _mesh(plane)
    sample = Sample(plane.points[rows] / plane.scale, np.repeat([0, 1], [len(part) for part in ends]), rows)
    mesh = np.stack(np.meshgrid(x, y), axis=-1).reshape(-1, 2) / plane.scale
    shares = Neighbourhood.of(mesh, sample, k).votes(np.array([k]), np.ones(2), False)[1][0, :, 1].reshape(MESH, MESH)
    axes.contourf(x, y, shares, (np.arange(k + 2) - 0.5) / k, cmap=LinearSegmentedColormap.from_list("vote", SHADES))
    if shares.min() < 0.5 < shares.max():
        axes.contour(x, y, shares, [0.5], colors="black", linewidths=0.7)
    for part, style, colour in zip(ends, "o^", (BLUE, RED), strict=True):
        name = short(found.class_names[plane.classes[part[0]]], 12)
        axes.plot(*plane.points[part].T, style, color=colour, markersize=2.5, label=name)
    axes.legend(
        fontsize=8, handletextpad=0, markerscale=1.6, frameon=True, framealpha=0.9, borderpad=0.2, edgecolor="none"
    )
    _label(axes, plane, title)
