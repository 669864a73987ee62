"""Align, crop and resample one checked scan. The result depends on no other scan."""

import numpy as np

from brainkin.config.settings import Preparation
from brainkin.errors import InputError
from brainkin.mri.images.cropping import crop_image, crop_labels
from brainkin.mri.images.grid import Box, room_for, template_crop, template_extent
from brainkin.mri.images.prepared import PreparedScan
from brainkin.mri.images.structures import Structures
from brainkin.mri.images.volume import Volume, translation
from brainkin.mri.preparation import plausibility
from brainkin.mri.preparation.alignment import align_to_template
from brainkin.mri.preparation.checking import CheckedScan
from brainkin.mri.preparation.pose import Fit

# Without a template, a partner's structures may lie this far beyond a scan's own.
PARTNER_SLACK_MM = 16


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


def _boxes(brain: Volume, structures: Structures, settings: Preparation) -> tuple[Box, Box, Box]:
    """Of an aligned scan: what is registered, what is kept, and what sets its range of brightness."""
    if settings.uses_mni:
        window = template_crop(settings.margin, settings.voxel_size, settings.bounds)
        return *_boxes_in_template(structures, settings), window
    region, extent = _boxes_around(structures, brain, settings)
    return region, extent, extent


def transform_to_grid(
    brain: Volume, structures: Structures | None, settings: Preparation, fit: Fit | None = None
) -> np.ndarray:
    if settings.uses_mni:
        return align_to_template(brain, fit, rigid=settings.align == "rigid", by_ants=settings.aligner == "ants")
    shift = np.zeros(3)
    if settings.align == "centre":
        shift = -(structures.all_points.mean(axis=0) if structures else brain.centre())
    # The shift is rounded to put voxel centres on the lattice, where resampling does not blur them.
    origin = brain.affine[:3, 3]
    return translation(np.floor((origin + shift) / settings.voxel_size + 0.501) * settings.voxel_size - origin)


def _boxes_in_template(structures: Structures, settings: Preparation) -> tuple[Box, Box]:
    """The usual crop is registered, grown where a structure nears its edge, as wide ventricles can make one."""
    if problems := plausibility.position_problems(structures):
        raise InputError(*problems)
    extent = template_extent(settings.margin, settings.voxel_size, settings.bounds)
    cut = [
        name for name, points in structures.points.items() if not extent.holds(room_for(points, settings.voxel_size))
    ]
    if cut:
        raise InputError(f"the crop's edge touches {', '.join(cut)}. Check the labels, or raise `margin`.")
    return template_crop(settings.margin, settings.voxel_size, settings.bounds) | room_for(
        structures.all_points, settings.voxel_size
    ), extent


def _boxes_around(structures: Structures, image: Volume, settings: Preparation) -> tuple[Box, Box]:
    in_view = Box.around(image.corners(), 0, settings.voxel_size)
    region = Box.around(structures.all_points, settings.margin, settings.voxel_size)
    extent = Box.around(structures.all_points, settings.margin + PARTNER_SLACK_MM, settings.voxel_size)
    return region & in_view, extent & in_view
