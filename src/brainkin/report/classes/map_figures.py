"""Where the classes differ, and where one brain looks like which class."""

import itertools
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from brainkin.methods.grading import GradedBrains
from brainkin.report import exhibit, sheets
from brainkin.report.drawing import panels, short
from brainkin.report.findings import Findings
from brainkin.report.sheets import Sheet, probability

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from brainkin.mri.images.volume import Volume

KIND_TITLES = {"grey_matter": "Grey matter", "volume": "Local volume", "shift": "Local shift"}
UNTESTED = "Not tested: the covariates leave nothing to compare"
MOST_CLASSES_SHOWN, MOST_MAPS_SHOWN = 4, 9


def _columns(template: Volume) -> tuple[int, float]:
    """How many maps fit side by side, and the height of a row. A slab has one view, and a whole brain three."""
    from brainkin.report.brain_drawing import views_of

    return (3, 2.7) if len(views_of(template)) == 1 else (1, 2.5)


@exhibit.figure(
    "Where the classes differ",
    "Each class against the first, by Welch's t, only where p is at most 0.05 after correction for all voxels, maps "
    "and classes by 1,000 permutations. Blue is less than in the first class, and red is more. A shift has no sign, "
    "and is shown by its strongest direction. Slices pass through the peak, with the left on the left.",
    part=exhibit.WHY,
    shows_template=True,
    when=exhibit.uses("maps"),
)
def group_differences(found: Findings) -> Figure:
    from brainkin.report.brain_drawing import draw_map, peak_of

    groups, template = found.group_maps, found.template
    shown = {
        (number, kind): _unsigned(groups.of_kind(number, kind, "significant"))
        for number, kind in itertools.product(range(1, found.design.n_classes), KIND_TITLES)
    }
    shown = dict([pair for pair in shown.items() if pair[1].data.any()][:MOST_MAPS_SHOWN])
    figure, grid = panels(max(len(shown), 1), *_columns(template))
    if not shown:
        draw_map(grid[0], template, replace(template, data=template.data * 0.0), template.centre(), 1)
        grid[0].set_title("No difference survives the correction" if groups.t.any() else UNTESTED)
    for axes, ((number, kind), values) in zip(grid, shown.items(), strict=False):
        image = draw_map(axes, template, values, peak_of(values), np.abs(values.data).max())
        axes.set_title(
            f"{KIND_TITLES[kind]}:\n{short(found.class_names[number], 14)} against {short(found.class_names[0], 14)}"
        )
        figure.colorbar(image, ax=axes, shrink=0.7, label="t")
    return figure


def _unsigned(values: Volume) -> Volume:
    return values if values.data.ndim == 3 else replace(values, data=np.abs(values.data).max(axis=3))


@exhibit.table(
    "The strongest differences",
    "The peak of each map, in the template's millimetres, with its corrected p and the volume that is significant.",
    part=exhibit.WHY,
    is_folded=True,
    when=exhibit.uses("maps"),
)
def group_peaks(found: Findings) -> Sheet:
    from brainkin.report.brain_drawing import peak_of

    groups, rows = found.group_maps, []
    for number, (kind, title) in itertools.product(range(1, found.design.n_classes), KIND_TITLES.items()):
        t, logp, significant = (_unsigned(groups.of_kind(number, kind, name)) for name in ("t", "logp", "significant"))
        if not t.data.any():
            continue
        peak = [*np.rint(peak_of(t)).astype(int), sheets.number(t.data.flat[np.abs(t.data).argmax()], 1)]
        extent = sheets.number(np.count_nonzero(significant.data) * t.voxel_volume / 1000, 1)
        rows.append([found.class_names[number], title, *peak, probability(10 ** -float(logp.data.max())), extent])
    return Sheet([f"Class, against {found.class_names[0]}", "Map", "x", "y", "z", "t", "p", "Significant, ml"], rows)


@exhibit.figure(
    "Where a brain looks like which class",
    "The first person of each class, while held out. Red places speak for the predicted class, and blue against it. "
    "Summed over the brain, they are the prediction. Slices pass through the place that counted most.",
    part=exhibit.WHY,
    when=exhibit.uses("maps"),
    shows_people=True,
)
def likeness(found: Findings) -> Figure:
    from brainkin.report.brain_drawing import draw_likeness

    experiment, design = found.stored.experiment("mri", "auto")
    assert isinstance(experiment.classifier, GradedBrains)
    space, count = found.maps.space, min(design.n_classes, MOST_CLASSES_SHOWN)
    figure, grid = panels(count, *_columns(found.template))
    for number, axes in enumerate(grid):
        person = int(np.argmax(design.classes == number))
        result = next(fold for fold in found.out_of_fold("auto").folds if person in fold.rows)
        train, predicted = (
            design.split(result.repeat, result.fold)[0],
            result.votes.predicted[result.rows.index(person)],
        )
        assert result.choice
        (own,) = experiment.classifier.likeness(
            result.choice, experiment.fold(train, design.training(train), np.array([person]))
        )
        draw_likeness(axes, own, predicted, space)
        names = [short(found.class_names[at], 12) for at in (number, predicted)]
        axes.set_title(f"{short(design.ids[person], 20)}:\n{names[0]}, called {names[1]}")
    return figure
