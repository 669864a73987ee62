"""The default engine: greedy symmetric normalisation (SyN, Avants et al. 2008) on a pyramid, in Numba.

Both images are deformed towards a midpoint by composing many small, smooth steps up the gradient of their local
cross-correlation. Inverting each half and composing it with the other gives both directions from one run.
"""

from dataclasses import dataclass

import numpy as np

from brainkin.common.compiled import vectorised
from brainkin.mri.registration.cells import blur, to_voxels
from brainkin.mri.registration.correlation import cell_moments, correlation_force
from brainkin.mri.registration.fields import compose_small, limit_step, through_midpoint
from brainkin.mri.registration.warping import pack, warp


@dataclass(frozen=True)
class Level:
    iterations: int
    field_smoothing: float  # the side weight of the blur that follows every step


# Coarse to fine, each twice the last. Chosen on real pairs for Dice, and for agreement with ANTs' divergences.
LEVELS = (Level(40, 0.02), Level(24, 0.05), Level(6, 0.08))
WINDOW_WEIGHT = 0.3  # (0.3, 0.4, 0.3) over three cells is as wide as five voxels, ANTs' radius of 2
STEP_SMOOTHING = 0.25  # with the cells' own width, ANTs' variance of 3 voxels²
TYPICAL_STEP_CELLS = 0.04
LARGEST_STEP_CELLS = 0.25
NOISE_VARIANCE = 10.0  # in grey levels²; flatter windows exert little force
FORCE_FLOOR = 1e-3  # keeps rounding error from being scaled up to a full step


def register(
    first: np.ndarray, second: np.ndarray, voxel_size: float, levels: tuple[Level, ...] = LEVELS
) -> tuple[np.ndarray, np.ndarray]:
    pyramids = _pyramid(first, len(levels)), _pyramid(second, len(levels))
    halves = np.zeros((2, 3, *(side // 2 + 2 for side in pyramids[0][0].shape)), np.float32)
    for level, *images in zip(levels, *pyramids, strict=True):
        _climb(images, halves, level)
        if images[0] is not pyramids[0][-1]:
            halves = np.array([_refined(half) for half in halves])
    to_first, to_second = np.ascontiguousarray(np.moveaxis(halves, 1, -1))
    fields = np.empty((2, 3, *first.shape), np.float32)
    to_voxels(through_midpoint(to_first, to_second), 2.0 * voxel_size, fields[0])
    to_voxels(through_midpoint(to_second, to_first), 2.0 * voxel_size, fields[1])
    return fields[0], fields[1]


def _refined(field: np.ndarray) -> np.ndarray:
    """The same field on the next level, whose cells are this level's voxels."""
    inner = np.empty((3, *(2 * (side - 2) for side in field.shape[1:])), np.float32)
    to_voxels(field, 2.0, inner)
    return np.pad(inner, ((0, 0), (1, 1), (1, 1), (1, 1)), mode="edge")


def _climb(images: list[np.ndarray], halves: np.ndarray, level: Level) -> None:
    """Improve the two fields that lead from the midpoint to each image."""
    packed, cells = [pack(image) for image in images], halves.shape[2:]
    warped = np.zeros((2, cells[0], 8, cells[1] * cells[2]), np.float32)
    moments, step = np.zeros((5, *cells), np.float32), np.zeros((3, *cells), np.float32)
    scratch = np.zeros((2, step[0].size), np.float32)
    for _ in range(level.iterations):
        for side in range(2):
            warp(packed[side], halves[side], warped[side])
        cell_moments(warped[0], warped[1], moments)
        blur(moments, WINDOW_WEIGHT, scratch)
        for side in range(2):
            correlation_force(warped[side], warped[1 - side], moments, side, NOISE_VARIANCE, step)
            blur(step, STEP_SMOOTHING, scratch)
            limit_step(step, TYPICAL_STEP_CELLS, LARGEST_STEP_CELLS, FORCE_FLOOR)
            compose_small(halves[side], step, scratch[0])
            blur(halves[side], level.field_smoothing, scratch)


def _pyramid(image: np.ndarray, depth: int) -> list[np.ndarray]:
    """Coarsest first. The image is extended until every level holds whole cells."""
    levels = [np.pad(np.ascontiguousarray(image), [(0, -side % 2**depth) for side in image.shape], mode="edge")]
    while len(levels) < depth:
        levels.insert(0, _halved(levels[0]))
    return levels


@vectorised
def _halved(image: np.ndarray) -> np.ndarray:
    """Filter with (1, 3, 3, 1) / 8 along each axis, keeping every second value."""
    (nx, ny, nz), taps = image.shape, (1, 3, 3, 1)
    halved, sums = np.empty((nx // 2, ny // 2, nz // 2), np.uint8), np.empty(nz + 2, np.int32)
    for x, y in np.ndindex(nx // 2, ny // 2):
        sums[:] = 0
        for i, j in np.ndindex(4, 4):
            row = image[min(max(2 * x + i - 1, 0), nx - 1), min(max(2 * y + j - 1, 0), ny - 1)]
            weight = np.int32(taps[i] * taps[j])
            for z in range(nz):
                sums[z + 1] += weight * row[z]
        sums[0], sums[-1] = sums[1], sums[-2]
        for z in range(nz // 2):
            halved[x, y, z] = np.rint((sums[2 * z] + sums[2 * z + 3] + 3 * (sums[2 * z + 1] + sums[2 * z + 2])) / 512)
    return halved
