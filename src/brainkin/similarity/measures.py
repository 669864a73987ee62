"""All the numbers that are kept of one registered pair."""

import numpy as np

from brainkin.schemes import DIVERGENCES
from brainkin.similarity.deformation import integrands, labels_reached
from brainkin.similarity.masks import Masks, centred_dice

# Raise it whenever these numbers would come out differently.
VERSION = 1
MEASURES = (*DIVERGENCES, "registered_dice", "folded_voxels")


def measure_pair(masks: tuple[Masks, Masks], fields: tuple[np.ndarray, np.ndarray], spacing: np.ndarray) -> np.ndarray:
    """(side, measure, structure), each side in its own masks. fields[i] leads from side i's voxels to the other's."""
    values = np.empty((2, len(MEASURES), masks[0].n_structures), np.float32)
    values[:, 0] = np.maximum(1 - centred_dice(*masks), 0)
    shared, warped_sizes = [], []
    for side, (own, other) in enumerate((masks, masks[::-1])):
        curvature, diffusion, jacobian = integrands(fields[side], own.voxels, spacing)
        values[side, 1] = own.sums(curvature) * spacing.prod()
        values[side, 2] = own.sums(diffusion) * spacing.prod()
        values[side, 4] = np.bincount(own.structure[jacobian <= 0], minlength=own.n_structures)
        shared.append(own.sums(labels_reached(fields[side], own.voxels, spacing, other.labels) == own.structure + 1))
        # A mask's size after warping is the integral of the Jacobian, so no field is needed outside the masks.
        warped_sizes.append(np.abs(own.sums(jacobian)))
    for side in range(2):
        values[side, 3] = np.minimum(2 * shared[side] / (masks[side].sizes + warped_sizes[1 - side]), 1)
    return values
