"""Align, crop and resample one checked scan. The result depends on no other scan."""

import numpy as np

from brainkin.config.settings import Preparation
from brainkin.errors import InputError
from brainkin.mri.images.grid import BRAIN_BOUNDS, WHOLE_BRAIN_MM, Box, room_for, template_crop, template_extent
from brainkin.mri.images.prepared import PreparedScan
from brainkin.mri.images.volume import Structures, Volume, crop_image, crop_labels, translation
from brainkin.mri.preparation import plausibility, pose
from brainkin.mri.preparation.alignment import align_to_template
from brainkin.mri.preparation.checking import CheckedScan

# Without a template, a partner's structures may lie this far beyond a scan's own.
PARTNER_SLACK_MM = 16
ROOM_MM = 6  # around a whole brain's tissue


def prepare_labelled(checked: CheckedScan, settings: Preparation) -> PreparedScan:
    """Of a scan that came with its labels."""
    brain, structures = checked.brain, checked.structures
    assert structures
    return prepare(brain, structures, settings, transform_to_grid(brain, structures, settings, checked.fit))


def prepare(
    brain: Volume, structures: Structures, settings: Preparation, to_grid: np.ndarray | None = None
) -> PreparedScan:
    """`to_grid` spares the alignment, if it is already known."""
    if to_grid is None:
        to_grid = transform_to_grid(brain, structures, settings)
    brain, structures = brain.moved(to_grid), structures.moved(to_grid)
    region, extent, window = _boxes(brain, structures, settings)
    return PreparedScan(
        image=crop_image(brain, extent, settings.voxel_size, window),
        labels=crop_labels(structures, extent, settings.voxel_size),
        structures=tuple(settings.scheme),
        voxel_size=settings.voxel_size,
        extent=extent,
        region=region,
        to_grid=to_grid,
    )


def transform_to_grid(
    brain: Volume, structures: Structures | None, settings: Preparation, fit: pose.Fit | None = None
) -> np.ndarray:
    if settings.uses_mni:
        return align_to_template(brain, fit, rigid=settings.align == "rigid", by_ants=settings.aligner == "ants")
    shift = np.zeros(3)
    if settings.align == "centre":
        shift = -(structures.all_points.mean(axis=0) if structures else brain.centre())
    # The shift is rounded to put voxel centres on the lattice, where resampling does not blur them.
    origin = brain.affine[:3, 3]
    return translation(np.floor((origin + shift) / settings.voxel_size + 0.501) * settings.voxel_size - origin)


def _boxes(brain: Volume, structures: Structures, settings: Preparation) -> tuple[Box, Box, Box]:
    """Of an aligned scan: what is registered, what is kept, and what sets its range of brightness."""
    margin, voxel_size = settings.margin, settings.voxel_size
    if not settings.uses_mni:
        in_view = Box.around(brain.corners(), 0, voxel_size)
        extent = Box.around(structures.all_points, margin + PARTNER_SLACK_MM, voxel_size) & in_view
        return Box.around(structures.all_points, margin, voxel_size) & in_view, extent, extent
    if problems := plausibility.position_problems(structures):
        raise InputError(*problems)
    extent = template_extent(margin, voxel_size, settings.bounds)
    if cut := [name for name, points in structures.points.items() if not extent.holds(room_for(points, voxel_size))]:
        raise InputError(f"the crop's edge touches {', '.join(cut)}. Check the labels, or raise `margin`.")
    # The usual crop is grown where a structure nears its edge, as wide ventricles can make one.
    usual = template_crop(margin, voxel_size, settings.bounds)
    return usual | room_for(structures.all_points, voxel_size), extent, usual


def whole_brain(
    brain: Volume, settings: Preparation, fit: pose.Fit | None = None, to_grid: np.ndarray | None = None
) -> PreparedScan:
    """All of a scan's tissue, for the maps. `to_grid` is where its labels put a scan, if there is no template."""
    if settings.uses_mni:
        fit = fit or pose.fit_pose(pose.shrunk(brain)).checked()  # That will do, since registration follows.
        voxel_size, brain = max(settings.voxel_size, WHOLE_BRAIN_MM), brain.trimmed(padding=4)
        to_grid, extent = fit.to_template, template_crop(0, voxel_size, BRAIN_BOUNDS)
        region = template_crop(settings.margin, voxel_size) & extent
    else:
        voxel_size = settings.voxel_size
        to_grid = transform_to_grid(brain, None, settings) if to_grid is None else to_grid
        region = extent = tissue_box(brain.moved(to_grid), voxel_size)
    image = crop_image(brain.moved(to_grid), extent, voxel_size)
    return PreparedScan(image, np.zeros_like(image), (), voxel_size, extent, region, to_grid)


def tissue_box(image: Volume, voxel_size: float) -> Box:
    return Box.around(image.trimmed().corners(), ROOM_MM, voxel_size) & Box.around(image.corners(), 0, voxel_size)
