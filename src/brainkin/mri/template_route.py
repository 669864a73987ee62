"""Register each scan once to a template, and get a pair's field by composition, only where the masks need it."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np
from scipy import ndimage

from brainkin.errors import InputError
from brainkin.files import DAMAGED, read_arrays, write_arrays
from brainkin.imaging.prepared import PreparedScan
from brainkin.mri.cache import Entry, ScanCache
from brainkin.mri.routes import TILE, masks_on
from brainkin.mri.template import Template
from brainkin.registration.engines import load_engine
from brainkin.registration.fields import compose_at
from brainkin.similarity.masks import Masks
from brainkin.similarity.measures import measure_pair

FORMAT_VERSION = 1
STEPS_PER_VOXEL = 256  # Fields are kept as int16, which then reaches ±128 voxels.


@dataclass(frozen=True)
class Mapping:
    """One scan's way to the template and back, on the template's box. Displacements are in voxels."""

    masks: Masks
    support: np.ndarray  # the masks' voxels and their neighbours, which the derivatives need
    to_template: np.ndarray  # at `support`
    from_template: np.ndarray  # (x, y, z, 3) at every second voxel


class TemplateRoute:
    def __init__(self, cache: ScanCache, template: Template, folder: Path) -> None:
        """Each scan's fields are kept in `folder`."""
        self.template, self._cache, self._folder = template, cache, folder
        self._fields = np.zeros((2, 3, *template.box.shape), np.float32)
        self.mapping = lru_cache(2 * TILE)(self._mapping)

    def __call__(self, first: Entry, second: Entry) -> np.ndarray:
        a, b, voxel_size = self.mapping(first), self.mapping(second), self._cache.mri.voxel_size
        forward, backward = self._fields
        compose_at(a.support, a.to_template, b.from_template, voxel_size, forward)
        compose_at(b.support, b.to_template, a.from_template, voxel_size, backward)
        return measure_pair((a.masks, b.masks), (forward, backward), np.full(3, voxel_size))

    def fields_file(self, entry: Entry) -> Path:
        return self._folder / f"{entry.digest}.npz"

    def _mapping(self, entry: Entry) -> Mapping:
        scan = self._cache.load(entry)
        masks = masks_on(scan, self.template.box)
        if len(masks.voxels) < np.count_nonzero(scan.labels):
            raise InputError("a structure lies outside the template. Build the template again, with this scan.")
        try:
            stored = read_arrays(self.fields_file(entry))
        except DAMAGED:
            stored = self._register(scan, masks)
            write_arrays(self.fields_file(entry), compress=True, format_version=FORMAT_VERSION, **stored)
        return Mapping(masks, stored["support"], _in_voxels(stored["to"]), _in_voxels(stored["back"]))

    def _register(self, scan: PreparedScan, masks: Masks) -> dict[str, np.ndarray]:
        mri, whole = self._cache.mri, self.template.box
        box = scan.region if mri.uses_mni else whole
        fields = load_engine(mri.registration.engine)(scan.image_on(box), whole.take(self.template.image, box), 1.0)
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
