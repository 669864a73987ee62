"""Tell a whole head from a stripped brain, and strip it."""

from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import nibabel as nib
import numpy as np
from scipy import ndimage
from scipy.spatial import ConvexHull

from brainkin.errors import InputError
from brainkin.imaging.volume import Volume, read_volume

SAMPLE_MM = 2.5
# No brain, even enlarged to the template's size, encloses more than the first; no adult head less than the second.
SURELY_HEAD_LITRES = 3.0
SURELY_BRAIN_LITRES = 2.0
LEAST_BRAIN_LITRES = 0.5
CROWN_MM = 60
SCALP_MM = 7.5
SKULL_MM = 20
SCALP_TO_SKULL = 1.3
INSTALL = 'Install brain extraction with `pip install ".[strip]"` in brainkin\'s folder, or name its `mri.mask`.'


def brain_problems(image: Volume, has_mask: bool) -> list[str]:
    """A whole-brain alignment needs a whole brain, and nothing else."""
    if (litres := _enclosed_litres(image)) < LEAST_BRAIN_LITRES:
        return [f"the scan encloses {litres:.2f} litres, less than a brain. For crops, set `align: centre`."]
    if not has_mask and not find_spec("deepbet") and is_whole_head(image):
        return [f"the scan is a whole head, not skull-stripped. {INSTALL}"]
    return []


def brain_of(image: Volume, mask: Path | None = None) -> Volume:
    """The scan under its mask; or stripped and corrected for bias, if it is a whole head; or else as it is."""
    if mask:
        inside = read_volume(mask)
        inside = Volume(inside.data > 0, inside.affine).resampled(image.affine, image.data.shape, mode="grid-constant")
        return Volume(image.data * (inside.data > 0.5), image.affine)
    if not is_whole_head(image):
        return image
    if not find_spec("deepbet"):
        raise InputError(f"the scan is a whole head. {INSTALL}")
    from brainkin import antspy

    brain = Volume(image.data * brain_mask(image), image.affine).trimmed(padding=4)
    return Volume(antspy.without_bias(brain.data, brain.spacing), brain.affine)


def brain_mask(head: Volume) -> np.ndarray:
    _, mask, _ = _deepbet().run(nib.Nifti1Image(head.data, head.affine))
    return np.asarray(mask.dataobj) > 0


def is_whole_head(image: Volume) -> bool:
    """By size, or else by a bright scalp over a dark skull, since a brain only brightens inwards."""
    litres = _enclosed_litres(image)
    if not SURELY_BRAIN_LITRES < litres < SURELY_HEAD_LITRES:
        return litres >= SURELY_HEAD_LITRES
    sample, tissue = _tissue(image)
    solid = ndimage.binary_fill_holes(ndimage.binary_closing(np.pad(tissue, 5), iterations=4))
    depth = ndimage.distance_transform_edt(solid, sample.spacing)[5:-5, 5:-5, 5:-5]
    crown = np.arange(tissue.shape[2]) > np.argwhere(tissue)[:, 2].max() - CROWN_MM / sample.spacing[2]
    layers = np.ceil(depth / SAMPLE_MM) * crown
    profile = [
        np.median(sample.data[layers == layer])
        for layer in range(1, int(SKULL_MM / SAMPLE_MM) + 1)
        if (layers == layer).any()
    ]
    scalp = int(SCALP_MM / SAMPLE_MM)
    return bool(max(profile[:scalp]) > SCALP_TO_SKULL * min(profile[scalp:]))


def _tissue(image: Volume) -> tuple[Volume, np.ndarray]:
    steps = np.maximum((SAMPLE_MM / image.spacing).astype(int), 1)
    data = image.data[tuple(slice(None, None, step) for step in steps)]
    tissue = ndimage.binary_opening(data > 0.1 * np.percentile(data[data >= data.mean()], 99))
    return Volume(data, image.affine @ np.diag([*steps, 1])), tissue


def _enclosed_litres(image: Volume) -> float:
    """The convex hull of the tissue, which takes in a dark skull."""
    sample, tissue = _tissue(image)
    surface = np.argwhere(tissue & ~ndimage.binary_erosion(tissue))
    return float(ConvexHull(surface).volume * sample.voxel_volume / 1e6) if len(surface) else 0.0


@cache
def _deepbet() -> Any:
    from deepbet import BrainExtraction

    return BrainExtraction(no_gpu=True)
