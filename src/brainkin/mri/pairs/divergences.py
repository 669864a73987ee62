"""The study's N×N matrices."""

from dataclasses import dataclass, fields, replace
from pathlib import Path

import numpy as np

from brainkin.common.files import read_arrays, write_arrays
from brainkin.learning.data import positions

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Divergences:
    subjects: np.ndarray
    features: np.ndarray
    values: np.ndarray  # [feature, i, j] is measured in i's mask
    registered_dice: np.ndarray  # N×N, the mean over structures
    folded_voxels: np.ndarray  # N×N, inside i's structures
    structures: np.ndarray
    volumes: np.ndarray  # N × structure, in mm³ after alignment

    @property
    def median_dice(self) -> np.ndarray:
        """Each scan's, with the others after registration."""
        dice = self.registered_dice
        return np.nanmedian(np.where(np.eye(len(dice)), np.nan, (dice + dice.T) / 2), axis=1)

    def of(self, ids: np.ndarray) -> Divergences:
        """These subjects, in this order."""
        if np.array_equal(ids, self.subjects):
            return self
        rows = positions(ids, self.subjects)
        square = {
            name: getattr(self, name)[..., rows[:, None], rows]
            for name in ("values", "registered_dice", "folded_voxels")
        }
        return replace(self, subjects=self.subjects[rows], volumes=self.volumes[rows], **square)

    def save(self, path: Path) -> None:
        write_arrays(path, compress=False, format_version=FORMAT_VERSION, **vars(self))

    @classmethod
    def load(cls, path: Path) -> Divergences:
        stored = read_arrays(path)
        return cls(**{field.name: stored[field.name] for field in fields(cls)})
