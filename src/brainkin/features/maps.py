"""Each whole brain's grey matter and shape, after one registration to a template. The jobs have rules of their own."""

import math
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from brainkin.common.files import HUGE_BYTES
from brainkin.common.schemes import names_structure
from brainkin.config.settings import Settings
from brainkin.features.divergences import SYN
from brainkin.features.feature_set import NewScans, ScanFeatures
from brainkin.features.measurements import BrainMaps
from brainkin.mri import maps
from brainkin.mri.maps.space import KINDS, Space, place_side
from brainkin.mri.registration import engines

if TYPE_CHECKING:
    from brainkin.mri.preparation.cache import PreparedScans

LABELS_AVERAGED = 40
# A place is near a structure that fills this share of it, on average.
NEAR_SHARE = 0.05
SCANS_WORTH_A_PROCESS = 10


class MapFeatures(ScanFeatures):
    name = "maps"
    form = BrainMaps
    subsets_section = "mri"
    citations = SYN

    def describe(self, settings: Settings) -> list[str]:
        template = (
            "the ICBM 2009a MNI template, by an affine fit and then"
            if settings.mri_section.uses_mni
            else "a template that was built from the study's scans without their classes,"
        )
        return [
            f"Each whole scan was registered to {template} by brainkin's implementation of SyN (Avants et al. 2008). "
            "This gave maps of grey matter, modulated by the Jacobian determinant, and of the local displacement."
        ]

    def is_chosen(self, feature: str, chosen: list[str]) -> bool:
        return names_structure(chosen, feature)

    def options(self, settings: Settings) -> Path | None:
        return settings.mri_section.store

    def algorithms(self, settings: Settings) -> dict[str, Any]:
        return {"maps": maps.VERSION, "maps_engine": engines.VERSIONS["native"]}

    def with_new(self, known: BrainMaps, new: NewScans, options: Path | None) -> BrainMaps:
        return known.followed_by(gather(new.prepared, known.space, new.scratch.root, new.cores))


def gather(prepared: PreparedScans, space: Space, store_root: Path, cores: int = 1) -> BrainMaps:
    """From the store, which makes any that it lacks."""
    from brainkin.common.parallel import each_in_turn
    from brainkin.mri.maps.mapping import MapStore

    store, n = MapStore(store_root, space, prepared.cache), len(prepared.scans)
    values: dict[str, np.ndarray] = {}
    fits = np.empty(n)
    workers = min(cores, n // SCANS_WORTH_A_PROCESS)
    for row, found in enumerate(each_in_turn("Maps gathered", store.maps_of, prepared.scans, workers)):
        values = values or {kind.name: _room_for((n, *found[kind.name].shape), store_root) for kind in KINDS}
        fits[row] = found["fit"]
        for name, stack in values.items():
            stack[row] = found[name]
    return BrainMaps(
        np.array(prepared.ids), list(prepared.cache.settings.scheme), space, values, fits, _near(prepared, space)
    )


def _room_for(shape: tuple[int, ...], folder: Path) -> np.ndarray:
    """Thousands of whole brains' maps are held in a nameless file."""
    if (size := math.prod(shape)) <= HUGE_BYTES:
        return np.empty(shape, np.int8)
    with tempfile.TemporaryFile(dir=folder) as file:
        file.writelines(bytes(size // shape[0]) for _ in range(shape[0]))  # A full disk is then an error, not a crash.
        file.flush()
        return np.memmap(file, np.int8, "r+", shape=shape)


def _near(prepared: PreparedScans, space: Space) -> np.ndarray:
    """Where the aligned structures usually lie. The scans are picked by their content."""
    picked = sorted(prepared.scans, key=lambda scan: scan.digest)[:LABELS_AVERAGED]
    filled = np.zeros((len(prepared.cache.settings.scheme), np.count_nonzero(space.is_place)))
    for scan in map(prepared.cache.load, picked if len(filled) else []):
        voxels = np.argwhere(scan.labels)
        points, numbers = (voxels + scan.extent.start) * scan.voxel_size, scan.labels[tuple(voxels.T)]
        for number, own in enumerate(filled, start=1):
            own += space.places_at(points[numbers == number]) * scan.voxel_size**3 / len(picked)
    enough = NEAR_SHARE * (place_side(space.voxel_size) * space.voxel_size) ** 3
    return filled >= np.minimum(enough, filled.max(axis=1, keepdims=True))


FEATURE_SET = MapFeatures()
