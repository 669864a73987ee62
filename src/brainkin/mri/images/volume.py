"""A 3D image with its place in the world."""

import itertools
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import nibabel as nib
import numpy as np
from nibabel.affines import apply_affine, voxel_sizes
from scipy import ndimage

from brainkin.files import atomic
from brainkin.mri.images.grid import centroid

MANY_POINTS = 20_000  # Fewer are not worth the loading of Numba.


@dataclass(frozen=True)
class Volume:
    """Voxel values, and the affine from voxel indices to RAS millimetres."""

    data: np.ndarray
    affine: np.ndarray

    @property
    def spacing(self) -> np.ndarray:
        return voxel_sizes(self.affine)

    @property
    def voxel_volume(self) -> float:
        return float(abs(np.linalg.det(self.affine[:3, :3])))

    def corners(self) -> np.ndarray:
        return apply_affine(self.affine, corner_indices(self.data.shape))

    def centre(self) -> np.ndarray:
        return apply_affine(self.affine, centroid(self.data))

    def points(self, where: np.ndarray | None = None) -> np.ndarray:
        """The centres, in millimetres, of all voxels or of those in a mask."""
        return apply_affine(self.affine, np.argwhere(np.ones(self.data.shape, bool) if where is None else where))

    def at(self, points: np.ndarray, order: int = 1) -> np.ndarray:
        """The values at (n, 3) points in millimetres; zero outside the image."""
        to_voxels = np.linalg.inv(self.affine).astype(points.dtype)
        voxels = to_voxels[:3, :3] @ points.T + to_voxels[:3, 3:]
        if order == 1 and self.data.dtype == np.float32 and len(points) > MANY_POINTS:
            from brainkin.mri.images.interpolation import at_voxels

            return at_voxels(self.data, voxels)
        return ndimage.map_coordinates(self.data, voxels, order=order, mode="grid-constant")

    def blurred(self, sigma_mm: float) -> Volume:
        return Volume(ndimage.gaussian_filter(self.data, sigma_mm / self.spacing, output=np.float32), self.affine)

    def window(self, points: np.ndarray) -> tuple[slice, ...]:
        """The smallest box of voxels that holds these points."""
        voxels = np.maximum(np.rint(apply_affine(np.linalg.inv(self.affine), points)), 0).astype(int)
        return tuple(map(slice, voxels.min(axis=0), voxels.max(axis=0) + 1, strict=True))

    def around(self, points: np.ndarray) -> Volume:
        """A view of that box."""
        return self.cut(self.window(points))

    def moved(self, transform: np.ndarray) -> Volume:
        return Volume(self.data, transform @ self.affine)

    def trimmed(self, padding: int = 0) -> Volume:
        """The bounding box of the non-zero voxels."""
        is_filled = self.data != 0
        face = is_filled.any(axis=0)
        sides = map(np.flatnonzero, (is_filled.any(axis=(1, 2)), face.any(axis=1), face.any(axis=0)))
        return self.cut(tuple(slice(max(int(side[0]) - padding, 0), int(side[-1]) + 1 + padding) for side in sides))

    def cut(self, box: tuple[slice, ...]) -> Volume:
        return Volume(self.data[box], self.affine @ translation([side.start for side in box]))

    def resampled(self, affine: np.ndarray, shape: tuple[int, ...], *, mode: str = "nearest") -> Volume:
        """Linear interpolation onto another grid, after a blur wherever that grid is much coarser."""
        from brainkin.mri.images.interpolation import on_grid  # Loads Numba, which reading a scan does without.

        data = self.data.astype(np.float32, copy=False)
        shrink = voxel_sizes(affine).min() / self.spacing
        blur = np.where(shrink > 1.4, 0.42 * np.sqrt(np.maximum(shrink**2 - 1, 0)), 0)
        if blur.any():
            data = ndimage.gaussian_filter(data, blur, mode=mode.removeprefix("grid-"), truncate=3)
        return Volume(on_grid(data, np.linalg.inv(self.affine) @ affine, shape, mode), affine)

    def nifti(self, *, is_mni: bool = False) -> nib.Nifti1Image:
        image = nib.Nifti1Image(self.data, self.affine)
        image.header.set_xyzt_units("mm")
        if is_mni:
            image.set_sform(self.affine, "mni")
            image.set_qform(self.affine, "mni")
        return image

    def save(self, path: Path, *, is_mni: bool = False) -> None:
        with atomic(path) as partial:
            nib.save(self.nifti(is_mni=is_mni), partial)


def translation(offset: Any) -> np.ndarray:
    return nib.affines.from_matvec(np.eye(3), np.asarray(offset, dtype=float))


def corner_indices(shape: tuple[int, ...]) -> np.ndarray:
    return np.array(list(itertools.product(*((0, side - 1) for side in shape))))
