"""A 3D image with its place in the world, and the one way to read it."""

import itertools
import math
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import nibabel as nib
import numpy as np
from nibabel.affines import apply_affine, voxel_sizes
from nibabel.filebasedimages import ImageFileError
from nibabel.freesurfer.mghformat import MGHError
from nibabel.spatialimages import HeaderDataError
from scipy import ndimage

from brainkin.errors import InputError
from brainkin.files import atomic

MAX_VOXELS = 640**3
FORM_TOLERANCE_MM = 1.0
# Scaled label files read 17 back as 16.99; interpolation leaves values anywhere between.
LABEL_TOLERANCE = 0.1
UNREADABLE = (OSError, EOFError, ValueError, TypeError, KeyError, zlib.error, ImageFileError, HeaderDataError, MGHError)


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
        return apply_affine(self.affine, _corner_indices(self.data.shape))

    def points(self, where: np.ndarray | None = None) -> np.ndarray:
        """The centres, in millimetres, of all voxels or of those in a mask."""
        return apply_affine(self.affine, np.argwhere(np.ones(self.data.shape, bool) if where is None else where))

    def at(self, points: np.ndarray, order: int = 1) -> np.ndarray:
        """The values at (n, 3) points in millimetres; zero outside the image."""
        to_voxels = np.linalg.inv(self.affine).astype(points.dtype)
        voxels = to_voxels[:3, :3] @ points.T + to_voxels[:3, 3:]
        return ndimage.map_coordinates(self.data, voxels, order=order, mode="grid-constant")

    def blurred(self, sigma_mm: float) -> "Volume":
        return Volume(ndimage.gaussian_filter(self.data, sigma_mm / self.spacing, output=np.float32), self.affine)

    def window(self, points: np.ndarray) -> tuple[slice, ...]:
        """The smallest box of voxels that holds these points."""
        voxels = np.maximum(np.rint(apply_affine(np.linalg.inv(self.affine), points)), 0).astype(int)
        return tuple(map(slice, voxels.min(axis=0), voxels.max(axis=0) + 1))

    def around(self, points: np.ndarray) -> "Volume":
        """A view of that box."""
        return self.cut(self.window(points))

    def moved(self, transform: np.ndarray) -> "Volume":
        return Volume(self.data, transform @ self.affine)

    def trimmed(self, padding: int = 0) -> "Volume":
        """The bounding box of the non-zero voxels."""
        (box,) = ndimage.find_objects((self.data != 0).view(np.uint8))
        return self.cut(tuple(slice(max(side.start - padding, 0), side.stop + padding) for side in box))

    def cut(self, box: tuple[slice, ...]) -> "Volume":
        return Volume(self.data[box], self.affine @ translation([side.start for side in box]))

    def resampled(self, affine: np.ndarray, shape: tuple[int, ...], *, mode: str = "nearest") -> "Volume":
        """Linear interpolation onto another grid, after a blur wherever that grid is much coarser."""
        data = self.data.astype(np.float32, copy=False)
        shrink = voxel_sizes(affine).min() / self.spacing
        blur = np.where(shrink > 1.4, 0.42 * np.sqrt(np.maximum(shrink**2 - 1, 0)), 0)
        if blur.any():
            data = ndimage.gaussian_filter(data, blur, mode=mode.removeprefix("grid-"), truncate=3)
        to_source = np.linalg.inv(self.affine) @ affine
        return Volume(ndimage.affine_transform(data, to_source, output_shape=shape, order=1, mode=mode), affine)

    def save(self, path: Path) -> None:
        with atomic(path) as partial:
            nib.save(nib.Nifti1Image(self.data, self.affine), partial)


def translation(offset: Any) -> np.ndarray:
    return nib.affines.from_matvec(np.eye(3), np.asarray(offset, dtype=float))


def read_volume(path: Path) -> Volume:
    """Read NIfTI or MGZ with axes turned to RAS, so that the order of storage changes nothing later."""
    if not path.is_file():
        raise InputError(f"{path} does not exist. Correct the path or its pattern.")
    try:
        image: Any = nib.load(path)
        _check_header(path, image)
        data = np.asarray(image.dataobj, dtype=np.float32).reshape(image.shape[:3], order="F")
    except UNREADABLE as error:
        reason = str(error).partition("\n")[0]
        raise InputError(f"{path} is truncated or is not a NIfTI or MGZ image ({reason}). Copy it again.") from error
    turn = nib.orientations.io_orientation(image.affine)
    affine = image.affine @ nib.orientations.inv_ornt_aff(turn, data.shape)
    data = np.array(nib.orientations.apply_orientation(data, turn), order="C")
    data[~np.isfinite(data)] = 0
    if data.min() == data.max():
        raise InputError(f"{path} is blank: every voxel holds {data.flat[0]:g}. Export it again.")
    return Volume(data, affine)


def read_labels(path: Path) -> Volume:
    volume = read_volume(path)
    whole = np.rint(volume.data)
    if np.abs(volume.data - whole).max() > LABEL_TOLERANCE:
        raise InputError(
            f"{path} holds fractional values, so it is not a label image, or it was interpolated. "
            "Resample labels with nearest-neighbour interpolation."
        )
    return Volume(whole.astype(np.int32), volume.affine)


def save_like(volume: Volume, original: Path, path: Path) -> None:
    """Save labels on the grid of the file `original`, in its order of axes."""
    image: Any = nib.load(original)
    to_volume = np.linalg.inv(volume.affine) @ image.affine
    data = ndimage.affine_transform(volume.data, to_volume, output_shape=image.shape[:3], order=0, mode="grid-constant")
    Volume(data, image.affine).save(path)


def _check_header(path: Path, image: Any) -> None:
    if not isinstance(image, nib.Nifti1Pair | nib.MGHImage):
        kind = "an Analyze image, which does not say" if isinstance(image, nib.AnalyzeImage) else "not known to say"
        raise InputError(f"{path} is {kind} which side is left. Convert it to NIfTI from the original scan.")
    shape = tuple(int(side) for side in image.shape)
    if len(shape) < 3 or math.prod(shape[3:]) != 1 or min(shape[:3]) < 2:
        raise InputError(f"{path} has shape {shape}. Give a single 3D volume.")
    if math.prod(shape) > MAX_VOXELS:
        raise InputError(f"{path} has shape {shape}, past the limit of 640³ voxels. Crop or resample it.")
    if not np.isfinite(image.affine).all() or np.linalg.matrix_rank(image.affine) < 4:
        raise InputError(f"{path} has an invalid voxel-to-world matrix. Convert it again from the original scan.")
    if isinstance(image, nib.Nifti1Pair):
        _check_forms(path, image)


def _check_forms(path: Path, image: Any) -> None:
    (qform, _), (sform, _) = image.get_qform(coded=True), image.get_sform(coded=True)
    if qform is None and sform is None:
        raise InputError(f"{path} has neither a qform nor an sform, so its left side is unknown. Set its orientation.")
    if qform is not None and sform is not None:
        corners = _corner_indices(image.shape[:3])
        gap = np.linalg.norm(apply_affine(qform, corners) - apply_affine(sform, corners), axis=1).max()
        if gap > FORM_TOLERANCE_MM:
            raise InputError(
                f"{path} has a qform and an sform that conflict by up to {gap:.0f} mm. "
                "Copy the right one over the other, for example with `fslorient -copysform2qform`."
            )


def _corner_indices(shape: tuple[int, ...]) -> np.ndarray:
    return np.array(list(itertools.product(*((0, side - 1) for side in shape))))
