"""The MRI paper's figures."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
import scipy

from brainkin.papers.mri.diffusion import off_diagonal
from brainkin.papers.mri.mri_tables import selections_of
from brainkin.report import exhibit
from brainkin.report.drawing import BLUE, ORANGE, RED, panels, short
from brainkin.report.findings import Findings

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

NEIGHBOURS_SHOWN = 4
PAPERS_STEP = 0.6
SURROUNDINGS_MM = 10
SLICE: dict[str, Any] = {"origin": "lower", "interpolation": "bilinear"}


@exhibit.figure(
    "A deformation, with its curvature and diffusion",
    "The MRI paper's Figure 1. The outline is the structure in the first scan, over which both maps are summed.",
    shows_people=True,
    when=exhibit.uses("divergences"),
)
def deformation(found: Findings) -> Figure:
    """A slice through the first structure, from a person of the first class to one of the last."""
    from brainkin.mri.pairs.routes import register_pair
    from brainkin.mri.registration.engines import load_engine
    from brainkin.report.pictures import centre_of, views_of_scan

    rows = [int(np.argmax(found.design.classes == number)) for number in (0, found.design.n_classes - 1)]
    fixed, moving = map(found.scan, rows)
    box, (field, _) = register_pair(fixed, moving, load_engine(found.settings.mri_section.registration.engine))
    axis, mm = views_of_scan(fixed)[0], fixed.voxel_size
    at = centre_of(fixed, 0)[axis] + fixed.extent.start[axis] - box.start[axis]
    outline = fixed.labels_on(box).take(at, axis) == 1
    curvature, diffusion = _integrands_on_slice(field, axis, at, mm)
    (tight,), margin = scipy.ndimage.find_objects(outline.view(np.uint8)), round(SURROUNDINGS_MM / mm)
    window = tuple(slice(max(side.start - margin, 0), side.stop + margin) for side in tight)
    figure, grid = panels(4, 2, 3.0)
    for axes, scan in zip(grid, (fixed, moving), strict=False):
        axes.imshow(scan.image_on(box).take(at, axis)[window].T, cmap="gray", **SLICE)
    grid[0].contour(outline[window].T, [0.5], colors=ORANGE, linewidths=1)
    _draw_arrows(grid[0], np.delete(field, axis, 0).take(at, axis + 1)[:, *window] / mm, step=max(1, round(2 / mm)))
    for axes, values in zip(grid[2:], (curvature, diffusion), strict=True):
        # Scaled to the structure, since a ventricle beside it can deform far more.
        shown = axes.imshow(values[window].T, cmap="magma", vmax=1.5 * np.percentile(values[outline], 99), **SLICE)
        axes.contour(outline[window].T, [0.5], colors="white", linewidths=1)
        figure.colorbar(shown, ax=axes, shrink=0.8, extend="max")
    first, second = (short(found.design.ids[row]) for row in rows)
    titles = [f"(a) {first}, with the field", f"(b) {second}", "(c) Curvature, mm⁻²", "(d) Diffusion"]
    for axes, title in zip(grid, titles, strict=True):
        axes.set_title(title)
        axes.set_axis_off()
    return figure


def _integrands_on_slice(field: np.ndarray, axis: int, at: int, voxel_size: float) -> np.ndarray:
    """The curvature and the diffusion, as two images."""
    from brainkin.mri.similarity.measures import integrands

    shape = tuple(np.delete(field.shape[1:], axis))
    voxels = np.insert(np.array(list(np.ndindex(shape)), np.int32), axis, at, axis=1)
    return integrands(field, voxels, np.full(3, voxel_size))[:2].reshape(2, *shape)


def _draw_arrows(axes: Axes, field: np.ndarray, step: int) -> None:
    starts, arrows = np.indices(field.shape[1:])[:, ::step, ::step], field[:, ::step, ::step]
    axes.quiver(*starts, *arrows, color="#38bdf8", angles="xy", scale_units="xy", scale=1, width=0.003)


@exhibit.figure(
    "A person and their neighbours, before and after diffusion",
    "The MRI paper's Figure 3, seen from above and in front. The person is the first of their class, not a "
    "chosen example. Hippocampus is green, caudate blue and putamen red.",
    when=exhibit.runs("sso"),
    shows_people=True,
)
def neighbours(found: Findings) -> Figure:
    from brainkin.report.pictures import rendering

    experiment, design = found.stored.experiment("mri", "sso")
    person = int(np.argmax(design.classes == 0))
    result = next(fold for fold in found.out_of_fold("sso").folds if person in fold.rows)
    train, test = design.split(result.repeat, result.fold)
    fold, choice = experiment.fold(train, design.training(train), test), result.choice
    assert choice
    chosen, columns = choice.parameter, NEIGHBOURS_SHOWN + 1
    figure, grid = panels(2 * columns, columns, 2.1)
    for axes in grid:
        axes.set_axis_off()
    for line, step in enumerate((0.0, chosen or PAPERS_STEP)):
        prediction = experiment.predict(replace(choice, parameter=step), fold)
        nearest = prediction.neighbours[result.rows.index(person)][:NEIGHBOURS_SHOWN]
        roles = [f"p = {step:g} (chosen)" if step == chosen else f"p = {step:g}"]
        roles += [f"Neighbour {n + 1}" for n in range(len(nearest))]
        for axes, row, role in zip(grid[line * columns :], [person, *nearest], roles, strict=False):
            axes.imshow(rendering(found.scan(row).cut_to_region()), interpolation="none")
            label = f"{role}\n{short(design.ids[row], 18)}\n{short(found.class_names[design.classes[row]], 18)}"
            axes.set_title(label, fontweight="bold" if row == person else "normal")
    return figure


@exhibit.figure(
    "Registration quality",
    "Dice of the structures after registration. Labels play no part in it, so this is an independent check.",
    part=exhibit.QUALITY,
    when=exhibit.uses("divergences"),
)
def registration_quality(found: Findings) -> Figure:
    figure, (pairs, scans) = panels(2, 2, 2.4)
    medians, is_outlier = found.scan_quality
    pairs.hist(off_diagonal(found.divergences.registered_dice), 40, color=BLUE)
    pairs.set(xlabel="Dice, mean over structures", ylabel="Ordered pairs")
    scans.hist([medians[~is_outlier], medians[is_outlier]], 25, stacked=True, color=[BLUE, RED])
    key = " (outliers in red)" if is_outlier.any() else ""
    scans.set(xlabel=f"Median Dice with the other scans{key}", ylabel="Scans")
    scans.locator_params("y", integer=True)
    return figure


@exhibit.figure(
    "Accuracy against the number of features, and against p",
    "The MRI paper's Figure 2. Each line is one fold's leave-one-out score on its training people; a star marks "
    "its choice. These scores chose the model, so they are optimistic.",
    when=exhibit.runs("sso"),
)
def selection_curves(found: Findings) -> Figure:
    figure, (by_size, by_step) = panels(2, 2, 2.9)
    by_step.sharey(by_size)
    for fold in selections_of(found, "sso"):
        for axes, scores, chosen in (
            (by_size, fold.score_by_size.items(), len(fold.features)),
            (by_step, fold.score_by_parameter.items(), fold.parameter),
        ):
            curve = sorted((float(x), 100 * score) for x, score in scores)
            axes.plot(*zip(*curve, strict=True), color=BLUE, alpha=0.5, linewidth=1)
            axes.plot(chosen, 100 * fold.training_score, "*", color=RED, markersize=9, zorder=3)
    by_size.locator_params("x", integer=True)
    by_size.set(xlabel="Number of features", ylabel="Leave-one-out balanced accuracy, %")
    by_step.set(xlabel="Diffusion step p, for the chosen features")
    return figure
