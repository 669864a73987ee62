"""The biomarker paper's figures."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from scipy import ndimage

from brainkin import papers
from brainkin.learning.neighbours import Neighbourhood
from brainkin.learning.sampling import Sample, bhattacharyya
from brainkin.report.drawing import BLUE, GREY, ORANGE, RED, draw_confusion, panels, short
from brainkin.report.findings import Findings
from brainkin.report.plane import Plane

MESH = 120
MOST_POINTS = 400
SIZES_SHOWN = 5
FEATURES_SHOWN = 24
SHADES = LinearSegmentedColormap.from_list("vote", ["#b7d7ec", "white", "#f6d2b4"])


def densities(found: Findings) -> Figure:
    plane, (figure, grid) = Plane.of(found), panels(3, 3, 2.8)
    ends, (x, y) = _ends(plane, MOST_POINTS), _mesh(plane)
    for axes, rows, colours in zip(grid, ends, ("Blues", "Oranges"), strict=False):
        members = plane.points[plane.classes == plane.classes[rows[0]]]
        counts = np.histogramdd(members, MESH, [x[[0, -1]], y[[0, -1]]])[0]
        density = ndimage.gaussian_filter(counts, MESH / 7 / len(rows) ** (1 / 6) / 1.5)
        axes.contourf(x, y, density.T, np.linspace(0.05, 1, 8) * density.max(), cmap=colours)
        _label(axes, plane, f"Density of {short(found.class_names[plane.classes[rows[0]]])}")
    _regions(grid[2], found, plane, ends, 3, "k = 3")
    return figure


def regions_by_k(found: Findings) -> Figure:
    plane, (figure, grid) = Plane.of(found), panels(3, 3, 2.8)
    ends = _ends(plane, min(50, *np.bincount(plane.classes)[[0, -1]]))
    for axes, k in zip(grid, (1, 5, 9), strict=True):
        _regions(axes, found, plane, ends, k, f"k = {k}")
    return figure


def regions_by_imbalance(found: Findings) -> Figure:
    plane, (figure, grid) = Plane.of(found), panels(3, 3, 2.8)
    first, last = _ends(plane, min(MOST_POINTS, *np.bincount(plane.classes)[[0, -1]]))
    for axes, removed in zip(grid, (75, 50, 25), strict=True):
        kept = first[: max(1, len(first) * (100 - removed) // 100)]
        _regions(axes, found, plane, [kept, last], 5, f"{removed}% of {short(found.class_names[0])} removed")
    return figure


def smote(found: Findings) -> Figure:
    plane, (figure, grid) = Plane.of(found), panels(6, 3, 2.6)
    smallest = int(np.bincount(plane.classes).argmin())
    for axes, (neighbours, amount, _) in zip(grid, [(5, 0, 0), *papers.BHATTACHARYYA], strict=True):
        own, grown = plane.oversampled(smallest, neighbours, amount)
        axes.plot(*own[:MOST_POINTS].T, "o", color=BLUE, markersize=2.5)
        axes.plot(
            *grown[len(own) :][: MOST_POINTS * amount // 100].T, "x", color=ORANGE, markersize=3, markeredgewidth=0.7
        )
        title = f"k = {neighbours}, {amount}% added, d = {bhattacharyya(own, grown):.4f}"
        axes.set(xlabel=short(plane.names[0]), ylabel=short(plane.names[1]))
        axes.set_title(title if amount else f"{short(found.class_names[smallest])}, as measured")
    return figure


def search_paths(found: Findings) -> Figure:
    searches = found.ranking["searches"]
    subsets = sorted((step["features"] for search in searches.values() for step in search["path"]), key=len)
    used = list(dict.fromkeys(name for subset in subsets for name in subset))
    names = used[:FEATURES_SHOWN]
    figure, _ = panels(0, 1, 0)
    figure.set_figheight(2.4 + 0.17 * len(names))
    scores, members = figure.subplots(
        2, len(searches), sharex="col", sharey="row", height_ratios=[1.3, 0.17 * len(names) + 0.2]
    )
    for above, below, (name, search) in zip(scores, members, searches.items(), strict=True):
        numbers = np.arange(1, len(search["path"]) + 1)
        above.plot(numbers, [100 * step["val_p"] for step in search["path"]], "o-", color=BLUE, markersize=4)
        above.axhline(100 * found.ranking["subsets"][0]["val_p"], color=GREY, linestyle=":", linewidth=1)
        above.set_title(name.capitalize())
        for number, step in zip(numbers, search["path"], strict=True):
            rows = [row for row, feature in enumerate(names) if feature in step["features"]]
            below.plot(
                [number] * len(rows),
                rows,
                "o",
                color=RED if step["features"] == search["best"]["features"] else GREY,
                markersize=4,
            )
        below.set(xticks=numbers, xlabel="Step (the best in red)", xlim=(0.5, len(numbers) + 0.5))
    scores[0].set_ylabel("val(P), %")
    members[0].set_ylabel(f"{len(names)} of {len(used)} features" if names != used else "")
    members[0].set(
        yticks=range(len(names)), yticklabels=[short(name, 20) for name in names], ylim=(len(names) - 0.5, -0.5)
    )
    return figure


def best_and_worst(found: Findings) -> Figure:
    subsets = found.ranking["subsets"]
    sizes = sorted({row["size"] for row in subsets})[:SIZES_SHOWN]
    figure, grid = panels(2 * len(sizes), len(sizes), 2.3)
    for column, size in enumerate(sizes):
        ranked = [row for row in subsets if row["size"] == size]
        for axes, row in ((grid[column], ranked[0]), (grid[len(sizes) + column], ranked[-1])):
            draw_confusion(
                axes,
                np.array(row["confusion"]),
                found.class_names,
                ", ".join(short(name, 12) for name in row["features"]),
                as_percent=True,
            )
            axes.set_xlabel(f"val(P) {100 * row['val_p']:.1f}%", fontsize=8)
    grid[0].set_ylabel("Best")
    grid[len(sizes)].set_ylabel("Worst")
    return figure


def _ends(plane: Plane, count: int) -> list[np.ndarray]:
    """Random rows of the first class and of the last."""
    rng = np.random.default_rng(0)
    return [rng.permutation(np.flatnonzero(plane.classes == number))[:count] for number in (0, plane.classes.max())]


def _mesh(plane: Plane) -> np.ndarray:
    return np.linspace(
        plane.points.min(axis=0) - 0.3 * plane.scale, plane.points.max(axis=0) + 0.3 * plane.scale, MESH
    ).T


def _label(axes: Axes, plane: Plane, title: str) -> None:
    x, y = _mesh(plane)
    axes.set(title=title, xlabel=short(plane.names[0]), ylabel=short(plane.names[1]), xlim=x[[0, -1]], ylim=y[[0, -1]])


def _regions(axes: Axes, found: Findings, plane: Plane, ends: list[np.ndarray], k: int, title: str) -> None:
    rows, (x, y) = np.concatenate(ends), _mesh(plane)
    sample = Sample(plane.points[rows] / plane.scale, np.repeat([0, 1], [len(part) for part in ends]), rows)
    mesh = np.stack(np.meshgrid(x, y), axis=-1).reshape(-1, 2) / plane.scale
    shares = Neighbourhood.of(mesh, sample, k).votes(np.array([k]), np.ones(2), False)[1][0, :, 1].reshape(MESH, MESH)
    axes.contourf(x, y, shares, (np.arange(k + 2) - 0.5) / k, cmap=SHADES)
    if shares.min() < 0.5 < shares.max():
        axes.contour(x, y, shares, [0.5], colors="black", linewidths=0.7)
    for part, style, colour in zip(ends, "o^", (BLUE, RED), strict=True):
        axes.plot(
            *plane.points[part].T,
            style,
            color=colour,
            markersize=2.5,
            label=short(found.class_names[plane.classes[part[0]]], 12),
        )
    axes.legend(
        fontsize=8, handletextpad=0, markerscale=1.6, frameon=True, framealpha=0.9, borderpad=0.2, edgecolor="none"
    )
    _label(axes, plane, title)
