"""The two ways in which a pair of prepared scans becomes its numbers: directly, or through a template."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np
from scipy import ndimage

from brainkin.common.files import digest, read_arrays, write_arrays
from brainkin.config.settings import Preparation, Registration
from brainkin.errors import DamagedFile, InputError
from brainkin.mri.images.grid import Box, template_crop, template_extent
from brainkin.mri.images.loading import mni_template, read_volume
from brainkin.mri.images.prepared import PreparedScan
from brainkin.mri.images.volume import Volume, crop_image
from brainkin.mri.pairs import FIELDS_VERSION
from brainkin.mri.preparation.cache import ScanCache
from brainkin.mri.preparation.records import CachedScan
from brainkin.mri.registration.engines import Engine, Fields, load_engine
from brainkin.mri.registration.fields import compose_at
from brainkin.mri.similarity.measures import Masks, measure_pair

# Pairs come in tiles of this many scans a side, so that a worker holds few scans and reads each rarely.
TILE = 24
STEPS_PER_VOXEL = 256  # Fields are kept as int16, which then reaches ±128 voxels.

# Gives a pair's numbers as (side, measure, structure).
Route = Callable[[CachedScan, CachedScan], np.ndarray]


def masks_on(scan: PreparedScan, box: Box) -> Masks:
    return Masks(scan.labels_on(box), len(scan.structures))


def register_pair(first: PreparedScan, second: PreparedScan, engine: Engine) -> tuple[Box, Fields]:
    """The box over which the two were registered, and the field from each to the other."""
    box = first.region | second.region
    return box, engine(first.image_on(box), second.image_on(box), first.voxel_size)


class DirectRoute:
    """Registers the two scans of every pair to each other."""

    def __init__(self, cache: ScanCache, registration: Registration) -> None:
        self._engine = load_engine(registration.engine)
        self._spacing = np.full(3, cache.settings.voxel_size)
        self._scan = lru_cache(2 * TILE)(cache.load)
        self._masks = lru_cache(2 * TILE)(lambda entry, box: masks_on(self._scan(entry), box))

    def __call__(self, first: CachedScan, second: CachedScan) -> np.ndarray:
        box, fields = register_pair(self._scan(first), self._scan(second), self._engine)
        return measure_pair((self._masks(first, box), self._masks(second, box)), fields, self._spacing)


@dataclass(frozen=True)
class Template:
    """The image that the template route registers every scan to."""

    image: np.ndarray  # uint8, filling `box`
    box: Box

    @cached_property
    def digest(self) -> str:
        return digest(self.image, self.box.start)

    @classmethod
    def of(cls, file: Path | None, mri: Preparation) -> Template:
        """The study's own, or else MNI's, on the grid of its prepared scans."""
        volume = read_volume(file) if file else mni_template()
        if mri.uses_mni:
            box = template_extent(mri.margin, mri.voxel_size, mri.bounds)
            window = template_crop(mri.margin, mri.voxel_size, mri.bounds)
        else:
            box = window = Box.around(volume.corners(), 0, mri.voxel_size)
        return cls(crop_image(volume, box, mri.voxel_size, window), box)

    def save(self, path: Path, voxel_size: float) -> None:
        Volume(self.image, self.box.affine(voxel_size)).save(path)

    @classmethod
    def load(cls, path: Path, voxel_size: float) -> Template:
        stored = read_volume(path)
        return cls(stored.data.astype(np.uint8), Box.around(stored.corners(), 0, voxel_size))


@dataclass(frozen=True)
class Mapping:
    """One scan's way to the template and back, on the template's box. Displacements are in voxels."""

    masks: Masks
    support: np.ndarray  # the masks' voxels and their neighbours, which the derivatives need
    to_template: np.ndarray  # at `support`
    from_template: np.ndarray  # (x, y, z, 3) at every second voxel


def fields_file(folder: Path, scan: CachedScan) -> Path:
    return folder / f"{scan.digest}.npz"


class TemplateRoute:
    """Registers each scan once to a template, and composes a pair's field only where the masks need it."""

    def __init__(self, cache: ScanCache, registration: Registration, template: Template, folder: Path) -> None:
        """Each scan's fields are kept in `folder`."""
        self._cache, self._registration, self._template, self._folder = cache, registration, template, folder
        self._fields = np.zeros((2, 3, *template.box.shape), np.float32)
        self.mapping = lru_cache(2 * TILE)(self._mapping)

    def __call__(self, first: CachedScan, second: CachedScan) -> np.ndarray:
        a, b, voxel_size = self.mapping(first), self.mapping(second), self._cache.settings.voxel_size
        forward, backward = self._fields
        compose_at(a.support, a.to_template, b.from_template, voxel_size, forward)
        compose_at(b.support, b.to_template, a.from_template, voxel_size, backward)
        return measure_pair((a.masks, b.masks), (forward, backward), np.full(3, voxel_size))

    def _mapping(self, entry: CachedScan) -> Mapping:
        scan = self._cache.load(entry)
        masks = masks_on(scan, self._template.box)
        if len(masks.voxels) < np.count_nonzero(scan.labels):
            raise InputError("a structure lies outside the template. Build the template again, with this scan.")
        try:
            stored = read_arrays(fields_file(self._folder, entry))
        except DamagedFile:
            stored = self._register(scan, masks)
            write_arrays(fields_file(self._folder, entry), compress=True, format_version=FIELDS_VERSION, **stored)
        return Mapping(masks, stored["support"], _in_voxels(stored["to"]), _in_voxels(stored["back"]))

    def _register(self, scan: PreparedScan, masks: Masks) -> dict[str, np.ndarray]:
        whole, register = self._template.box, load_engine(self._registration.engine)
        box = scan.region if self._cache.settings.uses_mni else whole
        fields = register(scan.image_on(box), whole.take(self._template.image, box), 1.0)
        to, back = (np.stack([box.take(_in_steps(part), whole) for part in field], axis=-1) for field in fields)
        support = _with_neighbours(masks.labels)
        return {"support": np.argwhere(support).astype(np.int16), "to": to[support], "back": back[::2, ::2, ::2]}


def _with_neighbours(labels: np.ndarray) -> np.ndarray:
    near = ndimage.binary_dilation(labels)
    # At the grid's faces, derivatives are taken one voxel further in.
    is_at_a_face = near.sum() > near[1:-1, 1:-1, 1:-1].sum()
    return ndimage.binary_dilation(near, iterations=3) if is_at_a_face else near


def _in_steps(voxels: np.ndarray) -> np.ndarray:
    return np.rint(voxels * STEPS_PER_VOXEL).astype(np.int16)


def _in_voxels(steps: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(steps, np.float32) / STEPS_PER_VOXEL
