"""All the numbers that are kept of one registered pair: its structures' overlap, and what its fields say in them.

A field is (3, x, y, z) in millimetres, `voxels` is (n, 3), and `spacing` holds the three voxel sides in millimetres.
Derivatives are central differences; a voxel on the grid's face takes those of its inner neighbour.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy import float32 as f32

from brainkin.common.compiled import vectorised
from brainkin.common.schemes import MEASURES

Vector = tuple[f32, f32, f32]


def measure_pair(masks: tuple[Masks, Masks], fields: tuple[np.ndarray, np.ndarray], spacing: np.ndarray) -> np.ndarray:
    """(side, measure, structure), each side in its own masks. fields[i] leads from side i's voxels to the other's."""
    overlap = np.maximum(1 - centred_dice(*masks), 0)
    first, second = _side(masks[0], masks[1], fields[0], spacing), _side(masks[1], masks[0], fields[1], spacing)
    for side, own, other in ((first, masks[0], second), (second, masks[1], first)):
        side["overlap"] = overlap
        side["registered_dice"] = np.minimum(2 * side["shared"] / (own.sizes + other["warped_size"]), 1)
    return np.array([[side[measure] for measure in MEASURES] for side in (first, second)], np.float32)


def _side(own: Masks, other: Masks, field: np.ndarray, spacing: np.ndarray) -> dict[str, np.ndarray]:
    """Integrals over each of one scan's structures."""
    curvature, diffusion, jacobian = integrands(field, own.voxels, spacing)
    return {
        "curvature": own.sums(curvature) * spacing.prod(),
        "diffusion": own.sums(diffusion) * spacing.prod(),
        "folded_voxels": np.bincount(own.structure[jacobian <= 0], minlength=own.n_structures),
        "shared": own.sums(labels_reached(field, own.voxels, spacing, other.labels) == own.structure + 1),
        # A mask's size after warping is the integral of the Jacobian, so no field is needed outside the masks.
        "warped_size": np.abs(own.sums(jacobian)),
    }


@dataclass(frozen=True)
class Masks:
    labels: np.ndarray  # uint8; value s + 1 marks structure s
    n_structures: int

    @cached_property
    def voxels(self) -> np.ndarray:
        return np.column_stack(np.unravel_index(np.flatnonzero(self.labels), self.labels.shape)).astype(np.int32)

    @cached_property
    def structure(self) -> np.ndarray:
        """Which structure each of `voxels` belongs to."""
        return self.labels[tuple(self.voxels.T)].astype(np.intp) - 1

    @cached_property
    def sizes(self) -> np.ndarray:
        return np.bincount(self.structure, minlength=self.n_structures)

    @cached_property
    def centroids(self) -> np.ndarray:
        return np.column_stack([self.sums(axis) for axis in self.voxels.T]) / self.sizes[:, None]

    def sums(self, values: np.ndarray) -> np.ndarray:
        """Add up one value per voxel, structure by structure."""
        return np.bincount(self.structure, values, minlength=self.n_structures)


def centred_dice(first: Masks, second: Masks) -> np.ndarray:
    """Each structure's Dice overlap once its two centroids are aligned.

    Voxels count as solid cubes, so the shift need not be rounded to whole voxels.
    """
    shared = _shared_volume(first.voxels, first.structure, second.labels, second.centroids - first.centroids)
    return 2 * shared / (first.sizes + second.sizes)


@vectorised
def _shared_volume(voxels: np.ndarray, structure: np.ndarray, labels: np.ndarray, shifts: np.ndarray) -> np.ndarray:
    whole = np.floor(shifts).astype(np.int64)
    counts = np.zeros((len(shifts), 2, 2, 2), np.int64)
    nx, ny, nz = labels.shape
    for n in range(len(voxels)):
        s = structure[n]
        x, y, z = voxels[n, 0] + whole[s, 0], voxels[n, 1] + whole[s, 1], voxels[n, 2] + whole[s, 2]
        for i in range(2):
            for j in range(2):
                for k in range(2):
                    if 0 <= x + i < nx and 0 <= y + j < ny and 0 <= z + k < nz:
                        counts[s, i, j, k] += labels[x + i, y + j, z + k] == s + 1
    shared = np.zeros(len(shifts))
    for s, i, j, k in np.ndindex(counts.shape):
        wx, wy, wz = shifts[s, 0] - whole[s, 0], shifts[s, 1] - whole[s, 1], shifts[s, 2] - whole[s, 2]
        shared[s] += counts[s, i, j, k] * (wx if i else 1 - wx) * (wy if j else 1 - wy) * (wz if k else 1 - wz)
    return shared


@vectorised
def curvature(laplacian_x: f32, laplacian_y: f32, laplacian_z: f32) -> f32:
    """Σ_d (Δu_d)²"""
    return _squared_norm((laplacian_x, laplacian_y, laplacian_z))


@vectorised
def diffusion(gradient_x: Vector, gradient_y: Vector, gradient_z: Vector) -> f32:
    """Σ_d ‖∇u_d‖²"""
    return _squared_norm(gradient_x) + _squared_norm(gradient_y) + _squared_norm(gradient_z)


@vectorised
def jacobian(gradient_x: Vector, gradient_y: Vector, gradient_z: Vector) -> f32:
    """det(I + ∇u): how much a voxel grows. It is negative where the field folds."""
    (a, b, c), (d, e, f), (g, h, i) = gradient_x, gradient_y, gradient_z
    a, e, i = a + f32(1), e + f32(1), i + f32(1)
    return a * (e * i - f * h) - b * (d * i - f * g) + c * (d * h - e * g)


@vectorised
def integrands(field: np.ndarray, voxels: np.ndarray, spacing: np.ndarray) -> np.ndarray:
    """Three rows: the curvature, the diffusion and the Jacobian at each voxel."""
    result = np.empty((3, len(voxels)))
    _, nx, ny, nz = field.shape
    per_mm = f32(1 / spacing[0]), f32(1 / spacing[1]), f32(1 / spacing[2])
    strides = np.uint64(ny * nz), np.uint64(nz), np.uint64(1)
    ux, uy, uz = field[0].ravel(), field[1].ravel(), field[2].ravel()
    for n in range(len(voxels)):
        x, y = min(max(voxels[n, 0], 1), nx - 2), min(max(voxels[n, 1], 1), ny - 2)
        at = np.uint64((x * ny + y) * nz + min(max(voxels[n, 2], 1), nz - 2))
        gradient_x, laplacian_x = _derivatives(ux, at, strides, per_mm)
        gradient_y, laplacian_y = _derivatives(uy, at, strides, per_mm)
        gradient_z, laplacian_z = _derivatives(uz, at, strides, per_mm)
        result[0, n] = curvature(laplacian_x, laplacian_y, laplacian_z)
        result[1, n] = diffusion(gradient_x, gradient_y, gradient_z)
        result[2, n] = jacobian(gradient_x, gradient_y, gradient_z)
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
