"""From aligned brains to their template, and to each one's stored maps."""

import itertools
import math
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy import ndimage
from scipy.cluster.vq import kmeans2

from brainkin.common.files import digest, read_arrays, write_arrays
from brainkin.errors import DamagedFile
from brainkin.mri import maps
from brainkin.mri.costs import scans_in_a_template
from brainkin.mri.images.grid import MOST_FINE_VOXELS, SHADED_MM, WHOLE_BRAIN_MM, Box, median_box
from brainkin.mri.images.loading import mni_template
from brainkin.mri.images.prepared import PreparedScan
from brainkin.mri.images.volume import Volume, crop_image
from brainkin.mri.maps.space import KINDS, Space, in_whole_places
from brainkin.mri.preparation.cache import PreparedScans, ScanCache
from brainkin.mri.preparation.records import CachedScan
from brainkin.mri.registration import engines
from brainkin.mri.registration.averaging import mean_image
from brainkin.mri.registration.engines import load_engine
from brainkin.mri.registration.native_engine import register

# The correlation of the scans' mean with its mirror image, above which they are taken to hold both hemispheres.
SYMMETRIC = 0.9

# A displacement that is shared over this distance says how the head lay, and not how the brain is shaped.
SURROUNDINGS_MM = 8
# The brightest part of the template's tissue, which in a T1 image is white matter.
WHITE_SHARE = 0.3
SAMPLE_POINTS = 20_000
USUAL_LEVELS = np.array([0.3, 0.65, 1], np.float32)


@dataclass(frozen=True)
class MapStore:
    """A folder of maps, keyed by the content of the template and of each brain."""

    root: Path
    space: Space
    cache: ScanCache

    def maps_of(self, scan: CachedScan) -> dict[str, np.ndarray]:
        """They are made if they are absent or damaged."""
        key = digest(maps.VERSION, engines.VERSIONS["native"], self.space.digest)
        path = self.root / f"maps-{key}/{scan.brain_digest}.npz"
        with suppress(DamagedFile):
            return read_arrays(path)
        found = map_brain(image_on(self.cache.load_brain(scan), self.space.box, self.space.voxel_size), self.space)
        write_arrays(path, compress=False, format_version=maps.VERSION, **found)
        return found


def space_of(prepared: PreparedScans) -> Space:
    """MNI's template for whole brains, and otherwise the mean of some of the study's own scans. Those are picked by
    their content, so neither classes nor ids play a part."""
    picked = sorted(prepared.scans, key=lambda scan: scan.brain_digest or "")
    first = prepared.cache.load_brain(picked[0])
    if prepared.cache.settings.uses_mni:
        box = in_whole_places(first.extent, first.voxel_size)
        return Space(crop_image(mni_template(), box, first.voxel_size), box, first.voxel_size)
    brains = list(map(prepared.cache.load_brain, picked[: scans_in_a_template(first.image.size)]))
    box, voxel_size = median_box([brain.extent for brain in brains]), brains[0].voxel_size
    if math.prod(box.shape) > MOST_FINE_VOXELS and voxel_size < WHOLE_BRAIN_MM:
        box, voxel_size = Box.around(box.corners(voxel_size), 0, WHOLE_BRAIN_MM), WHOLE_BRAIN_MM
    box = in_whole_places(box, voxel_size)
    mean = _mean([image_on(brain, box, voxel_size) for brain in brains])
    return Space(np.rint(mean).astype(np.uint8), box, voxel_size)


def _mean(images: list[np.ndarray]) -> np.ndarray:
    """Like MNI's, a template of both hemispheres is symmetric, so that it favours neither side."""
    rough = np.mean(images, axis=0)
    if np.corrcoef(rough.ravel(), rough[::-1].ravel())[0, 1] < SYMMETRIC:
        return mean_image(images, load_engine("native"))
    mean = mean_image([image[::-1] if at % 2 else image for at, image in enumerate(images)], load_engine("native"))
    return (mean + mean[::-1]) / 2


def image_on(brain: PreparedScan, box: Box, voxel_size: float) -> np.ndarray:
    if voxel_size == brain.voxel_size:
        return brain.image_on(box)
    return crop_image(Volume(brain.image, brain.extent.affine(brain.voxel_size)), box, voxel_size)


def map_brain(image: np.ndarray, space: Space) -> dict[str, np.ndarray]:
    """Each kind of map as (place, value), and `fit`, the warped scan's correlation with the template."""
    field = register(space.image, image, 1.0)[0]
    warped = ndimage.map_coordinates(image, np.indices(image.shape, np.float32) + field, np.float32, 1, "nearest")
    cells = np.mean([field[:, x::2, y::2, z::2] for x, y, z in itertools.product(range(2), repeat=3)], axis=0)
    surroundings = ndimage.gaussian_filter(
        cells, SURROUNDINGS_MM / (2 * space.voxel_size), mode="nearest", axes=(1, 2, 3)
    )
    brightness = warped / _shading(warped, space)
    volume = log_jacobian(cells / 2)
    grey = _grey_share(brightness, space.tissue) * np.exp(volume).repeat(2, 0).repeat(2, 1).repeat(2, 2)
    images = grey[None], volume[None], (cells - surroundings) * space.voxel_size
    maps = {
        kind.name: np.rint(space.patches(values, kind.step) * kind.scale).clip(-127, 127).astype(np.int8)
        for kind, values in zip(KINDS, images, strict=True)
    }
    return maps | {"fit": np.corrcoef(brightness[space.tissue], space.image[space.tissue])[0, 1]}


def log_jacobian(field: np.ndarray) -> np.ndarray:
    """Of x → x + field(x), in voxels. It is above zero where the scan is larger than the template."""
    (a, b, c), (d, e, f), (g, h, i) = (np.gradient(component) for component in field)
    a, e, i = a + 1, e + 1, i + 1
    return np.log(np.maximum(a * (e * i - f * h) - b * (d * i - f * g) + c * (d * h - e * g), 1e-2))


def _grey_share(brightness: np.ndarray, tissue: np.ndarray) -> np.ndarray:
    """Between the scan's own levels of fluid, grey and white matter, which k-means finds."""
    values = brightness[tissue]
    levels = kmeans2(values[:: 1 + len(values) // SAMPLE_POINTS].clip(0, 1.2), USUAL_LEVELS, 20, minit="matrix")[0]
    return np.interp(brightness, np.sort(levels), [0, 1, 0])


def _shading(warped: np.ndarray, space: Space) -> np.ndarray:
    """The brightness of white matter at each voxel: the exponential of a quadratic."""
    is_white = space.image >= np.quantile(space.image[space.tissue], 1 - WHITE_SHARE)
    voxels = np.flatnonzero(is_white & (warped > 0))
    voxels = voxels[:: 1 + len(voxels) // SAMPLE_POINTS]
    axes = [axis for axis, side in enumerate(warped.shape) if side * space.voxel_size >= SHADED_MM]
    grid = np.meshgrid(
        *(np.linspace(-1, 1, side, dtype=np.float32) for side in warped.shape), indexing="ij", sparse=True
    )
    factors: list[np.ndarray] = [np.ones(1, np.float32), *(grid[axis] for axis in axes)]
    products = itertools.combinations_with_replacement(factors, 2)
    terms, where = [first * second for first, second in products], np.unravel_index(voxels, warped.shape)
    design = np.column_stack([np.broadcast_to(term, warped.shape)[where] for term in terms])
    logs = np.log(warped[where])
    is_kept = np.ones(len(logs), bool)
    for _ in range(3):  # Lesions, and ventricles that did not quite shrink, are left out by degrees.
        weights = np.linalg.lstsq(design[is_kept], logs[is_kept])[0]
        misses = np.abs(logs - design @ weights)
        is_kept = misses <= 3 * np.median(misses)
    return np.exp(sum(weight * term for weight, term in zip(weights, terms, strict=True)))
