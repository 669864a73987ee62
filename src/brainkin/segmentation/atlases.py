"""Multi-atlas segmentation on the native engine."""

import numpy as np
from scipy import ndimage

from brainkin.imaging.prepared import PreparedScan
from brainkin.imaging.volume import Volume
from brainkin.registration.native_engine import Level, register
from brainkin.schemes import Scheme
from brainkin.segmentation.fusion import fuse

MOST_FUSED = 24
# Longer and less stiff than for divergences: the ventricles of a young atlas must reach those of an old brain.
LEVELS = (Level(80, 0.01), Level(60, 0.02), Level(10, 0.04))


def label_shares(target: np.ndarray, atlases: list[PreparedScan]) -> np.ndarray:
    """(label, x, y, z) on the grid that `target` shares with the atlases, from those that look most like it."""
    likeness = [
        np.corrcoef(target[::2, ::2, ::2].ravel(), atlas.image[::2, ::2, ::2].ravel())[0, 1] for atlas in atlases
    ]
    ranked = sorted(zip(likeness, atlases, strict=True), key=lambda pair: (-pair[0], pair[1].digest))
    grid, images, labels = np.indices(target.shape, np.float32), [], []
    for _, atlas in ranked[:MOST_FUSED]:
        places = grid + register(target, atlas.image, 1.0, LEVELS)[0]
        images.append(ndimage.map_coordinates(atlas.image, places, np.float32, order=1, mode="nearest"))
        labels.append(ndimage.map_coordinates(atlas.labels, places, order=0, mode="nearest"))
    return fuse(target, np.array(images), np.array(labels), len(atlases[0].structures) + 1)


def labels_on_own_grid(shares: np.ndarray, shares_to_world: np.ndarray, image: Volume, scheme: Scheme) -> Volume:
    """The likeliest label at each of the scan's own voxels, numbered as in `scheme`."""
    labels = Volume(np.zeros(image.data.shape, np.int32), image.affine)
    near = labels.around(Volume(shares[0], shares_to_world).corners())
    resampled = [Volume(share, shares_to_world).resampled(near.affine, near.data.shape).data for share in shares]
    near.data[:] = np.array([0, *(numbers[0] for numbers in scheme.values())])[np.argmax(resampled, axis=0)]
    return labels
