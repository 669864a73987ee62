"""The coarse grid on which the native engine keeps its fields.

A cell is 2×2×2 voxels. The updates of SyN are smoothed over several voxels, so a field at half resolution loses
little and costs an eighth. Arrays of cells are (channel, x, y, z) with a border one cell thick, which turns every
stencil into one long loop over a flat array. Fields of cells are measured in cells.
"""

import numpy as np
from numpy import float32 as f32

from brainkin.common.compiled import vectorised


@vectorised
def _fill_border(cells: np.ndarray) -> None:
    """Copy the nearest inner cell to the border."""
    channels, nx, ny, nz = cells.shape
    for c in range(channels):
        for x in range(1, nx - 1):
            for y in range(1, ny - 1):
                cells[c, x, y, 0] = cells[c, x, y, 1]
                cells[c, x, y, nz - 1] = cells[c, x, y, nz - 2]
            for z in range(nz):
                cells[c, x, 0, z] = cells[c, x, 1, z]
                cells[c, x, ny - 1, z] = cells[c, x, ny - 2, z]
        for y in range(ny):
            for z in range(nz):
                cells[c, 0, y, z] = cells[c, 1, y, z]
                cells[c, nx - 1, y, z] = cells[c, nx - 2, y, z]


@vectorised
def blur(cells: np.ndarray, side_weight: float, scratch: np.ndarray) -> None:
    """Filter in place with (w, 1 − 2w, w) along each axis. `scratch` holds two flat channels."""
    channels, _, ny, nz = cells.shape
    _fill_border(cells)
    for c in range(channels):
        flat = cells[c].ravel()
        _three_taps(flat, ny * nz, f32(side_weight), scratch[0])
        _three_taps(scratch[0], nz, f32(side_weight), scratch[1])
        _three_taps(scratch[1], 1, f32(side_weight), flat)
    _fill_border(cells)


@vectorised
def _three_taps(source: np.ndarray, stride: int, side: np.float32, out: np.ndarray) -> None:
    before, here, after, target = source, source[stride:], source[2 * stride :], out[stride:]
    centre = f32(1) - f32(2) * side
    for i in range(after.size):
        target[i] = centre * here[i] + side * (before[i] + after[i])


@vectorised
def lean(near: np.ndarray, far: np.ndarray, out: np.ndarray) -> None:
    """Linear interpolation at a voxel, which lies a quarter of the way from its own cell to the next."""
    for i in range(min(near.size, far.size, out.size)):
        out[i] = f32(0.75) * near[i] + f32(0.25) * far[i]


@vectorised
def to_voxels(cells: np.ndarray, gain: float, out: np.ndarray) -> None:
    """Interpolate the inner cells at twice the resolution, times `gain`, as far as `out` reaches."""
    channels, _, ny, nz = cells.shape
    plane, rows, row = np.empty(ny * nz, f32), np.empty((2, ny * nz), f32), np.empty(2 * nz, f32)
    near, far = f32(0.75 * gain), f32(0.25 * gain)
    for c in range(channels):
        for x in range(out.shape[1]):
            lean(cells[c, x // 2 + 1].ravel(), cells[c, x // 2 + 2 * (x % 2)].ravel(), plane)
            lean(plane[nz:], plane, rows[0])
            lean(plane[nz:], plane[2 * nz :], rows[1])
            for y in range(out.shape[2]):
                line = rows[y % 2, y // 2 * nz :]
                for z in range(nz - 2):
                    row[2 * z] = near * line[z + 1] + far * line[z]
                    row[2 * z + 1] = near * line[z + 1] + far * line[z + 2]
                for z in range(out.shape[3]):
                    out[c, x, y, z] = row[z]
