"""Make a new scan from a labelled one: a disease effect, then another person's anatomy, pose and noise."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from nibabel.affines import apply_affine, from_matvec
from scipy import ndimage
from scipy.optimize import brentq
from scipy.spatial.transform import Rotation

from brainkin.common.schemes import Scheme, side_and_organ
from brainkin.mri.images.loading import mni_template
from brainkin.mri.images.volume import Volume, translation

# Each right-hand structure as a chain of ellipsoids: centre, then radii, in template millimetres.
OUTLINES = {
    "hippocampus": [
        (25, -11, -21, 8, 5, 6),
        (28, -18, -17, 8, 5, 6),
        (30, -27, -10, 7, 5, 5),
        (27, -35, -4, 7, 4, 5),
        (21, -38, 2, 5, 3, 4),
    ],
    "caudate": [
        (11, 15, -1, 6, 7, 6),
        (13, 14, 8, 6, 9, 6),
        (15, 3, 17, 5, 7, 6),
        (16, -10, 21, 4, 5, 4),
        (18, -21, 22, 3, 4, 3),
    ],
    "putamen": [(21, 11, -5, 6, 6, 6), (24, 7, 0, 6, 7, 11), (28, -3, 2, 5, 7, 11), (30, -14, 1, 3, 5, 7)],
}
WHITE_MATTER = 0.8
LINKS = 40

# Wavelength and size, in mm, of the smooth random deformations that make one brain unlike another.
ANATOMY = ((22.0, 1.6), (9.0, 0.55))
NOISE = 0.02
SHADING = 0.03
EFFECT_MARGIN_MM = {"atrophy": 11, "shape": 28}

# An effect: from where (n, 3) points are in the changed brain, in mm, to where they were.
PointMap = Callable[[np.ndarray], np.ndarray]

ATROPHY_REACH_MM = 3.0
BEND_REACH_MM = 12.0
FLOW_STEPS = 2


def labelled_template(numbering: dict[str, int]) -> tuple[Volume, Volume]:
    """The MNI template with the outlines drawn in, less any fluid or white matter. It is a likeness, not an atlas."""
    image = mni_template().trimmed(padding=14)
    start = np.rint(apply_affine(np.linalg.inv(mni_template().affine), image.affine[:3, 3])).astype(int)
    window = tuple(map(slice, start, start + image.data.shape, strict=True))
    white, grey = (mni_template(tissue).data[window] / 255 for tissue in ("wm", "gm"))
    tissue = (white < WHITE_MATTER) & (grey + white > 0.6)
    labels = np.zeros(image.data.shape, np.int32)
    for name, number in numbering.items():
        side, organ = side_and_organ(name)
        labels[_chain(image, np.array(OUTLINES[organ]) * [side, 1, 1, 1, 1, 1]) & tissue] = number
    return image, Volume(labels, image.affine)


def _chain(grid: Volume, ellipsoids: np.ndarray) -> np.ndarray:
    mask = np.zeros(grid.data.shape, bool)
    for x, y, z, *radii in ndimage.zoom(ellipsoids.astype(float), (LINKS / len(ellipsoids), 1), order=1):
        centre = apply_affine(np.linalg.inv(grid.affine), (x, y, z))
        box = tuple(slice(int(at - radius), int(at + radius) + 2) for at, radius in zip(centre, radii, strict=True))
        mask[box] |= sum(((axis - at) / r) ** 2 for axis, at, r in zip(np.ogrid[box], centre, radii, strict=True)) <= 1
    return mask


@dataclass(frozen=True)
class Effect:
    """On each hippocampus: "atrophy" takes the share `size` of its volume, and "shape" bends it by `size` mm."""

    kind: str = "atrophy"
    size: float = 0.0


def plant(image: Volume, labels: Volume, scheme: Scheme, effect: Effect) -> tuple[Volume, Volume]:
    """The same scan with the effect and nothing else. Of the labels, those of `scheme` are kept."""
    image = Volume(image.data.astype(np.float32), image.affine)
    numbers, is_labelled = np.zeros(labels.data.shape, np.int16), labels.data != 0
    given = labels.data[is_labelled]
    numbers[is_labelled] = sum(members[0] * np.isin(given, members) for members in scheme.values())
    labels = Volume(numbers, labels.affine)
    for name, members in scheme.items():
        if side_and_organ(name)[1] == "hippocampus" and effect.size:
            padding = int(EFFECT_MARGIN_MM[effect.kind] / labels.spacing.min())
            mask = Volume(labels.data == members[0], labels.affine).trimmed(padding)
            mask = Volume(mask.data.astype(np.float32), mask.affine)
            origin = (_atrophy if effect.kind == "atrophy" else _bend)(mask, effect.size)
            near_image, near_labels = image.around(mask.corners()), labels.around(mask.corners())
            near_image.data[:] = image.at(origin(near_image.points())).reshape(near_image.data.shape)
            near_labels.data[:] = _moved_labels(near_labels, origin(near_labels.points()))
    return image, labels


def vary(image: Volume, labels: Volume, voxel_size: float, rng: np.random.Generator) -> tuple[Volume, Volume]:
    """Another person's scan: deformed at random, turned, scaled, shaded and noisy, on an upright grid."""
    corners = image.trimmed().corners()
    low, high = corners.min(axis=0) - 12, corners.max(axis=0) + 12
    grid = translation(low) @ np.diag([voxel_size] * 3 + [1])
    shape = tuple(((high - low) / voxel_size).astype(int))
    pose = Rotation.from_rotvec(rng.normal(0, 3, 3), degrees=True).as_matrix() * rng.uniform(0.98, 1.08, 3)
    centre = (low + high) / 2
    to_source = from_matvec(pose, centre - pose @ centre) @ grid
    points = np.empty((*shape, 3), np.float32)
    for axis in range(3):
        wobble = sum(size * _smooth_noise(shape, wavelength / voxel_size, rng) for wavelength, size in ANATOMY)
        steps = zip(np.ogrid[tuple(map(slice, shape))], to_source[axis, :3], strict=True)
        points[..., axis] = sum(index * step for index, step in steps) + to_source[axis, 3] + wobble
    data = (image.blurred(0.35 * voxel_size) if voxel_size > 1.4 else image).at(points.reshape(-1, 3)).reshape(shape)
    numbers = Volume(np.zeros(shape, np.int16), to_source)
    near = numbers.window(labels.trimmed(padding=12).corners())
    numbers.data[near] = labels.at(points[near].reshape(-1, 3), order=0).reshape(numbers.data[near].shape)
    brightness = np.percentile(data[data > 0], 90)
    noise = rng.standard_normal(shape, np.float32) * NOISE * brightness
    data = (data * (1 + SHADING * _smooth_noise(shape, 60 / voxel_size, rng)) + noise) * (data > 0.05 * brightness)
    grid = translation(rng.normal(0, 5, 3)) @ grid
    return Volume(np.rint(np.maximum(data, 0) * 400 / brightness).astype(np.int16), grid), Volume(numbers.data, grid)


def _smooth_noise(shape: tuple[int, ...], wavelength: float, rng: np.random.Generator) -> np.ndarray:
    """Unit-variance noise: random weights on Gaussian bumps that lie `wavelength` voxels apart."""
    bases = []
    for side in shape:
        bumps = np.exp(-((np.arange(side)[:, None] / wavelength - np.arange(-2, side / wavelength + 2)) ** 2))
        bases.append((bumps / np.linalg.norm(bumps, axis=1, keepdims=True)).astype(np.float32))
    weights = rng.standard_normal([basis.shape[1] for basis in bases], np.float32)
    return np.einsum("abc,xa,yb,zc->xyz", weights, *bases, optimize=True)


def _moved_labels(labels: Volume, origins: np.ndarray) -> np.ndarray:
    """Nearest-neighbour sampling would lose shifts under half a voxel, so each label gets its exact new volume."""
    moved = np.zeros(labels.data.size, labels.data.dtype)
    voxels = apply_affine(np.linalg.inv(labels.affine), origins).T
    for number in np.unique(labels.data[labels.data != 0]):
        soft = ndimage.gaussian_filter((labels.data == number).astype(np.float32), 0.5, mode="nearest")
        share = ndimage.map_coordinates(soft, voxels, order=1, mode="nearest")
        moved[np.argsort(-share, kind="stable")[: round(float(share.sum()))]] = number
    return moved.reshape(labels.data.shape)


def _atrophy(mask: Volume, loss: float) -> PointMap:
    """Shrink a structure by the share `loss` of its volume, drawing its surroundings in after it."""
    blurred = mask.blurred(ATROPHY_REACH_MM).data
    to_world = np.linalg.inv(mask.affine[:3, :3])
    outward = [Volume(-component, mask.affine) for component in np.tensordot(to_world.T, np.gradient(blurred), 1)]
    points = mask.points(blurred > 0.01)
    # Sampled between voxel centres, where interpolation treats growth and loss alike.
    points = points + np.random.default_rng(0).uniform(-0.5, 0.5, points.shape) * mask.spacing

    def direction(where: np.ndarray) -> np.ndarray:
        return np.column_stack([component.at(where) for component in outward])

    target, pull = (1 - loss) * mask.at(points).sum(), direction(points)
    force = brentq(lambda force: mask.at(points + force * pull).sum() - target, -20, 60, xtol=0.02)
    return lambda where: where + force * direction(where)


def _bend(mask: Volume, millimetres: float) -> PointMap:
    """Lift a structure's middle against its ends. The flow has no divergence, so no volume changes anywhere."""
    centre = mask.points(mask.data > 0).mean(axis=0).astype(np.float32)

    def velocity(at: np.ndarray) -> np.ndarray:
        # The curl of ψ = y·exp(−r²/2), in the sagittal plane.
        x, y, z = ((at - centre) / BEND_REACH_MM).T
        envelope = millimetres * np.exp(-(x**2 + y**2 + z**2) / 2)
        return np.column_stack([0 * x, -y * z * envelope, -(1 - y**2) * envelope])

    return lambda where: _flow(where.astype(np.float32), velocity)


def _flow(points: np.ndarray, velocity: PointMap) -> np.ndarray:
    """Follow a velocity field for unit time, by the midpoint rule."""
    for _ in range(FLOW_STEPS):
        points = points + velocity(points + velocity(points) / (2 * FLOW_STEPS)) / FLOW_STEPS
    return points
