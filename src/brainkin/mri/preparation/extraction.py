"""Tell a whole head from a stripped brain, and strip it."""

import warnings
from functools import cache
from importlib.util import find_spec
from typing import Any

import nibabel as nib
import numpy as np
from scipy import ndimage
from scipy.spatial import ConvexHull

from brainkin.errors import InputError
from brainkin.mri.images.volume import Volume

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


def needs_stripping(image: Volume, *, has_mask: bool) -> bool:
    """A whole-brain alignment needs a whole brain, and nothing else. Raises if that cannot be had."""
    if not _is_whole_head(image) or has_mask:
        return False
    if not find_spec("deepbet"):
        raise InputError(f"the scan is a whole head, not skull-stripped. {INSTALL}")
    return True


def _is_whole_head(image: Volume) -> bool:
    sample, tissue = _tissue(image)
    litres = _enclosed_litres(sample, tissue)
    if litres < LEAST_BRAIN_LITRES:
        raise InputError(f"the scan encloses {litres:.2f} litres, less than a brain. For crops, set `align: centre`.")
    return litres >= SURELY_HEAD_LITRES or (litres > SURELY_BRAIN_LITRES and _has_scalp(sample, tissue))


def masked(image: Volume, mask: Volume) -> Volume:
    inside = Volume(mask.data > 0, mask.affine).resampled(image.affine, image.data.shape, mode="grid-constant")
    return Volume(image.data * (inside.data > 0.5), image.affine)


def stripped(head: Volume) -> Volume:
    """The brain as deepbet finds it."""
    _, mask, _ = _deepbet().run(nib.Nifti1Image(head.data, head.affine))
    if not np.any(mask.dataobj):
        raise InputError("no brain was found in the scan. Check that it is a T1-weighted image of a head.")
    return Volume(head.data * (np.asarray(mask.dataobj) > 0), head.affine).trimmed(padding=4)


def _has_scalp(sample: Volume, tissue: np.ndarray) -> bool:
    """A head has a bright scalp over a dark skull, while a brain only brightens inwards."""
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
    """A coarse sample of the image, and where it is brighter than air."""
    steps = np.maximum((SAMPLE_MM / image.spacing).astype(int), 1)
    data = image.data[tuple(slice(None, None, step) for step in steps)]
    tissue = ndimage.binary_opening(data > 0.1 * np.percentile(data[data >= data.mean()], 99))
    return Volume(data, image.affine @ np.diag([*steps, 1])), tissue


def _enclosed_litres(sample: Volume, tissue: np.ndarray) -> float:
    """The convex hull of the tissue, which takes in a dark skull."""
    surface = np.argwhere(tissue & ~ndimage.binary_erosion(tissue))
    return float(ConvexHull(surface).volume * sample.voxel_volume / 1e6) if len(surface) else 0.0


@cache
def _deepbet() -> Any:
    from deepbet import BrainExtraction

    with warnings.catch_warnings(action="ignore", category=FutureWarning):  # Of torch.jit.load; see pyproject.toml.
        return BrainExtraction(no_gpu=True)
