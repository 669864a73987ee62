"""The template of the maps: MNI's for whole brains, and otherwise the mean of some of the study's own scans."""

import math

import numpy as np

from brainkin.mri.images.cropping import crop_image
from brainkin.mri.images.grid import MOST_FINE_VOXELS, WHOLE_BRAIN_MM, Box, median_box
from brainkin.mri.images.mni import mni_template
from brainkin.mri.images.prepared import PreparedScan
from brainkin.mri.images.volume import Volume
from brainkin.mri.maps.space import Space, in_whole_places
from brainkin.mri.preparation.cache import PreparedScans
from brainkin.mri.preparation.scan_size import scans_in_a_template
from brainkin.mri.registration.averaging import mean_image
from brainkin.mri.registration.engines import load_engine

# The correlation of the scans' mean with its mirror image, above which they are taken to hold both hemispheres.
SYMMETRIC = 0.9


def space_of(prepared: PreparedScans) -> Space:
    """The scans are picked by their content, so neither classes nor ids play a part."""
    picked = sorted(prepared.scans, key=lambda scan: scan.brain_digest or "")
    first = prepared.cache.load_brain(picked[0])
    if prepared.cache.settings.uses_mni:
        box = in_whole_places(first.extent, first.voxel_size)
        return Space(crop_image(mni_template(), box, first.voxel_size), box, first.voxel_size)
    brains = list(map(prepared.cache.load_brain, picked[: scans_in_a_template(first.image.size)]))
    box, voxel_size = median_box([brain.extent for brain in brains]), brains[0].voxel_size
    if math.prod(box.shape) > MOST_FINE_VOXELS and voxel_size < WHOLE_BRAIN_MM:
        box, voxel_size = Box.around(box.corners(voxel_size), 0, WHOLE_BRAIN_MM), WHOLE_BRAIN_MM
    box = in_whole_places(box, voxel_size)
    return Space(
        np.rint(_mean([image_on(brain, box, voxel_size) for brain in brains])).astype(np.uint8), box, voxel_size
    )


def _mean(images: list[np.ndarray]) -> np.ndarray:
    """Like MNI's, a template of both hemispheres is symmetric, so that it favours neither side."""
    rough = np.mean(images, axis=0)
    if np.corrcoef(rough.ravel(), rough[::-1].ravel())[0, 1] < SYMMETRIC:
        return mean_image(images, load_engine("native"))
    mean = mean_image([image[::-1] if at % 2 else image for at, image in enumerate(images)], load_engine("native"))
    return (mean + mean[::-1]) / 2


def image_on(brain: PreparedScan, box: Box, voxel_size: float) -> np.ndarray:
    if voxel_size == brain.voxel_size:
        return brain.image_on(box)
    return crop_image(Volume(brain.image, brain.extent.affine(brain.voxel_size)), box, voxel_size)
