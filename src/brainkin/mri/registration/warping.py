"""Resample an image through a field of cells: the engine's innermost loop."""

import numpy as np
from numpy import float32 as f32
from numpy import int32 as i32
from numpy import uint32 as u32

from brainkin.common.compiled import vectorised
from brainkin.mri.registration.cells import lean

# Centred grey values keep the float32 sums of squares accurate.
MID_GREY = 128


@vectorised
def pack(image: np.ndarray) -> np.ndarray:
    """Put each uint8 voxel and its next neighbours in y and z in one word, so a sample takes two reads, not eight."""
    nx, ny, nz = image.shape
    words, last = np.empty((nx + 1, ny, nz), u32), nz - 1
    for x in range(nx + 1):
        for y in range(ny):
            row, below, out = image[min(x, nx - 1), y], image[min(x, nx - 1), min(y + 1, ny - 1)], words[x, y]
            for z in range(last):
                out[z] = u32(row[z]) | u32(row[z + 1]) << 8 | u32(below[z]) << 16 | u32(below[z + 1]) << 24
            out[last] = (u32(row[last]) | u32(below[last]) << 16) * 257
    return words


@vectorised
def warp(packed: np.ndarray, field: np.ndarray, out: np.ndarray) -> None:
    """Fill out[x, corner, y·z] with the image at the eight voxels of every cell, displaced by `field`."""
    _, nx, ny, nz = field.shape
    size = ny * nz
    # A spare row and cell at each end let the border's outer voxels, which nothing reads, share the loops.
    along_x, along_y = np.zeros((3, size + 2 * nz), f32), np.zeros((3, size + 2), f32)
    shift, cell = np.empty((3, size), f32), np.empty((2, size), f32)
    for i in range(size):
        cell[0, i], cell[1, i] = 2 * (i // nz - 1), 2 * (i % nz - 1)
    index, words = np.empty(size, u32), np.empty((2, size), u32)
    for x in range(nx):
        for odd_x in range(2):
            if not 1 <= 2 * x + odd_x < 2 * nx - 1:
                continue
            for c in range(3):
                lean(field[c, x].ravel(), field[c, x - 1 + 2 * odd_x].ravel(), along_x[c, nz:])
            for odd_y in range(2):
                for c in range(3):
                    lean(along_x[c, nz:], along_x[c, 2 * odd_y * nz :], along_y[c, 1:])
                for odd_z in range(2):
                    for c in range(3):
                        lean(along_y[c, 1:], along_y[c, 2 * odd_z :], shift[c])
                    _locate(shift, cell, f32(2 * x - 2 + odd_x), f32(odd_y), f32(odd_z), packed.shape, index)
                    _gather(packed, index, words)
                    _interpolate(words, shift, out[x, 4 * odd_x + 2 * odd_y + odd_z])


@vectorised
def _locate(
    shift: np.ndarray, cell: np.ndarray, x: f32, y: f32, z: f32, shape: tuple[int, ...], index: np.ndarray
) -> None:
    """Turn displacements into flat voxel indices, leaving the fractions in `shift`."""
    last_x, last_y, last_z = f32(shape[0] - 2), f32(shape[1] - 1), f32(shape[2] - 1)
    ny, nz = i32(shape[1]), i32(shape[2])
    sx, sy, sz, cy, cz = shift[0], shift[1], shift[2], cell[0], cell[1]
    for i in range(index.size):
        px = min(max(x + f32(2) * sx[i], f32(0)), last_x)
        py = min(max(y + cy[i] + f32(2) * sy[i], f32(0)), last_y)
        pz = min(max(z + cz[i] + f32(2) * sz[i], f32(0)), last_z)
        fx, fy, fz = np.floor(px), np.floor(py), np.floor(pz)
        sx[i], sy[i], sz[i] = px - fx, py - fy, pz - fz
        index[i] = i32(i32(i32(fx) * ny) + i32(fy)) * nz + i32(fz)


@vectorised
def _gather(packed: np.ndarray, index: np.ndarray, words: np.ndarray) -> None:
    this_plane, next_plane, low, high = packed.ravel(), packed[1:].ravel(), words[0], words[1]
    for i in range(index.size):
        at = index[i]
        low[i], high[i] = this_plane[at], next_plane[at]


@vectorised
def _interpolate(words: np.ndarray, fraction: np.ndarray, out: np.ndarray) -> None:
    low, high, fx, fy, fz = words[0], words[1], fraction[0], fraction[1], fraction[2]
    for i in range(out.size):
        near, far = _bilinear(low[i], fy[i], fz[i]), _bilinear(high[i], fy[i], fz[i])
        out[i] = near + fx[i] * (far - near) - f32(MID_GREY)


@vectorised
def _bilinear(word: u32, fy: f32, fz: f32) -> f32:
    a, b = f32(i32(word & 255)), f32(i32((word >> 8) & 255))
    c, d = f32(i32((word >> 16) & 255)), f32(i32(word >> 24))
    near, far = a + fz * (b - a), c + fz * (d - c)
    return near + fy * (far - near)
