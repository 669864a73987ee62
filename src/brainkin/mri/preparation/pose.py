"""A quick affine fit of a brain to the template, from any pose. The maps and the full alignment start from it, and it
says whether the scan is a brain that can be aligned at all.

It is inverse-compositional Gauss-Newton (Baker and Matthews 2004) on a few thousand points of blurred images.
"""

import itertools
from dataclasses import dataclass
from functools import cache
from typing import Self

import numpy as np
from nibabel.affines import apply_affine, from_matvec
from scipy import ndimage
from scipy.linalg import polar
from scipy.spatial.transform import Rotation

from brainkin.errors import InputError
from brainkin.mri.images.loading import mni_template
from brainkin.mri.images.volume import Volume, translation

BLOCK_MM = 3.0
# Blur and spacing of the points, in mm, and the most steps.
ROUGH, FINE = (6.0, 12.0, 12), (2.5, 6.0, 15)
SETTLED_MM = 0.1
# Tried, as pitch, roll and yaw in degrees, when the header's own pose leads to no good fit.
POSES = list(itertools.product((0, -35, 35, -70, 70, -105, 105), (0, -45, 45), (0, -45, 45)))
# No head lies further over than this in a scanner. A header that says so is wrong, and may mirror the brain too.
MOST_PITCH_DEGREES, MOST_SIDEWAYS_DEGREES = 130, 70
# Correlations with the template in the outer brain. Real scans of people from 18 to 90 reach 0.55 to 0.75, and about
# 0.5 with ventricles of 250 ml. Noise, and brains in a wrong pose, reach up to 0.33.
GOOD_FIT, FAILED_FIT = 0.5, 0.4
# The outer brain lies this far from the template's ventricles, beyond the reach of a patient's.
BEYOND_VENTRICLES_MM = 20
# Sound alignments by ANTs lie within 3 mm of these fits at these points.
MIDDLE_MM = np.array([(27, -21, -14), (-27, -21, -14), (15, 10, 10), (-15, 10, 10)], float)
AGREEMENT_MM, AGREEMENT_DEGREES = 5, 10


@dataclass(frozen=True)
class Fit:
    to_template: np.ndarray  # from the scan's millimetres
    correlation: float  # in the outer brain
    outline: float  # the correlation of the two brains' masks, which holds in any contrast

    def checked(self) -> Self:
        if self.correlation < FAILED_FIT:
            raise InputError(
                f"the scan cannot be aligned: at best it correlates {self.correlation:.2f} with the template. "
                "Check that it shows one whole brain, with its cerebellum, and nothing else."
            )
        turn = rotation_of(self.to_template).as_matrix()
        sideways, pitch = np.degrees([np.arccos(turn[0, 0].clip(-1, 1)), np.arctan2(turn[2, 1], turn[2, 2])])
        if sideways > MOST_SIDEWAYS_DEGREES or abs(pitch) > MOST_PITCH_DEGREES:
            raise InputError(
                "the header's orientation is wrong: by it, the brain lies back to front, upside down or on its side, "
                "so left and right are unknown. Convert it again from the original scan."
            )
        return self


@dataclass(frozen=True)
class _Level:
    points: np.ndarray
    values: np.ndarray
    is_outer: np.ndarray
    solver: np.ndarray  # from residuals to the twelve numbers of a step


def fit_pose(small: Volume) -> Fit:
    """The best fit, however poor, of a brain that is already `shrunk`."""
    rough, fine = small.blurred(ROUGH[0]), small.blurred(FINE[0])
    (centre, size), (target, target_size) = _centre_and_size(small), _centre_and_size(small_template())

    def from_pose(pose: Rotation) -> Fit:
        turn = pose.as_matrix() * target_size / size
        return _refined(rough, from_matvec(turn, target - turn @ centre), ROUGH)

    fit = _refined(fine, from_pose(Rotation.identity()).to_template, FINE)
    if fit.correlation >= GOOD_FIT:
        return fit
    poses = Rotation.concatenate([Rotation.from_euler("xyz", POSES, degrees=True), Rotation.create_group("O")])
    starts = map(from_pose, poses)  # The second kind are the 24 ways to mistake the axes.
    likeliest = sorted(starts, key=lambda fit: -fit.correlation - fit.outline)[:3]
    fits = [fit, *(_refined(fine, start.to_template, FINE) for start in likeliest)]
    best = max(fits, key=lambda fit: fit.correlation)
    # A brain in another contrast still has its outline, and must be in place for that fault to be named.
    return best if best.correlation >= FAILED_FIT else max(fits, key=lambda fit: fit.outline)


def rotation_of(transform: np.ndarray) -> Rotation:
    return Rotation.from_matrix(polar(transform[:3, :3])[0])


def agree(found: np.ndarray, fit: Fit, *, rigid: bool) -> bool:
    """Whether another alignment puts the middle of the brain where this fit does. A rigid one has no scale to match."""
    between = found @ np.linalg.inv(fit.to_template)
    points = MIDDLE_MM.mean(axis=0, keepdims=True) if rigid else MIDDLE_MM
    gap = np.linalg.norm(apply_affine(between, points) - points, axis=1).max()
    return bool(
        gap < AGREEMENT_MM * (3 if rigid else 1) and np.degrees(rotation_of(between).magnitude()) < AGREEMENT_DEGREES
    )


def without_scale(transform: np.ndarray) -> np.ndarray:
    """The rigid transform that puts the middle of the brain in the same place."""
    turn, middle = rotation_of(transform).as_matrix(), MIDDLE_MM.mean(axis=0)
    return from_matvec(turn, middle - turn @ apply_affine(np.linalg.inv(transform), middle))


def shrunk(brain: Volume) -> Volume:
    """The means of blocks of about 3 mm, with room around them."""
    brain = brain.trimmed()
    steps = np.maximum(np.floor(BLOCK_MM / brain.spacing + 0.51), 1).astype(int)
    data = brain.data
    for axis, step in enumerate(steps):
        along = np.moveaxis(data, axis, 0)
        sums = along[::step].astype(np.float32)
        for offset in range(1, step):
            sums[: len(along[offset::step])] += along[offset::step]
        data = np.moveaxis(sums / np.float32(step), 0, axis)
    affine = brain.affine @ from_matvec(np.diag(steps * 1.0), (steps - 1) / 2) @ translation([-6] * 3)
    return Volume(np.pad(data, 6), affine)


@cache
def small_template() -> Volume:
    return shrunk(mni_template())


@cache
def outer_brain() -> np.ndarray:
    """Where the small template looks alike in everyone, whatever the size of their ventricles."""
    template = small_template()
    depth, heights = ndimage.distance_transform_edt(template.data > 0, BLOCK_MM), template.points()[:, 2]
    is_ventricle = (depth > 27) & (template.data < 130) & (heights.reshape(depth.shape) > -2)
    return (depth > 2 * BLOCK_MM) & (ndimage.distance_transform_edt(~is_ventricle, BLOCK_MM) > BEYOND_VENTRICLES_MM)


def _centre_and_size(brain: Volume) -> tuple[np.ndarray, float]:
    points = brain.points(brain.data > 0.15 * np.percentile(brain.data[brain.data > 0], 90))
    return points.mean(axis=0), float(np.sqrt(points.var(axis=0).sum()))


@cache
def _level(blur_mm: float, spacing_mm: float) -> _Level:
    image, step = small_template().blurred(blur_mm), round(spacing_mm / BLOCK_MM)
    is_used = np.zeros(image.data.shape, bool)
    is_used[::step, ::step, ::step] = image.data[::step, ::step, ::step] > 0.02 * image.data.max()
    points, values = image.points(is_used), image.data[is_used].astype(float)
    slopes = np.column_stack([slope[is_used] for slope in np.gradient(image.data, BLOCK_MM)])
    jacobian = (slopes[:, :, None] * np.column_stack([points, np.ones(len(points))])[:, None]).reshape(-1, 12)
    # The last two columns take up any difference in brightness.
    solver = np.linalg.pinv(np.column_stack([jacobian, values, np.ones(len(values))]))[:12]
    return _Level(points, values, outer_brain()[is_used], solver)


def _refined(image: Volume, to_template: np.ndarray, schedule: tuple[float, float, int]) -> Fit:
    level, to_scan = _level(*schedule[:2]), np.linalg.inv(to_template)
    for _ in range(schedule[2]):
        seen = image.at(apply_affine(to_scan, level.points))
        if not seen.std():
            return Fit(to_template, 0.0, 0.0)
        step = (level.solver @ (seen * level.values.std() / seen.std())).reshape(3, 4)
        to_scan = to_scan @ np.linalg.inv(np.eye(4) + np.vstack([step, np.zeros(4)]))
        if np.abs(step @ [70, 70, 70, 1]).max() < SETTLED_MM:
            break
    seen = image.at(apply_affine(to_scan, level.points))
    if not seen[level.is_outer].std() or np.linalg.det(to_scan) <= 0:
        return Fit(to_template, 0.0, 0.0)
    masks = [np.minimum(values, np.percentile(values, 90) / 3) for values in (seen, level.values)]
    outer = correlation(seen[level.is_outer], level.values[level.is_outer])
    return Fit(np.linalg.inv(to_scan), outer, correlation(*masks))


def correlation(first: np.ndarray, second: np.ndarray) -> float:
    return float(np.corrcoef(first, second)[0, 1]) if len(first) and np.ptp(first) and np.ptp(second) else 0.0
