"""All of a scan's tissue on the lattice, with no labels. The maps are made from this."""

import numpy as np

from brainkin.config.settings import Preparation
from brainkin.mri.images.cropping import crop_image
from brainkin.mri.images.grid import BRAIN_BOUNDS, WHOLE_BRAIN_MM, Box, template_crop
from brainkin.mri.images.prepared import PreparedScan
from brainkin.mri.images.volume import Volume
from brainkin.mri.preparation import pose
from brainkin.mri.preparation.resampling import transform_to_grid

ROOM_MM = 6


def whole_brain(
    brain: Volume, settings: Preparation, fit: pose.Fit | None = None, to_grid: np.ndarray | None = None
) -> PreparedScan:
    """`to_grid` is where its labels put a scan that is not aligned to the template."""
    if settings.uses_mni:
        fit = fit or pose.fit_pose(pose.shrunk(brain)).checked()  # That will do, since registration follows.
        voxel_size, brain = max(settings.voxel_size, WHOLE_BRAIN_MM), brain.trimmed(padding=4)
        to_grid, extent = fit.to_template, template_crop(0, voxel_size, BRAIN_BOUNDS)
        region = template_crop(settings.margin, voxel_size) & extent
    else:
        voxel_size, to_grid = (
            settings.voxel_size,
            transform_to_grid(brain, None, settings) if to_grid is None else to_grid,
        )
        region = extent = tissue_box(brain.moved(to_grid), voxel_size)
    image = crop_image(brain.moved(to_grid), extent, voxel_size)
    return PreparedScan(image, np.zeros_like(image), (), voxel_size, extent, region, to_grid)


def tissue_box(image: Volume, voxel_size: float) -> Box:
    return Box.around(image.trimmed().corners(), ROOM_MM, voxel_size) & Box.around(image.corners(), 0, voxel_size)
