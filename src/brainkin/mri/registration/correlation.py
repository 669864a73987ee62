"""The gradient of local cross-correlation (Avants et al. 2008), with one window per cell.

Both images come from `warping.warp`, as (x, corner, y·z).
"""

import numpy as np
from numpy import float32 as f32

from brainkin.common.compiled import vectorised


@vectorised
def cell_moments(first: np.ndarray, second: np.ndarray, moments: np.ndarray) -> None:
    """The means of I, J, I², J² and IJ over each cell."""
    for x in range(1, first.shape[0] - 1):
        a, b = first[x], second[x]
        _mean(a, moments[0, x].ravel())
        _mean(b, moments[1, x].ravel())
        _mean_product(a, a, moments[2, x].ravel())
        _mean_product(b, b, moments[3, x].ravel())
        _mean_product(a, b, moments[4, x].ravel())


@vectorised
def _mean(a: np.ndarray, out: np.ndarray) -> None:
    for i in range(out.size):
        total = f32(0)
        for corner in range(8):
            total += a[corner, i]
        out[i] = total * f32(0.125)


@vectorised
def _mean_product(a: np.ndarray, b: np.ndarray, out: np.ndarray) -> None:
    for i in range(out.size):
        total = f32(0)
        for corner in range(8):
            total += a[corner, i] * b[corner, i]
        out[i] = total * f32(0.125)


@vectorised
def correlation_force(
    own: np.ndarray, other: np.ndarray, moments: np.ndarray, side: int, noise_variance: float, force: np.ndarray
) -> None:
    """Per cell, the direction in which sampling `own` (image number `side` of the moments) raises the correlation."""
    _, nx, ny, nz = force.shape
    size, floor = ny * nz, f32(noise_variance)
    residual = np.empty((8, size), f32)
    gain, slope, offset = np.empty(size, f32), np.empty(size, f32), np.empty(size, f32)
    for x in range(1, nx - 1):
        mean_i, mean_j = moments[side, x].ravel(), moments[1 - side, x].ravel()
        ii, jj, ij = moments[2 + side, x].ravel(), moments[3 - side, x].ravel(), moments[4, x].ravel()
        for i in range(size):
            variance_i = max(ii[i] - mean_i[i] * mean_i[i], f32(0)) + floor
            variance_j = max(jj[i] - mean_j[i] * mean_j[i], f32(0)) + floor
            # The floor counts as signal shared by both, so identical images feel no force.
            covariance = ij[i] - mean_i[i] * mean_j[i]
            gain[i] = covariance / (variance_i * variance_j)
            slope[i] = (covariance + floor) / variance_i
            offset[i] = slope[i] * mean_i[i] - mean_j[i]
        for corner in range(8):
            a, b, r = own[x, corner], other[x, corner], residual[corner]
            for i in range(size):
                r[i] = gain[i] * (b[i] - slope[i] * a[i] + offset[i])
        flat = own.ravel()
        _along_axis(flat[(x - 1) * 8 * size :], residual, 4, 8 * size, force[0, x].ravel())
        _along_axis(flat[x * 8 * size - nz :], residual, 2, nz, force[1, x].ravel())
        _along_axis(flat[x * 8 * size - 1 :], residual, 1, 1, force[2, x].ravel())


@vectorised
def _along_axis(image: np.ndarray, residual: np.ndarray, bit: int, stride: int, out: np.ndarray) -> None:
    """Sum residual times central difference over a cell. `image` starts one cell, or `stride`, before the plane."""
    size = out.size
    for i in range(size):
        out[i] = 0
    for even in range(8):
        if even & bit:
            continue
        odd = even | bit
        before, low = image[odd * size :], image[even * size + stride :]
        high, after = image[odd * size + stride :], image[even * size + 2 * stride :]
        at_low, at_high = residual[even], residual[odd]
        for i in range(size):
            out[i] += at_low[i] * (high[i] - before[i]) + at_high[i] * (after[i] - low[i])
