"""How a pair of prepared scans becomes its numbers."""

from functools import lru_cache
from pathlib import Path

import numpy as np

from brainkin.imaging.grid import Box
from brainkin.imaging.prepared import PreparedScan
from brainkin.registration.engines import Engine
from brainkin.similarity.masks import Masks
from brainkin.similarity.measures import measure_pair

# Pairs come in tiles of this many scans a side, so that a worker holds few scans and reads each rarely.
TILE = 24


def masks_on(scan: PreparedScan, box: Box) -> Masks:
    return Masks(scan.extent.take(scan.labels, box, fill=0), len(scan.structures))


def register_pair(
    first: PreparedScan, second: PreparedScan, engine: Engine
) -> tuple[Box, tuple[np.ndarray, np.ndarray]]:
    """The box over which the two were registered, and the field from each to the other."""
    box = first.region | second.region
    return box, engine(first.extent.take(first.image, box), second.extent.take(second.image, box), first.voxel_size)


class DirectRoute:
    """Registers the two scans of every pair to each other."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._scan = lru_cache(2 * TILE)(PreparedScan.load)
        self._masks = lru_cache(2 * TILE)(lambda path, box: masks_on(self._scan(path), box))

    def __call__(self, first: Path, second: Path) -> np.ndarray:
        box, fields = register_pair(self._scan(first), self._scan(second), self._engine)
        spacing = np.full(3, self._scan(first).voxel_size)
        return measure_pair((self._masks(first, box), self._masks(second, box)), fields, spacing)
