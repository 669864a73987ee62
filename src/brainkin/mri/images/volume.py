"""3D images and labels with their place in the world, and their crops on the lattice."""

import itertools
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import nibabel as nib
import numpy as np
from nibabel.affines import apply_affine, voxel_sizes
from scipy import ndimage

from brainkin.common.files import atomic
from brainkin.common.schemes import Scheme
from brainkin.errors import InputError
from brainkin.mri.images.grid import Box, centroid
from brainkin.mri.images.interpolation import at_voxels, on_grid

MASK_PADDING = 4
NO_CONTRAST = "the scan has no contrast around the structures. Check that it is a T1-weighted image."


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
        if order == 1 and self.data.dtype == np.float32:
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


@dataclass(frozen=True)
class Structures:
    """Where a label image puts each structure of a scheme."""

    labels: Volume
    scheme: Scheme
    points: dict[str, np.ndarray]  # the centre of every voxel of each structure, in millimetres

    @classmethod
    def of(cls, labels: Volume, scheme: Scheme) -> Structures:
        wanted = [number for numbers in scheme.values() for number in numbers]
        flat = labels.data.ravel()
        inside = np.flatnonzero((flat >= min(wanted, default=1)) & (flat <= max(wanted, default=0)))
        inside = inside[np.isin(flat[inside], wanted)]
        voxels = np.unravel_index(inside, labels.data.shape)
        values, points = labels.data[voxels], apply_affine(labels.affine, np.column_stack(voxels))
        return cls(labels, scheme, {name: points[np.isin(values, numbers)] for name, numbers in scheme.items()})

    @property
    def all_points(self) -> np.ndarray:
        return np.vstack(list(self.points.values()))

    def moved(self, transform: np.ndarray) -> Structures:
        points = {name: apply_affine(transform, structure) for name, structure in self.points.items()}
        return Structures(self.labels.moved(transform), self.scheme, points)


def crop_image(image: Volume, box: Box, voxel_size: float, window: Box | None = None) -> np.ndarray:
    """256 grey levels that span the range inside `window`. A step of 0.4% lies well under a scan's noise."""
    data = image.resampled(box.affine(voxel_size), box.shape).data
    darkest, brightest = np.percentile(box.take(data, window or box), [0.1, 99.9])
    if darkest == brightest:
        raise InputError(NO_CONTRAST)
    return np.rint(np.clip((data - darkest) / (brightest - darkest), 0, 1) * 255).astype(np.uint8)


def crop_labels(structures: Structures, box: Box, voxel_size: float) -> np.ndarray:
    """Each mask is interpolated on its own and cut at one half, which is smoother than the nearest neighbour."""
    result = np.zeros(box.shape, np.uint8)
    best_share = np.full(box.shape, 0.5, np.float32)
    for code, name in enumerate(structures.scheme, start=1):
        reach, share = _share_inside(structures, name, box, voxel_size)
        is_inside = share >= (best := box.view(best_share, reach))
        if not is_inside.any():
            raise InputError(f"{name} vanishes at {voxel_size:g} mm. Lower `voxel_size`.")
        box.view(result, reach)[is_inside] = code
        np.maximum(best, share, out=best)
    return result


def _share_inside(structures: Structures, name: str, box: Box, voxel_size: float) -> tuple[Box, np.ndarray]:
    """The part of the box that is near the structure, and how much of each voxel there it fills."""
    near = structures.labels.around(structures.points[name])
    padded = np.pad(np.isin(near.data, structures.scheme[name]), MASK_PADDING)
    mask = Volume(padded, near.affine @ translation([-MASK_PADDING] * 3))
    reach = Box.around(structures.points[name], 2 * near.spacing.max() + voxel_size, voxel_size)
    return reach & box, reach.view(mask.resampled(reach.affine(voxel_size), reach.shape).data, reach & box)
