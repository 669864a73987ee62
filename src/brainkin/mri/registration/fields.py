"""Compose and invert fields of cells."""

import numpy as np
from numpy import float32 as f32

from brainkin.common.compiled import vectorised

INVERSE_TOLERANCE_CELLS = 0.01
INVERSE_ROUNDS = 30


@vectorised
def limit_step(update: np.ndarray, typical: float, largest: float, floor: float) -> None:
    """Scale an update to a root mean square of `typical` cells, easing each vector to under `largest`."""
    x, y, z = update[0].ravel(), update[1].ravel(), update[2].ravel()
    total = f32(0)
    for i in range(x.size):
        total += x[i] * x[i] + y[i] * y[i] + z[i] * z[i]
    scale = f32(typical / (np.sqrt(total / x.size) + floor))
    easing = f32((scale / largest) ** 2)
    for i in range(x.size):
        factor = scale / np.sqrt(f32(1) + easing * (x[i] * x[i] + y[i] * y[i] + z[i] * z[i]))
        x[i], y[i], z[i] = factor * x[i], factor * y[i], factor * z[i]


@vectorised
def compose_small(field: np.ndarray, update: np.ndarray, scratch: np.ndarray) -> None:
    """field ← update + field ∘ (id + update), to first order in an update well under one cell."""
    _, _, ny, nz = field.shape
    plane = ny * nz
    dx, dy, dz = update[0].ravel()[plane:], update[1].ravel()[plane:], update[2].ravel()[plane:]
    for c in range(3):
        flat, step = field[c].ravel(), update[c].ravel()[plane:]
        here, x_after = flat[plane:], flat[2 * plane :]
        y_before, y_after = flat[plane - nz :], flat[plane + nz :]
        z_before, z_after = flat[plane - 1 :], flat[plane + 1 :]
        for i in range(x_after.size):
            carried = (
                dx[i] * (x_after[i] - flat[i]) + dy[i] * (y_after[i] - y_before[i]) + dz[i] * (z_after[i] - z_before[i])
            )
            scratch[i] = step[i] + f32(0.5) * carried
        for i in range(x_after.size):
            here[i] += scratch[i]


@vectorised
def _sample(vectors: np.ndarray, x: f32, y: f32, z: f32) -> tuple[f32, f32, f32]:
    """Trilinear interpolation of an (x, y, z, 3) array, which is constant beyond its edge."""
    nx, ny, nz, _ = vectors.shape
    x = min(max(x, f32(0)), f32(nx - 1.001))
    y = min(max(y, f32(0)), f32(ny - 1.001))
    z = min(max(z, f32(0)), f32(nz - 1.001))
    i, j, k = np.uint32(x), np.uint32(y), np.uint32(z)
    x, y, z = x - f32(i), y - f32(j), z - f32(k)
    u = v = w = f32(0)
    for di in range(2):
        for dj in range(2):
            across = (x if di else f32(1) - x) * (y if dj else f32(1) - y)
            for dk in range(2):
                weight = across * (z if dk else f32(1) - z)
                u += weight * vectors[i + di, j + dj, k + dk, 0]
                v += weight * vectors[i + di, j + dj, k + dk, 1]
                w += weight * vectors[i + di, j + dj, k + dk, 2]
    return u, v, w


@vectorised
def through_midpoint(own: np.ndarray, other: np.ndarray) -> np.ndarray:
    """(id + other) ∘ (id + own)⁻¹ − id, from two half-way fields given as (x, y, z, 3)."""
    nx, ny, nz, _ = own.shape
    result = np.empty((3, nx, ny, nz), f32)
    back, open_cells = np.empty((ny, nz, 3), f32), np.empty(nz, np.uint32)
    back[:] = -own[0]
    for x in range(nx):
        for y in range(ny):
            # The plane before gives the first guess. Rounds sweep a whole row, so that samples overlap in the CPU.
            guess, remaining = back[y], nz
            for z in range(nz):
                open_cells[z] = z
            for attempt in range(INVERSE_ROUNDS):
                # Half steps converge where the field stretches too much for whole ones.
                pace, count, remaining = f32(1 if attempt < 3 else 0.5), remaining, 0
                for n in range(count):
                    z = open_cells[n]
                    u, v, w = _sample(own, f32(x) + guess[z, 0], f32(y) + guess[z, 1], f32(z) + guess[z, 2])
                    u, v, w = u + guess[z, 0], v + guess[z, 1], w + guess[z, 2]
                    guess[z, 0] -= pace * u
                    guess[z, 1] -= pace * v
                    guess[z, 2] -= pace * w
                    open_cells[remaining] = z
                    remaining += u * u + v * v + w * w > f32(INVERSE_TOLERANCE_CELLS**2)
            for z in range(nz):
                u, v, w = _sample(other, f32(x) + guess[z, 0], f32(y) + guess[z, 1], f32(z) + guess[z, 2])
                result[0, x, y, z] = guess[z, 0] + u
                result[1, x, y, z] = guess[z, 1] + v
                result[2, x, y, z] = guess[z, 2] + w
    return result


@vectorised
def compose_at(voxels: np.ndarray, first: np.ndarray, second: np.ndarray, gain: float, out: np.ndarray) -> None:
    """At these voxels, set `out` to `gain` times the displacement `first` followed by `second`.

    `first` is (n, 3). `second` is (x, y, z, 3) at every second voxel. Both are in voxels.
    """
    half, scale = f32(0.5), f32(gain)
    for n in range(len(voxels)):
        x, y, z = np.uint32(voxels[n, 0]), np.uint32(voxels[n, 1]), np.uint32(voxels[n, 2])
        u, v, w = first[n, 0], first[n, 1], first[n, 2]
        i, along_x = _spline(half * (f32(x) + u), second.shape[0])
        j, along_y = _spline(half * (f32(y) + v), second.shape[1])
        k, along_z = _spline(half * (f32(z) + w), second.shape[2])
        for di in range(3):
            for dj in range(3):
                across = along_x[di] * along_y[dj]
                for dk in range(3):
                    weight = across * along_z[dk]
                    u += weight * second[i + di, j + dj, k + dk, 0]
                    v += weight * second[i + di, j + dj, k + dk, 1]
                    w += weight * second[i + di, j + dj, k + dk, 2]
        out[0, x, y, z], out[1, x, y, z], out[2, x, y, z] = scale * u, scale * v, scale * w


@vectorised
def _spline(position: f32, size: int) -> tuple[np.uint32, tuple[f32, f32, f32]]:
    """The first node and three weights of a quadratic B-spline. Linear interpolation's kinks add curvature."""
    half = f32(0.5)
    position = min(max(position - half, f32(0)), f32(size - 2.001))
    node = np.uint32(position)
    t = position - f32(node)
    return node, (half * (f32(1) - t) ** 2, half + t * (f32(1) - t), half * t * t)
