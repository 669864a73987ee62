"""A scan that is ready to be registered, and its stored form."""

from dataclasses import asdict, astuple, dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from brainkin.common.files import digest, read_arrays, write_arrays
from brainkin.mri.images.grid import Box, centroid

FORMAT_VERSION = 1


@dataclass(frozen=True)
class PreparedScan:
    image: np.ndarray  # uint8, filling `extent`
    labels: np.ndarray  # uint8; value s + 1 marks structures[s]
    structures: tuple[str, ...]
    voxel_size: float
    extent: Box
    region: Box  # what this scan needs registered; a pair is registered over the union of its two
    to_grid: np.ndarray  # from the scan's own millimetres to the lattice's
    was_stripped: bool = False  # by brainkin
    sides_mended: bool = False  # some of its labels had the other hemisphere's numbers
    source_spacing: float = 0.0  # the longest side of its file's voxels; 0 from 0.2.0, which checked scans less

    @cached_property
    def digest(self) -> str:
        boxes = np.array([self.extent.start, self.region.start, self.region.stop], dtype=np.int64)
        return digest(self.image, self.labels, boxes, float(self.voxel_size), self.structures)

    @property
    def volumes(self) -> np.ndarray:
        """Cubic millimetres on the lattice, so after any correction for head size."""
        return np.bincount(self.labels.ravel(), minlength=len(self.structures) + 1)[1:] * self.voxel_size**3

    @property
    def centre(self) -> np.ndarray:
        """The centroid of all structures together, or else of the tissue, in the lattice's millimetres."""
        return (centroid(self.labels if self.structures else self.image) + self.extent.start) * self.voxel_size

    def image_on(self, box: Box) -> np.ndarray:
        return self.extent.take(self.image, box)

    def labels_on(self, box: Box) -> np.ndarray:
        return self.extent.take(self.labels, box, fill=0)

    def cut_to_region(self) -> PreparedScan:
        return replace(self, image=self.image_on(self.region), labels=self.labels_on(self.region), extent=self.region)

    def save(self, path: Path) -> None:
        boxes = {"extent": astuple(self.extent), "region": astuple(self.region)}
        write_arrays(path, compress=True, format_version=FORMAT_VERSION, **asdict(self) | boxes)

    @classmethod
    def load(cls, path: Path) -> PreparedScan:
        stored = read_arrays(path)
        return cls(
            image=stored["image"],
            labels=stored["labels"],
            structures=tuple(stored["structures"].tolist()),
            voxel_size=float(stored["voxel_size"]),
            extent=Box(*map(tuple, stored["extent"].tolist())),
            region=Box(*map(tuple, stored["region"].tolist())),
            to_grid=stored["to_grid"],
            was_stripped=bool(stored.get("was_stripped", False)),
            sides_mended=bool(stored.get("sides_mended", False)),
            source_spacing=float(stored.get("source_spacing", 0)),
        )
