"""The one way to read an image, and the MNI template, whose notice is beside its files."""

import math
import zlib
from functools import cache
from pathlib import Path
from typing import Any

import nibabel as nib
import numpy as np
from nibabel.affines import apply_affine, voxel_sizes
from nibabel.filebasedimages import ImageFileError
from nibabel.freesurfer.mghformat import MGHError, header_dtype
from nibabel.openers import ImageOpener
from nibabel.spatialimages import HeaderDataError
from scipy import ndimage

from brainkin.errors import InputError
from brainkin.mri.images.volume import Volume, corner_indices

MAX_VOXELS = 640**3
FORM_TOLERANCE_MM = 1.0
# Scaled label files read 17 back as 16.99; interpolation leaves values anywhere between.
LABEL_TOLERANCE = 0.1
UNREADABLE = (OSError, EOFError, ValueError, TypeError, KeyError, zlib.error, ImageFileError, HeaderDataError, MGHError)


def read_volume(path: Path) -> Volume:
    return _read(path, np.float32)


def read_labels(path: Path) -> Volume:
    labels = _read(path, None)
    if labels.data.dtype.kind in "iu":
        return Volume(labels.data.astype(np.int32, copy=False), labels.affine)
    whole = np.rint(labels.data)
    if np.abs(labels.data - whole).max() > LABEL_TOLERANCE:
        raise InputError(
            f"{path} holds fractional values, so it is not a label image, or it was interpolated. "
            "Resample labels with nearest-neighbour interpolation."
        )
    return Volume(whole.astype(np.int32), labels.affine)


def save_like(volume: Volume, original: Path, path: Path) -> None:
    """Save labels on the grid of the file `original`, in its order of axes."""
    image: Any = nib.load(original)
    to_volume = np.linalg.inv(volume.affine) @ _in_millimetres(image.affine)
    data = ndimage.affine_transform(volume.data, to_volume, output_shape=image.shape[:3], order=0, mode="grid-constant")
    Volume(data, image.affine).save(path)


def _read(path: Path, dtype: type | None) -> Volume:
    """NIfTI or MGZ with axes turned to RAS, so that the order of storage changes nothing later."""
    if is_unfetched(path):
        raise InputError(f"{path} has not been fetched: it only points to its content. Run `datalad get` on it.")
    if not path.is_file():
        raise InputError(f"{path} does not exist. Correct the path or its pattern.")
    try:
        image: Any = nib.load(path)
        _check_header(path, image)
        data: np.ndarray = np.asarray(image.dataobj, dtype).reshape(image.shape[:3], order="F")
    except UNREADABLE as error:
        reason = str(error).partition("\n")[0]
        raise InputError(f"{path} is truncated or is not a NIfTI or MGZ image ({reason}). Copy it again.") from error
    turn = nib.orientations.io_orientation(image.affine)
    affine = _in_millimetres(image.affine) @ nib.orientations.inv_ornt_aff(turn, data.shape)
    data = np.array(nib.orientations.apply_orientation(data, turn), order="C")
    if image.get_data_dtype().kind == "f":
        data[~np.isfinite(data)] = 0
    if data.min() == data.max():
        raise InputError(f"{path} is blank: every voxel holds {data.flat[0]:g}. Export it again.")
    return Volume(data, affine)


def is_unfetched(path: Path) -> bool:
    """DataLad and git-annex leave a link that leads nowhere, or a line of text, in place of a file."""
    if not path.is_file():
        return path.is_symlink()
    return path.stat().st_size < 1000 and path.read_bytes().startswith((b"/annex/objects", b"version https://git-lfs"))


def _in_millimetres(affine: np.ndarray) -> np.ndarray:
    """By the size of a voxel, since headers often name no unit, or the wrong one."""
    side = voxel_sizes(affine).min()
    factor = 1000 if side < 0.02 else 0.001 if side > 50 else 1
    return np.diag([factor] * 3 + [1]) @ affine


def _check_header(path: Path, image: Any) -> None:
    if not isinstance(image, nib.Nifti1Pair | nib.MGHImage):
        kind = "an Analyze image, which does not say" if isinstance(image, nib.AnalyzeImage) else "not known to say"
        raise InputError(f"{path} is {kind} which side is left. Convert it to NIfTI from the original scan.")
    shape = tuple(int(side) for side in image.shape)
    if len(shape) < 3 or math.prod(shape[3:]) != 1 or min(shape[:3]) < 2:
        raise InputError(f"{path} has shape {shape}. Give a single 3D volume.")
    if image.get_data_dtype().kind not in "iuf":
        raise InputError(f"{path} holds colours or complex numbers. Give an image with one real value a voxel.")
    if math.prod(shape) > MAX_VOXELS:
        raise InputError(f"{path} has shape {shape}, past the limit of 640³ voxels. Crop or resample it.")
    if not np.isfinite(image.affine).all() or np.linalg.matrix_rank(image.affine) < 4:
        raise InputError(f"{path} has an invalid voxel-to-world matrix. Convert it again from the original scan.")
    if isinstance(image, nib.Nifti1Pair):
        _check_forms(path, image)
    elif not _has_mgh_orientation(path):
        raise InputError(
            f"{path} has no valid orientation, so its left side is unknown. Convert it again from the original scan."
        )


def _has_mgh_orientation(path: Path) -> bool:
    """From the file itself, since nibabel puts a default in the place of a missing one, and marks that as good."""
    with ImageOpener(str(path)) as file:
        return bool(np.frombuffer(file.read(header_dtype.itemsize), header_dtype)["goodRASFlag"][0] > 0)


def _check_forms(path: Path, image: Any) -> None:
    (qform, _), (sform, _) = image.get_qform(coded=True), image.get_sform(coded=True)
    if qform is None and sform is None:
        raise InputError(f"{path} has neither a qform nor an sform, so its left side is unknown. Set its orientation.")
    if qform is not None and sform is not None:
        corners, qform, sform = corner_indices(image.shape[:3]), _in_millimetres(qform), _in_millimetres(sform)
        gap = np.linalg.norm(apply_affine(qform, corners) - apply_affine(sform, corners), axis=1).max()
        if gap > FORM_TOLERANCE_MM:
            raise InputError(
                f"{path} has a qform and an sform that conflict by up to {gap:.0f} mm. "
                "Copy the right one over the other, for example with `fslorient -copysform2qform`."
            )


@cache
def mni_template(tissue: str = "t1") -> Volume:
    """The skull-stripped ICBM 2009a symmetric template at 1 mm: "t1", or the "gm" or "wm" map, from 0 to 255."""
    return read_volume(Path(__file__).with_name("icbm2009a") / f"{tissue}.nii.gz")
