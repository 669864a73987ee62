"""The MNI template with the six structures drawn in, as a source for simulated scans."""

import numpy as np
from nibabel.affines import apply_affine
from scipy import ndimage

from brainkin.mri.images.loading import mni_template
from brainkin.mri.images.volume import Volume
from brainkin.schemes import side_and_organ

# Each right-hand structure as a chain of ellipsoids: centre, then radii, in template millimetres.
OUTLINES = {
    "hippocampus": [
        (25, -11, -21, 8, 5, 6),
        (28, -18, -17, 8, 5, 6),
        (30, -27, -10, 7, 5, 5),
        (27, -35, -4, 7, 4, 5),
        (21, -38, 2, 5, 3, 4),
    ],
    "caudate": [
        (11, 15, -1, 6, 7, 6),
        (13, 14, 8, 6, 9, 6),
        (15, 3, 17, 5, 7, 6),
        (16, -10, 21, 4, 5, 4),
        (18, -21, 22, 3, 4, 3),
    ],
    "putamen": [(21, 11, -5, 6, 6, 6), (24, 7, 0, 6, 7, 11), (28, -3, 2, 5, 7, 11), (30, -14, 1, 3, 5, 7)],
}
WHITE_MATTER = 0.8
LINKS = 40


def labelled_template(numbering: dict[str, int]) -> tuple[Volume, Volume]:
    """The outlines, less any fluid or white matter inside them. They are a likeness, not an anatomical atlas."""
    image = mni_template().trimmed(padding=14)
    start = np.rint(apply_affine(np.linalg.inv(mni_template().affine), image.affine[:3, 3])).astype(int)
    window = tuple(map(slice, start, start + image.data.shape, strict=True))
    white, grey = (mni_template(tissue).data[window] / 255 for tissue in ("wm", "gm"))
    tissue = (white < WHITE_MATTER) & (grey + white > 0.6)
    labels = np.zeros(image.data.shape, np.int32)
    for name, number in numbering.items():
        side, organ = side_and_organ(name)
        labels[_chain(image, np.array(OUTLINES[organ]) * [side, 1, 1, 1, 1, 1]) & tissue] = number
    return image, Volume(labels, image.affine)


def _chain(grid: Volume, ellipsoids: np.ndarray) -> np.ndarray:
    mask = np.zeros(grid.data.shape, bool)
    for x, y, z, *radii in ndimage.zoom(ellipsoids.astype(float), (LINKS / len(ellipsoids), 1), order=1):
        centre = apply_affine(np.linalg.inv(grid.affine), (x, y, z))
        box = tuple(slice(int(at - radius), int(at + radius) + 2) for at, radius in zip(centre, radii, strict=True))
        mask[box] |= sum(((axis - at) / r) ** 2 for axis, at, r in zip(np.ogrid[box], centre, radii, strict=True)) <= 1
    return mask
