"""Register each scan once to a template, and get a pair's field by composition, only where the masks need it."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np
from scipy import ndimage

from brainkin.errors import InputError
from brainkin.files import DAMAGED, digest, read_arrays, write_arrays
from brainkin.imaging.grid import Box, template_crop
from brainkin.imaging.preparation import crop_intensities
from brainkin.imaging.prepared import PreparedScan
from brainkin.imaging.template import mni_template
from brainkin.imaging.volume import Volume, read_volume
from brainkin.mri.routes import TILE, masks_on
from brainkin.registration.engines import Engine, load_engine
from brainkin.registration.fields import compose_at
from brainkin.settings import Mri
from brainkin.similarity.masks import Masks
from brainkin.similarity.measures import measure_pair

FORMAT_VERSION = 1
STEPS_PER_VOXEL = 256  # Fields are kept as int16, which then reaches ±128 voxels.
BUILD_ROUNDS = 3


@dataclass(frozen=True)
class Template:
    image: np.ndarray
    box: Box

    @cached_property
    def digest(self) -> str:
        return digest(self.image, self.box.start)

    @classmethod
    def of(cls, mri: Mri) -> "Template":
        volume = read_volume(mri.registration.template) if mri.registration.template else mni_template()
        box = (
            template_crop(mri.margin, mri.voxel_size)
            if mri.uses_mni
            else Box.around(volume.corners(), 0, mri.voxel_size)
        )
        return cls(crop_intensities(volume, box, mri.voxel_size), box)


@dataclass(frozen=True)
class Mapping:
    """One scan's way to the template and back. Displacements are in voxels."""

    masks: Masks
    support: np.ndarray  # the masks' voxels and their neighbours, which the derivatives need
    to_template: np.ndarray  # at `support`
    from_template: np.ndarray  # (x, y, z, 3) at every second voxel


class TemplateRoute:
    def __init__(self, engine: str, template: Template, folder: Path, voxel_size: float) -> None:
        self._engine, self._template, self._folder, self._voxel_size = engine, template, folder, voxel_size
        self._fields = np.zeros((2, 3, *template.box.shape), np.float32)
        self.mapping = lru_cache(2 * TILE)(self._mapping)

    def __call__(self, first: Path, second: Path) -> np.ndarray:
        a, b = self.mapping(first), self.mapping(second)
        for field, own, other in zip(self._fields, (a, b), (b, a), strict=True):
            compose_at(own.support, own.to_template, other.from_template, self._voxel_size, field)
        return measure_pair((a.masks, b.masks), (self._fields[0], self._fields[1]), np.full(3, self._voxel_size))

    def _mapping(self, path: Path) -> Mapping:
        scan, box = PreparedScan.load(path), self._template.box
        masks, kept = masks_on(scan, box), self._folder / f"{scan.digest}.npz"
        if len(masks.voxels) < np.count_nonzero(scan.labels):
            raise InputError("a structure lies outside the template. Build the template again, with this scan.")
        try:
            stored = read_arrays(kept)
            return Mapping(masks, stored["support"], *(_in_voxels(stored[key]) for key in ("to", "back")))
        except DAMAGED:
            fields = load_engine(self._engine)(scan.extent.take(scan.image, box), self._template.image, 1.0)
        to, back = (np.rint(np.moveaxis(field, 0, -1) * STEPS_PER_VOXEL).astype(np.int16) for field in fields)
        # Two steps at the grid's faces, where derivatives are taken one voxel further in.
        near = ndimage.binary_dilation(masks.labels)
        near = ndimage.binary_dilation(near, iterations=3) if near.sum() > near[1:-1, 1:-1, 1:-1].sum() else near
        support, to, back = np.argwhere(near).astype(np.int16), to[near], back[::2, ::2, ::2]
        write_arrays(kept, format_version=FORMAT_VERSION, support=support, to=to, back=back)
        return Mapping(masks, support, _in_voxels(to), _in_voxels(back))


def _in_voxels(steps: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(steps, np.float32) / STEPS_PER_VOXEL


def build_template(scans: list[PreparedScan], box: Box, engine: Engine) -> Volume:
    """The scans' mean in brightness and in shape. It uses no labels and no classes."""
    images, grid = [scan.extent.take(scan.image, box) for scan in scans], np.indices(box.shape, np.float32)
    mean = np.mean(images, axis=0)
    for _ in range(BUILD_ROUNDS):
        total, drift = np.zeros(box.shape), np.zeros_like(grid)
        for image in images:
            field = engine(np.rint(mean).astype(np.uint8), image, 1.0)[0]
            total += ndimage.map_coordinates(image, grid + field, np.float32, order=1, mode="nearest")
            drift += field
        mean = ndimage.map_coordinates(total / len(images), grid - drift / len(images), order=1, mode="nearest")
    return Volume(mean.astype(np.float32), box.affine(scans[0].voxel_size))
