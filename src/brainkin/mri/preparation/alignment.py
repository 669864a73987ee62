"""Whole-brain linear alignment to the MNI template."""

from functools import cache

import numpy as np

from brainkin.errors import InputError
from brainkin.mri.antspy.calls import call
from brainkin.mri.images.mni import mni_template
from brainkin.mri.images.volume import Volume, translation
from brainkin.mri.preparation import pose

COARSE_MM = 3.0
# ANTs starts from the header's pose, and often fails from beyond 40°.
MOST_TILT_DEGREES = 25


def align_to_template(
    brain: Volume, fit: pose.Fit | None = None, *, rigid: bool = False, by_ants: bool = False
) -> np.ndarray:
    """The 4×4 transform from the scan's millimetres to the template's. It is returned only if it agrees with the quick
    `fit`, which is found if it is not given.
    """
    small = pose.shrunk(brain)
    fit = fit or pose.fit_pose(small).checked()
    upright = pose.without_scale(fit.to_template)
    if by_ants:
        is_tilted = np.degrees(pose.rotation_of(upright).magnitude()) > MOST_TILT_DEGREES
        starts = [upright] if is_tilted else [np.eye(4), upright]
        attempts = (aligned_by_ants(brain.moved(start), rigid) @ start for start in starts)
    else:
        from brainkin.mri.preparation.mutual_information import refined  # Loads Numba.

        attempts = (refined(small, start, rigid) for start in [upright if rigid else fit.to_template])
    for found in attempts:
        if pose.agree(found, fit, rigid=rigid):
            return found
    raise InputError("the alignment to the template failed. Check that the scan is a whole, skull-stripped brain.")


def aligned_by_ants(brain: Volume, rigid: bool, seed: int = 1) -> np.ndarray:
    found = call(
        "register",
        {"fixed": _coarse_template(), "moving": _coarse(brain)},
        seed=seed,
        type_of_transform="Rigid" if rigid else "Affine",
        aff_metric="mattes",
        aff_random_sampling_rate=0.25,
        # Further steps at 3 mm would double the time, and move the structures by under 0.3 mm.
        aff_iterations=(200, 100, 6),
        aff_shrink_factors=(4, 2, 1),
        aff_smoothing_sigmas=(2, 1, 0),
    )
    return np.linalg.inv(found["linear"])


@cache
def _coarse_template() -> Volume:
    return _coarse(mni_template())


def _coarse(brain: Volume) -> Volume:
    """The brain on an upright 3 mm grid that follows the brain itself, whatever padding the file had."""
    brain = brain.trimmed()
    corners = brain.corners()
    origin = corners.min(axis=0) - 2 * COARSE_MM
    shape = tuple(np.ceil((corners.max(axis=0) - origin) / COARSE_MM).astype(int) + 3)
    grid = translation(origin) @ np.diag([COARSE_MM] * 3 + [1])
    data = brain.resampled(grid, shape, mode="grid-constant").data
    return Volume(data / np.percentile(data[data > 0], 99), grid)
