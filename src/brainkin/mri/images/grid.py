"""Boxes on the upright lattice that all prepared scans share."""

from dataclasses import dataclass

import numpy as np

from brainkin.common.schemes import USUAL_BOUNDS, Bounds

# The template's whole brain, with room for one that is aligned less well.
BRAIN_BOUNDS: Bounds = ((-78, -112, -76), (78, 80, 88))
# As is usual in voxel-based morphometry. It costs less than a third of what 1 mm does.
WHOLE_BRAIN_MM = 1.5
# A larger field of view is a whole brain, and is mapped with a whole brain's voxels.
MOST_FINE_VOXELS = 2_000_000
# Along a shorter axis, as in a crop, shading is slight and cannot be told from anatomy.
SHADED_MM = 80
# A crop grows to keep the first around every structure, and scans are kept with the second to spare for that.
CLEARANCE_MM = 3
SPARE_MM = 8


@dataclass(frozen=True)
class Box:
    """Lattice points from `start` up to, but not including, `stop`."""

    start: tuple[int, ...]
    stop: tuple[int, ...]

    @classmethod
    def around(cls, points_mm: np.ndarray, margin_mm: float, voxel_size: float) -> Box:
        # Rounded first, so that a point on the lattice is not lost to floating-point error.
        low = np.round((np.min(points_mm, axis=0) - margin_mm) / voxel_size, 3)
        high = np.round((np.max(points_mm, axis=0) + margin_mm) / voxel_size, 3)
        return cls(tuple(np.floor(low).astype(int).tolist()), tuple((np.floor(high).astype(int) + 1).tolist()))

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(stop - start for start, stop in zip(self.start, self.stop, strict=True))

    def affine(self, voxel_size: float) -> np.ndarray:
        affine = np.diag([voxel_size] * 3 + [1.0])
        affine[:3, 3] = np.multiply(self.start, voxel_size)
        return affine

    def corners(self, voxel_size: float) -> np.ndarray:
        """Its first and its last point, in millimetres."""
        return np.array([self.start, np.subtract(self.stop, 1)]) * voxel_size

    def holds(self, other: Box) -> bool:
        return self | other == self

    def __or__(self, other: Box) -> Box:
        return Box(
            tuple(map(min, self.start, other.start, strict=True)), tuple(map(max, self.stop, other.stop, strict=True))
        )

    def __and__(self, other: Box) -> Box:
        return Box(
            tuple(map(max, self.start, other.start, strict=True)), tuple(map(min, self.stop, other.stop, strict=True))
        )

    def view(self, data: np.ndarray, inner: Box) -> np.ndarray:
        """Of data that fills this box, the part in a box that it holds."""
        return data[
            tuple(map(slice, np.subtract(inner.start, self.start), np.subtract(inner.stop, self.start), strict=True))
        ]

    def take(self, data: np.ndarray, wanted: Box, fill: float | None = None) -> np.ndarray:
        """Data that fills this box, cut or extended to fill `wanted`: with `fill`, or else with its edge values."""
        if wanted == self:
            return data
        shared = self & wanted
        inner = self.view(data, shared)
        widths = np.column_stack([np.subtract(shared.start, wanted.start), np.subtract(wanted.stop, shared.stop)])
        return np.pad(inner, widths, mode="edge") if fill is None else np.pad(inner, widths, constant_values=fill)


def template_crop(margin_mm: float, voxel_size: float, bounds: Bounds = USUAL_BOUNDS) -> Box:
    """What is registered of an ordinary scan."""
    return Box.around(np.array(bounds), margin_mm, voxel_size)


def template_extent(margin_mm: float, voxel_size: float, bounds: Bounds = USUAL_BOUNDS) -> Box:
    """What is kept of every scan, so that a crop can grow."""
    return template_crop(margin_mm + SPARE_MM, voxel_size, bounds)


def median_box(boxes: list[Box]) -> Box:
    start, stop = np.median([(box.start, box.stop) for box in boxes], axis=0).astype(int).tolist()
    return Box(tuple(start), tuple(stop))


def room_for(points_mm: np.ndarray, voxel_size: float) -> Box:
    return Box.around(points_mm, max(CLEARANCE_MM, voxel_size), voxel_size)


def centroid(data: np.ndarray) -> np.ndarray:
    """Of the voxels that are not zero, as indices."""
    counts = (np.count_nonzero(data, axis=tuple({0, 1, 2} - {axis})) for axis in range(3))
    return np.array([count @ np.arange(len(count)) / count.sum() for count in counts])
