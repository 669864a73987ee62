"""Mend labels that give part of one hemisphere the other's numbers, as neural networks now and then do."""

import numpy as np
from nibabel.affines import apply_affine

from brainkin.mri.images.structures import Structures
from brainkin.mri.images.volume import Volume
from brainkin.schemes import ORGAN_BOUNDS, side_and_organ

# No organ reaches this far across the midline, except a ventricle that is much wider than its fellow.
ACROSS_MM = 5
MAY_CROSS = "lateral_ventricle"


def on_their_own_sides(structures: Structures, to_template: np.ndarray) -> Structures:
    """Only where one of an organ's two numbers keeps to its side. If neither does, the scan may be mirrored."""
    names = {side_and_organ(name): name for name in structures.scheme}
    labels = structures.labels
    for (side, organ), name in names.items():
        if not side or organ == MAY_CROSS or organ not in ORGAN_BOUNDS or not (fellow := names.get((-side, organ))):
            continue
        strays, theirs = (_across(structures, own, to_template) for own in (name, fellow))
        if 0 < len(strays) < len(structures.points[name]) and len(structures.points[fellow]) and not len(theirs):
            labels = Volume(labels.data.copy(), labels.affine)
            voxels = np.rint(apply_affine(np.linalg.inv(labels.affine), strays)).astype(int)
            labels.data[tuple(voxels.T)] = structures.scheme[fellow][0]
    return structures if labels is structures.labels else Structures.of(labels, structures.scheme)


def _across(structures: Structures, name: str, to_template: np.ndarray) -> np.ndarray:
    points = structures.points[name]
    return points[side_and_organ(name)[0] * apply_affine(to_template, points)[:, 0] < -ACROSS_MM]
