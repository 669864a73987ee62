"""Real scans with simulated changes: the shading of another scanner, and the atrophy of a patient."""

import numpy as np
from scipy import ndimage

from brainkin.config.settings import Mri, Registration
from brainkin.mri.images.loading import read_volume
from brainkin.mri.images.volume import Volume
from brainkin.mri.maps.mapping import MapStore, space_of
from brainkin.mri.maps.space import KINDS
from brainkin.mri.pairs.routes import DirectRoute
from brainkin.mri.preparation.cache import PreparedScans, ScanCache
from brainkin.mri.sources import Source

# Neuromorphometrics' numbers, with the temporal horns.
LATERAL_VENTRICLES = (49, 50, 51, 52)
SHAPES_OF_SHADING = {
    "slope": lambda x, y, z: x + y + z,
    "bright centre": lambda x, y, z: np.exp(-2 * (x**2 + y**2 + z**2)),
    "waves": lambda x, y, z: np.sin(2.5 * x + 1) * np.cos(2 * y) + 0.7 * np.sin(3 * z),
}


def shaded(image, shape, depth=0.4):
    """The field spans 1 ± `depth` inside the tissue."""
    points, corners = image.points().astype(np.float32), image.trimmed().corners()
    field = SHAPES_OF_SHADING[shape](*(2 * (points - corners.mean(axis=0)) / np.ptp(corners, axis=0)).T)
    field = field.reshape(image.data.shape)
    inside = field[image.data > 0]
    field = 1 - depth + 2 * depth * (field - inside.min()) / np.ptp(inside)
    return Volume((image.data * field.clip(0.1)).astype(image.data.dtype), image.affine)


class ShadingTrial:
    """MICCAI's scans as volumes, as divergences from one stranger, and as maps."""

    def __init__(self, data, folder):
        self.data, self.cache = data, ScanCache(Mri(label_scheme="neuromorphometrics"), folder, keeps_brains=True)
        self.stranger = self._prepared(1009)
        self.maps = MapStore(folder, space_of(PreparedScans(self.cache, [self.stranger])), self.cache)

    def shares_of_the_rescans_change(self, number, rescan, shape):
        plain, again, uneven = self._measured(number), self._measured(rescan), self._measured(number, shape)
        return {
            name: float(abs(uneven[name] - own).mean() / abs(again[name] - own).mean()) for name, own in plain.items()
        }

    def _prepared(self, number, shape=None):
        t1w, labels = (self.data / f"{number}_{kind}.nii.gz" for kind in ("SS", "glm"))
        if shape:
            shaded(read_volume(t1w), shape).save(t1w := self.cache.folder / "shaded.nii")
        return self.cache.add(Source(str(number), t1w, labels))

    def _measured(self, number, shape=None):
        scan = self._prepared(number, shape)
        divergences = DirectRoute(self.cache, Registration())(scan, self.stranger)[:, :3]
        maps = {f"{kind.name} map": self.maps.maps_of(scan)[kind.name] * 1.0 for kind in KINDS}
        return {"volumes": np.log(scan.volumes), "divergences": np.log(divergences)} | maps


def with_wider_ventricles(image, labels, mm, ventricles=LATERAL_VENTRICLES):
    """Their walls move out by `mm`, and squeeze the tissue between them and the brain's surface."""
    image = image.trimmed(padding=4)
    numbers, spacing = labels.around(image.corners()).data, image.spacing
    is_ventricle = np.isin(numbers, ventricles)
    distance, nearest = ndimage.distance_transform_edt(~is_ventricle, spacing, return_indices=True)
    depth = ndimage.distance_transform_edt(ndimage.binary_fill_holes(image.data > 0), spacing)
    voxels, room = np.indices(numbers.shape, np.float32), np.minimum(distance + depth, 50)
    growth = np.minimum(mm, room / 3)
    moved = np.minimum(distance, growth * ((room - distance) / np.maximum(room - growth, 1)).clip(0))
    origins = voxels + ndimage.gaussian_filter((nearest - voxels) * moved / distance.clip(0.1), 1, axes=(1, 2, 3))
    data, numbers = (
        ndimage.map_coordinates(image.data, origins, order=1),
        ndimage.map_coordinates(numbers, origins, order=0),
    )
    is_new = (distance < growth - 1) & (data > 0)
    data[is_new], numbers[is_new] = np.median(image.data[is_ventricle]), ventricles[0]
    return Volume(data, image.affine), Volume(numbers, image.affine)


def with_thinner_cortex(image, mm):
    """Fluid spreads by `mm` from wherever it is, so the sulci open."""
    is_brain = image.data > 0
    size = 2 * np.rint(mm / image.spacing).astype(int) + 1
    return Volume(
        ndimage.minimum_filter(np.where(is_brain, image.data, np.inf), size).clip(0, image.data.max()) * is_brain,
        image.affine,
    )
