"""Whole-brain linear alignment to the MNI template, by ANTs or by our own search."""

from collections.abc import Iterable
from functools import cache

import numpy as np
from nibabel.affines import from_matvec
from scipy.optimize import approx_fprime, minimize
from scipy.spatial.transform import Rotation

from brainkin.common.compiled import vectorised
from brainkin.errors import InputError
from brainkin.mri.antspy.calls import call
from brainkin.mri.images.interpolation import moved, value_and_slopes
from brainkin.mri.images.loading import mni_template
from brainkin.mri.images.volume import Volume, translation
from brainkin.mri.preparation import pose

COARSE_MM = 3.0
# ANTs starts from the header's pose, and often fails from beyond 40°.
MOST_TILT_DEGREES = 25
BINS, SPLINE_BINS = 32, 4
BLUR_MM = 1.5
RADIUS_MM = 40  # At this distance from the middle, a change of one in any parameter moves a point by a millimetre.
MOST_STEPS, FLAT = 20, 3e-4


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
        attempts: Iterable[np.ndarray] = (aligned_by_ants(brain.moved(start), rigid) @ start for start in starts)
    else:
        attempts = [refined(small, upright if rigid else fit.to_template, rigid)]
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


def refined(small: Volume, to_template: np.ndarray, rigid: bool = False) -> np.ndarray:
    """By Mattes' mutual information, as in ANTs. `small` is `shrunk`, and `to_template` is within a few millimetres."""
    (points, template_bins, to_millimetres), image = _template_samples(), small.blurred(BLUR_MM)
    levels = np.ascontiguousarray(image.data * ((BINS - SPLINE_BINS) / image.data.max()), np.float32)
    to_voxels = np.linalg.inv(to_template @ image.affine)

    def changed(parameters: np.ndarray) -> np.ndarray:
        return to_millimetres + np.vstack([parameters.reshape(3, 4), np.zeros(4)])

    def loss(parameters: np.ndarray) -> tuple[float, np.ndarray]:
        joint, slopes = np.zeros((BINS, BINS)), np.zeros((BINS, BINS, 12), np.float32)
        _count(levels, to_voxels @ changed(parameters), points, template_bins, joint, slopes)
        joint /= len(points)
        logs = np.log((joint + 1e-12) / (np.outer(joint.sum(axis=1), joint.sum(axis=0)) + 1e-12))
        by_voxel = np.tensordot(logs, slopes, 2).reshape(3, 4) / len(points)
        return -(joint * logs).sum(), -(to_voxels[:3, :3].T @ by_voxel).ravel()

    def rigid_loss(parameters: np.ndarray) -> tuple[float, np.ndarray]:
        value, slopes = loss(_of_rigid(parameters))
        return value, slopes @ approx_fprime(parameters, _of_rigid)

    options = {"maxiter": MOST_STEPS, "maxfun": 2 * MOST_STEPS, "gtol": FLAT}
    objective, start = (rigid_loss, np.zeros(6)) if rigid else (loss, np.zeros(12))
    best = minimize(objective, start, jac=True, method="L-BFGS-B", options=options).x
    return to_millimetres @ np.linalg.inv(changed(_of_rigid(best) if rigid else best)) @ to_template


def _of_rigid(parameters: np.ndarray) -> np.ndarray:
    """The twelve parameters of a turn and a shift."""
    turn = Rotation.from_rotvec(parameters[:3] / RADIUS_MM).as_matrix()
    return np.column_stack([RADIUS_MM * (turn - np.eye(3)), parameters[3:]]).ravel()


@cache
def _template_samples() -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Points in units of `RADIUS_MM`, their bins, and the affine from those units to millimetres.

    Each is a little off its voxel's centre. On the lattice, the measure would favour poses that need no interpolation.
    """
    template = pose.small_template().trimmed(padding=2).blurred(BLUR_MM)
    points = template.points()[::2]
    points += np.random.default_rng(0).uniform(-0.5, 0.5, points.shape) * template.spacing
    values, middle = template.at(points), points.mean(axis=0)
    bins = np.minimum(values / values.max() * (BINS - SPLINE_BINS), BINS - SPLINE_BINS - 1).astype(np.uint8)
    units = np.column_stack([(points - middle) / RADIUS_MM, np.ones(len(points))]).astype(np.float32)
    return units, bins, from_matvec(RADIUS_MM * np.eye(3), middle)


@vectorised
def _count(
    levels: np.ndarray,
    to_voxels: np.ndarray,
    points: np.ndarray,
    bins: np.ndarray,
    joint: np.ndarray,
    slopes: np.ndarray,
) -> None:
    """The joint histogram, with a cubic spline over the scan's bins, and its slopes along `to_voxels`' entries."""
    for at in range(len(points)):
        x, y, z = moved(to_voxels, points[at, 0], points[at, 1], points[at, 2])
        level, dx, dy, dz = value_and_slopes(levels, x, y, z)
        first = min(max(int(level), 0), BINS - SPLINE_BINS)
        u, v, row = level - first, 1 - level + first, bins[at]
        weights = v**3 / 6, (3 * u**3 - 6 * u**2 + 4) / 6, (3 * v**3 - 6 * v**2 + 4) / 6, u**3 / 6
        rises = -(v**2) / 2, (3 * u**2 - 4 * u) / 2, (4 * v - 3 * v**2) / 2, u**2 / 2
        for step in range(SPLINE_BINS):
            column = np.uint64(first + step)
            joint[row, column] += weights[step]
            if level:
                for axis, slope in enumerate((dx, dy, dz)):
                    for term in range(4):
                        slopes[row, column, 4 * axis + term] += np.float32(rises[step] * slope) * points[at, term]
