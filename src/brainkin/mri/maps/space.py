"""The template of the maps, and its division into places: small cubes that tile its tissue."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from brainkin.common.files import digest
from brainkin.mri.images.grid import Box

PLACE_MM = 9
PART_NAMES = (("left", "right"), ("back", "central", "front"), ("lower", "middle", "upper"))
# A place is kept if this share of its voxels is brighter than this share of the template's range.
LEAST_TISSUE, DARKEST_TISSUE = 0.3, 0.1


@dataclass(frozen=True)
class Kind:
    """One kind of map. Its values are stored as int8."""

    name: str
    step: int  # voxels between its samples
    channels: int
    scale: float  # stored units in one of its own


KINDS = (
    Kind("grey_matter", 1, 1, 50),  # its share of each voxel, times the Jacobian determinant
    Kind("volume", 2, 1, 64),  # the log of the Jacobian determinant
    Kind("shift", 2, 3, 16),  # the displacement in millimetres, less that of its surroundings
)


def place_side(voxel_size: float) -> int:
    return max(2 * round(PLACE_MM / voxel_size / 2), 4)


@dataclass(frozen=True)
class Space:
    image: np.ndarray  # uint8, filling `box`, which holds whole places
    box: Box
    voxel_size: float

    @cached_property
    def digest(self) -> str:
        return digest(self.image, self.box.start, float(self.voxel_size))

    @cached_property
    def tissue(self) -> np.ndarray:
        """With the ventricles, which are dark but enclosed in some plane."""
        from scipy.ndimage import binary_fill_holes  # Planning a run imports this module, and does without SciPy.

        planes = (np.expand_dims([[0, 1, 0], [1, 1, 1], [0, 1, 0]], axis) for axis in range(3))
        return np.any([binary_fill_holes(self.image > DARKEST_TISSUE * 255, plane) for plane in planes], axis=0)

    @cached_property
    def is_place(self) -> np.ndarray:
        """One value for each cube of the box."""
        return _cubes(self.tissue[None], place_side(self.voxel_size)).mean(axis=(3, 4, 5, 6)) >= LEAST_TISSUE

    @property
    def parts(self) -> dict[str, np.ndarray]:
        """The places in each half from left to right, and each third along the other axes that are long enough."""
        cubes, words = np.argwhere(self.is_place), []
        for along, names in zip(cubes.T, PART_NAMES, strict=True):
            if np.ptp(along) >= len(names):
                words.append(np.array(names)[(along - along.min()) * len(names) // (np.ptp(along) + 1)])
        labels = np.array([" ".join(filter(None, own)) for own in zip(*words[::-1], strict=True)])
        return {f"{name} part": labels == name for name in np.unique(labels).tolist()}

    def patches(self, image: np.ndarray, step: int = 1) -> np.ndarray:
        """(channel, x, y, z), sampled at every `step`-th voxel, as (place, value)."""
        kept = _cubes(image, place_side(self.voxel_size) // step)[self.is_place]
        return kept.reshape(len(kept), -1)

    def image_of(self, patches: np.ndarray, step: int = 1) -> np.ndarray:
        """The reverse of `patches`, with zeros outside the places."""
        side = place_side(self.voxel_size) // step
        image = np.zeros((patches.shape[1] // side**3, *np.floor_divide(self.box.shape, step)), patches.dtype)
        _cubes(image, side)[self.is_place] = patches.reshape(len(patches), -1, side, side, side)
        return image

    def places_at(self, points_mm: np.ndarray) -> np.ndarray:
        """How many of the points each place holds."""
        side, shape = place_side(self.voxel_size), self.is_place.shape
        edges = [
            (start - 0.5 + side * np.arange(count + 1)) * self.voxel_size
            for start, count in zip(self.box.start, shape, strict=True)
        ]
        return np.histogramdd(points_mm, edges)[0][self.is_place]

    def affine(self, step: int = 1) -> np.ndarray:
        """Of an image whose voxels each cover step³ of the template's."""
        coarse = np.diag([step] * 3 + [1.0])
        coarse[:3, 3] = (step - 1) / 2
        return self.box.affine(self.voxel_size) @ coarse

    @property
    def arrays(self) -> dict[str, np.ndarray]:
        return {"template": self.image, "start": np.array(self.box.start), "voxel_size": np.array(self.voxel_size)}

    @classmethod
    def of_arrays(cls, stored: dict[str, np.ndarray]) -> Self:
        image, start = stored["template"], stored["start"]
        return cls(
            image, Box(tuple(start.tolist()), tuple((start + image.shape).tolist())), float(stored["voxel_size"])
        )


def in_whole_places(box: Box, voxel_size: float) -> Box:
    extra = np.negative(box.shape) % place_side(voxel_size)
    return Box(tuple((box.start - extra // 2).tolist()), tuple((box.stop + extra - extra // 2).tolist()))


def _cubes(image: np.ndarray, side: int) -> np.ndarray:
    """A view of (channel, x, y, z) as (cube x, y, z, channel, x, y, z)."""
    channels, nx, ny, nz = image.shape
    return image.reshape(channels, nx // side, side, ny // side, side, nz // side, side).transpose(1, 3, 5, 0, 2, 4, 6)
