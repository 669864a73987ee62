"""What an engine is, and where to find each one."""

from importlib import import_module
from typing import Protocol

import numpy as np

# Raise an engine's version whenever its fields would come out differently: stored pairs are keyed by it.
VERSIONS = {"native": 1, "ants": 1}
MODULES = {"native": "brainkin.mri.registration.native_engine", "ants": "brainkin.mri.antspy.calls"}

Fields = tuple[np.ndarray, np.ndarray]


class Engine(Protocol):
    def __call__(self, first: np.ndarray, second: np.ndarray, voxel_size: float) -> Fields:
        """Register two uint8 images of one shape.

        Returns two (3, x, y, z) displacement fields in millimetres: from each voxel of `first` to its match in
        `second`, and from each voxel of `second` to its match in `first`.
        """


def load_engine(name: str) -> Engine:
    # Imported on demand: each engine takes seconds to load.
    return import_module(MODULES[name]).register
