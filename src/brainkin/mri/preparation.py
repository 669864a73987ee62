"""Align, crop and resample one checked scan. The result depends on no other scan."""

import numpy as np

from brainkin.errors import InputError
from brainkin.imaging import plausibility
from brainkin.imaging.alignment import align_to_template
from brainkin.imaging.cropping import crop_image, crop_labels
from brainkin.imaging.grid import Box, room_for, template_crop, template_extent
from brainkin.imaging.prepared import PreparedScan
from brainkin.imaging.structures import Structures
from brainkin.imaging.volume import Volume, translation
from brainkin.settings import Mri

# Raise it whenever prepared scans would come out differently.
VERSION = 2
# Without a template, a partner's structures may lie this far beyond a scan's own.
PARTNER_SLACK_MM = 16


def prepare(brain: Volume, structures: Structures, mri: Mri, to_grid: np.ndarray | None = None) -> PreparedScan:
    """`to_grid` spares the alignment, if it is already known."""
    if to_grid is None:
        to_grid = _transform_to_grid(brain, structures, mri)
    brain, structures = brain.moved(to_grid), structures.moved(to_grid)
    if mri.uses_mni:
        region, extent = _boxes_in_template(structures, mri)
        window = template_crop(mri.margin, mri.voxel_size)
    else:
        region, extent = _boxes_around(structures, brain, mri)
        window = extent
    return PreparedScan(
        image=crop_image(brain, extent, mri.voxel_size, window),
        labels=crop_labels(structures, extent, mri.voxel_size),
        structures=tuple(mri.scheme),
        voxel_size=mri.voxel_size,
        extent=extent,
        region=region,
        to_grid=to_grid,
    )


def _transform_to_grid(brain: Volume, structures: Structures, mri: Mri) -> np.ndarray:
    if mri.uses_mni:
        return align_to_template(brain, rigid=mri.align == "rigid")
    shift = -structures.all_points.mean(axis=0) if mri.align == "centre" else np.zeros(3)
    # The shift is rounded to put voxel centres on the lattice, where resampling does not blur them.
    origin = brain.affine[:3, 3]
    return translation(np.floor((origin + shift) / mri.voxel_size + 0.501) * mri.voxel_size - origin)


def _boxes_in_template(structures: Structures, mri: Mri) -> tuple[Box, Box]:
    """The usual crop is registered, grown where a structure nears its edge, as wide ventricles can make one."""
    if problems := plausibility.position_problems(structures):
        raise InputError(*problems)
    extent = template_extent(mri.margin, mri.voxel_size)
    cut = [name for name, points in structures.points.items() if not extent.holds(room_for(points, mri.voxel_size))]
    if cut:
        raise InputError(f"the crop's edge touches {', '.join(cut)}. Check the labels, or raise `margin`.")
    return template_crop(mri.margin, mri.voxel_size) | room_for(structures.all_points, mri.voxel_size), extent


def _boxes_around(structures: Structures, image: Volume, mri: Mri) -> tuple[Box, Box]:
    in_view = Box.around(image.corners(), 0, mri.voxel_size)
    region = Box.around(structures.all_points, mri.margin, mri.voxel_size)
    extent = Box.around(structures.all_points, mri.margin + PARTNER_SLACK_MM, mri.voxel_size)
    return region & in_view, extent & in_view
