"""Checks that labels mark the structures they claim to. Numbers collide between schemes, so presence proves little."""

import numpy as np
from nibabel.affines import apply_affine
from scipy import ndimage
from scipy.spatial import ConvexHull

from brainkin.imaging.volume import Volume
from brainkin.schemes import SCHEMES, Scheme, side_and_organ

# Wide enough for advanced atrophy, for any labelling protocol, and for scans enlarged to template size.
VOLUME_MM3 = {"hippocampus": (700, 8000), "caudate": (1000, 10000), "putamen": (1200, 11000)}
RIGHT_CENTROID_MM = {"hippocampus": (27, -21, -14), "caudate": (15, 10, 10), "putamen": (27, 3, 0)}
CENTROID_TOLERANCE_MM = 16
MAX_BRAIN_LITRES = 2.7
MIN_BRAIN_LITRES = 0.5


def structure_points(labels: Volume, scheme: Scheme) -> dict[str, np.ndarray]:
    """The centre of every voxel of each structure, in millimetres."""
    voxels = np.argwhere(np.isin(labels.data, [number for numbers in scheme.values() for number in numbers]))
    values, points = labels.data[tuple(voxels.T)], apply_affine(labels.affine, voxels)
    return {name: points[np.isin(values, numbers)] for name, numbers in scheme.items()}


def label_problems(labels: Volume, scheme: Scheme) -> list[str]:
    """What can be told before alignment: each structure is present, of a possible size, and on its side."""
    problems = _size_and_side_problems(labels, scheme)
    if problems:
        fitting = [name for name, other in SCHEMES.items() if not _size_and_side_problems(labels, other)]
        advice = f"The labels fit `label_scheme: {fitting[0]}`." if fitting else "Check the labels and `label_scheme`."
        return [f"{'; '.join(problems)}. {advice}"]
    return []


def brain_problems(image: Volume) -> list[str]:
    """A whole-brain alignment needs a whole brain, and nothing else."""
    litres = enclosed_litres(image)
    if litres > MAX_BRAIN_LITRES:
        return [f"the scan encloses {litres:.1f} litres, so it is not skull-stripped. Give the stripped scan."]
    if litres < MIN_BRAIN_LITRES:
        return [f"the scan encloses {litres:.2f} litres, less than a brain. For crops, set `align: centre`."]
    return []


def enclosed_litres(image: Volume) -> float:
    """The convex hull of the tissue. It takes in the dark skull, so a small head stands well clear of a large brain."""
    steps = np.maximum(np.rint(3 / image.spacing), 1).astype(int)
    sample = image.data[tuple(slice(None, None, step) for step in steps)]
    tissue = ndimage.binary_opening(sample > 0.1 * np.percentile(sample[sample >= sample.mean()], 99))
    surface = np.argwhere(tissue & ~ndimage.binary_erosion(tissue))
    return float(ConvexHull(surface).volume * steps.prod() * image.voxel_volume / 1e6) if len(surface) else 0.0


def coverage_problems(image: Volume, points: dict[str, np.ndarray]) -> list[str]:
    """Each structure lies on tissue and inside the field of view."""
    uncovered = [name for name, structure in points.items() if np.mean(image.at(structure, order=0) == 0) > 0.1]
    if uncovered:
        return [f"the scan is empty under {', '.join(uncovered)}. Check that scan and labels belong together."]
    return []


def position_problems(points: dict[str, np.ndarray]) -> list[str]:
    """After alignment, each structure is near its place in the template."""
    problems = []
    for name, structure in points.items():
        side, organ = side_and_organ(name)
        centroid = structure.mean(axis=0)
        if side * centroid[0] < 0:
            problems.append(f"{name} lies on the other side")
        elif side and organ in RIGHT_CENTROID_MM:
            distance = np.linalg.norm(centroid * [side, 1, 1] - RIGHT_CENTROID_MM[organ])
            if distance > CENTROID_TOLERANCE_MM:
                problems.append(f"{name} lies {distance:.0f} mm from its place in the template")
    if problems:
        return [f"after alignment, {'; '.join(problems)}. Check `label_scheme` and the scan's orientation."]
    return []


def _size_and_side_problems(labels: Volume, scheme: Scheme) -> list[str]:
    points = structure_points(labels, scheme)
    right_x = {
        organ: structure[:, 0].mean()
        for name, structure in points.items()
        for side, organ in [side_and_organ(name)]
        if side > 0 and len(structure)
    }
    problems = []
    for name, structure in points.items():
        side, organ = side_and_organ(name)
        size = len(structure) * labels.voxel_volume
        smallest, largest = VOLUME_MM3.get(organ, (0, np.inf))
        if not size:
            problems.append(f"{name} (label {', '.join(map(str, scheme[name]))}) is empty")
        elif not smallest <= size <= (largest if side else 2 * largest):
            problems.append(f"{name} measures {size:.0f} mm³, outside {smallest} to {largest}")
        elif side < 0 and structure[:, 0].mean() > right_x.get(organ, np.inf):
            problems.append(f"left and right {organ} are swapped")
    return problems
