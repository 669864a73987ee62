"""The MRI paper's pictures of scans."""

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from brainkin.mri.routes import masks_on, register_pair
from brainkin.registration.engines import load_engine
from brainkin.report.drawing import BLUE, ORANGE, RED, panels, short
from brainkin.report.findings import Findings
from brainkin.report.pictures import centre_of, rendering
from brainkin.similarity.deformation import integrands
from brainkin.similarity.kernels import off_diagonal
from brainkin.study.classifiers import Measurements, make_classifier
from brainkin.study.experiments import training_of
from brainkin.subsets import ALL

NEIGHBOURS_SHOWN = 4
PAPERS_STEP = 0.6
SURROUNDINGS_MM = 10


def deformation(found: Findings) -> Figure:
    assert found.inputs.settings.mri
    rows = [int(np.argmax(found.design.classes == number)) for number in (0, found.design.n_classes - 1)]
    fixed, moving = map(found.scan, rows)
    box, (field, _) = register_pair(fixed, moving, load_engine(found.inputs.settings.mri.registration.engine))
    x, mm = centre_of(fixed, 0)[0] + fixed.extent.start[0] - box.start[0], fixed.voxel_size
    outline = masks_on(fixed, box).labels[x] == 1
    voxels = np.argwhere(np.ones((1, *outline.shape), bool)).astype(np.int32) + np.array([x, 0, 0], np.int32)
    curvature, diffusion, _ = integrands(field, voxels, np.full(3, mm)).reshape(3, *outline.shape)
    low = np.maximum(np.argwhere(outline).min(axis=0) - SURROUNDINGS_MM / mm, 0).astype(int)
    high = np.minimum(np.argwhere(outline).max(axis=0) + SURROUNDINGS_MM / mm + 1, outline.shape).astype(int)
    window = tuple(map(slice, low, high))
    views = [
        (f"(a) {short(found.design.ids[rows[0]])}, with the field", fixed.extent.take(fixed.image, box)[x], "gray"),
        (f"(b) {short(found.design.ids[rows[1]])}", moving.extent.take(moving.image, box)[x], "gray"),
        ("(c) Curvature, mm⁻²", curvature, "magma"),
        ("(d) Diffusion", diffusion, "magma"),
    ]
    figure, grid = panels(4, 2, 3.0)
    for axes, (title, values, colours) in zip(grid, views, strict=True):
        # Scaled to the structure, since a ventricle beside it can deform far more.
        top = None if colours == "gray" else 1.5 * np.percentile(values[outline], 99)
        shown = axes.imshow(values[window].T, cmap=colours, vmax=top, origin="lower", interpolation="bilinear")
        if axes is not grid[1]:
            axes.contour(outline[window].T, [0.5], colors=ORANGE if colours == "gray" else "white", linewidths=1)
        if colours != "gray":
            figure.colorbar(shown, ax=axes, shrink=0.8, extend="max")
        axes.set_title(title)
        axes.set_axis_off()
    sparse = (slice(None, None, max(1, round(2 / mm))),) * 2
    starts, arrows = np.indices(outline[window].shape)[:, *sparse], field[1:, x][:, *window][:, *sparse] / mm
    grid[0].quiver(*starts, *arrows, color="#38bdf8", angles="xy", scale_units="xy", scale=1, width=0.003)
    return figure


def neighbours(found: Findings) -> Figure:
    design, person = found.design, int(np.argmax(found.design.classes == 0))
    fold = next(fold for fold in found.outcome("sso").folds if person in fold["rows"])
    train, test = design.split(fold["repeat"], fold["fold"])
    classifier = make_classifier(found.inputs.settings, Measurements(found.divergences), "mri", "sso", ALL)
    chosen, columns = fold["details"]["parameter"], NEIGHBOURS_SHOWN + 1
    figure, grid = panels(2 * columns, columns, 1.9)
    for axes in grid:
        axes.set_axis_off()
    for line, step in enumerate((0.0, chosen or PAPERS_STEP)):
        prediction = classifier.predict(fold["details"] | {"parameter": step}, train, training_of(design, train), test)
        nearest = train[prediction.neighbours[fold["rows"].index(person)][:NEIGHBOURS_SHOWN]]
        roles = [f"p = {step:g}" + " (chosen)" * (step == chosen), *(f"Neighbour {n + 1}" for n in range(len(nearest)))]
        for axes, row, role in zip(grid[line * columns :], [person, *nearest], roles, strict=False):
            axes.imshow(rendering(found.scan(row)), interpolation="none")
            label = f"{role}\n{short(design.ids[row], 16)}, {short(found.class_names[design.classes[row]], 8)}"
            axes.set_title(label, fontweight="bold" if row == person else "normal")
    return figure


def registration_quality(found: Findings) -> Figure:
    figure, (pairs, scans) = panels(2, 2, 2.4)
    medians, is_outlier = found.scan_quality
    pairs.hist(off_diagonal(found.divergences.registered_dice), 40, color=BLUE)
    pairs.set(xlabel="Dice, mean over structures", ylabel="Ordered pairs")
    scans.hist([medians[~is_outlier], medians[is_outlier]], 25, stacked=True, color=[BLUE, RED])
    scans.set(xlabel="Median Dice with the other scans" + " (outliers in red)" * bool(is_outlier.any()), ylabel="Scans")
    scans.yaxis.set_major_locator(MaxNLocator(integer=True))
    return figure
