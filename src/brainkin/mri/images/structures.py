"""Where a label image puts each structure of a scheme."""

from dataclasses import dataclass

import numpy as np
from nibabel.affines import apply_affine

from brainkin.mri.images.volume import Volume
from brainkin.schemes import Scheme


@dataclass(frozen=True)
class Structures:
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
