"""What a displacement field says at a set of voxels.

A field is (3, x, y, z) in millimetres, `voxels` is (n, 3), and `spacing` holds the three voxel sides in millimetres.
Derivatives are central differences; a voxel on the grid's face takes those of its inner neighbour.
"""

import numpy as np
from numpy import float32 as f32

from brainkin.compiled import vectorised

Vector = tuple[f32, f32, f32]


@vectorised
def integrands(field: np.ndarray, voxels: np.ndarray, spacing: np.ndarray) -> np.ndarray:
    """Three rows: the curvature Σ_d (Δu_d)², the diffusion Σ_d ‖∇u_d‖², and the Jacobian determinant of x + u."""
    result = np.empty((3, len(voxels)))
    _, nx, ny, nz = field.shape
    per_mm = f32(1 / spacing[0]), f32(1 / spacing[1]), f32(1 / spacing[2])
    strides = np.uint64(ny * nz), np.uint64(nz), np.uint64(1)
    ux, uy, uz = field[0].ravel(), field[1].ravel(), field[2].ravel()
    for n in range(len(voxels)):
        x, y = min(max(voxels[n, 0], 1), nx - 2), min(max(voxels[n, 1], 1), ny - 2)
        at = np.uint64((x * ny + y) * nz + min(max(voxels[n, 2], 1), nz - 2))
        (a, laplace_x), (b, laplace_y) = _derivatives(ux, at, strides, per_mm), _derivatives(uy, at, strides, per_mm)
        c, laplace_z = _derivatives(uz, at, strides, per_mm)
        result[0, n] = _squared_norm((laplace_x, laplace_y, laplace_z))
        result[1, n] = _squared_norm(a) + _squared_norm(b) + _squared_norm(c)
        result[2, n] = _determinant(
            (a[0] + f32(1), a[1], a[2]), (b[0], b[1] + f32(1), b[2]), (c[0], c[1], c[2] + f32(1))
        )
    return result


@vectorised
def labels_reached(field: np.ndarray, voxels: np.ndarray, spacing: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The label nearest to where the field takes each voxel, or 0 outside the grid."""
    reached = np.zeros(len(voxels), labels.dtype)
    per_mm = 1 / spacing
    for n in range(len(voxels)):
        x, y, z = np.uint32(voxels[n, 0]), np.uint32(voxels[n, 1]), np.uint32(voxels[n, 2])
        i = int(np.floor(x + field[0, x, y, z] * per_mm[0] + 0.5))
        j = int(np.floor(y + field[1, x, y, z] * per_mm[1] + 0.5))
        k = int(np.floor(z + field[2, x, y, z] * per_mm[2] + 0.5))
        if 0 <= i < labels.shape[0] and 0 <= j < labels.shape[1] and 0 <= k < labels.shape[2]:
            reached[n] = labels[i, j, k]
    return reached


@vectorised
def _derivatives(u: np.ndarray, at: np.uint64, strides: tuple, per_mm: Vector) -> tuple[Vector, f32]:
    """The gradient and the Laplacian of one flattened component."""
    left, right = u[at - strides[0]] - u[at], u[at + strides[0]] - u[at]
    back, front = u[at - strides[1]] - u[at], u[at + strides[1]] - u[at]
    below, above = u[at - strides[2]] - u[at], u[at + strides[2]] - u[at]
    x, y, z = per_mm
    gradient = (right - left) * x / f32(2), (front - back) * y / f32(2), (above - below) * z / f32(2)
    return gradient, (left + right) * x * x + (back + front) * y * y + (below + above) * z * z


@vectorised
def _squared_norm(v: Vector) -> f32:
    return v[0] * v[0] + v[1] * v[1] + v[2] * v[2]


@vectorised
def _determinant(a: Vector, b: Vector, c: Vector) -> f32:
    return a[0] * (b[1] * c[2] - b[2] * c[1]) - a[1] * (b[0] * c[2] - b[2] * c[0]) + a[2] * (b[0] * c[1] - b[1] * c[0])
