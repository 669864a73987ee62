"""Checks that labels mark the structures they claim to. Numbers collide between schemes, so presence proves little."""

import itertools

import numpy as np
from nibabel.affines import apply_affine

from brainkin.imaging.volume import Volume
from brainkin.schemes import SCHEMES, Scheme, side_and_organ

# Wide enough for advanced atrophy, for any labelling protocol, and for scans enlarged to template size.
VOLUME_MM3 = {"hippocampus": (700, 8000), "caudate": (1000, 10000), "putamen": (1200, 11000)}
RIGHT_CENTROID_MM = {"hippocampus": (27, -21, -14), "caudate": (15, 10, 10), "putamen": (27, 3, 0)}
CENTROID_TOLERANCE_MM = 16
HEAD_TO_TEMPLATE = 0.93
DISTANCE_TOLERANCE_MM = 8
DISTANCE_TOLERANCE_SHARE = 0.25
# Brightness under a scan's own labels varies 0.5 to 0.7 times as much as under the same labels moved by 3 mm.
# Under another person's it is 0.8 to 1. A single structure gives a noisier figure.
MISFIT_RATIO = 0.82
MISFIT_RATIO_OF_FEW = 0.95


def structure_points(labels: Volume, scheme: Scheme) -> dict[str, np.ndarray]:
    """The centre of every voxel of each structure, in millimetres."""
    voxels = np.argwhere(np.isin(labels.data, [number for numbers in scheme.values() for number in numbers]))
    values, points = labels.data[tuple(voxels.T)], apply_affine(labels.affine, voxels)
    return {name: points[np.isin(values, numbers)] for name, numbers in scheme.items()}


def label_problems(labels: Volume, scheme: Scheme) -> list[str]:
    """What can be told before alignment: each structure is present, of a possible size, and on its side."""
    problems = _size_and_side_problems(labels, scheme)
    if problems:
        fitting = fitting_schemes(labels)
        advice = f"The labels fit `label_scheme: {fitting[0]}`." if fitting else "Check the labels and `label_scheme`."
        return [f"{'; '.join(problems)}. {advice}"]
    return []


def fitting_schemes(labels: Volume) -> list[str]:
    return [name for name, scheme in SCHEMES.items() if not _size_and_side_problems(labels, scheme)]


def coverage_problems(image: Volume, points: dict[str, np.ndarray]) -> list[str]:
    """Each structure lies on tissue and inside the field of view."""
    uncovered = [name for name, structure in points.items() if np.mean(image.at(structure, order=0) == 0) > 0.1]
    if uncovered:
        return [f"the scan is empty under {', '.join(uncovered)}. Check that scan and labels belong together."]
    return []


def fit_problems(image: Volume, points: dict[str, np.ndarray]) -> list[str]:
    """Labels that belong to a scan follow its edges, so moving them makes what they cover less uniform."""

    def variation(shift: np.ndarray) -> float:
        return float(np.mean([image.at(structure[::3] + shift, order=0).std() for structure in points.values()]))

    shifts = np.vstack([np.eye(3), -np.eye(3)]) * max(3, 2 * image.spacing.min())
    limit = MISFIT_RATIO if len(points) > 3 else MISFIT_RATIO_OF_FEW
    if variation(np.zeros(3)) > limit * np.mean([variation(shift) for shift in shifts]):
        return [
            "the labels do not follow the scan's anatomy, so they may be another person's, or misplaced. "
            "If you have looked and they are right, set `mri.check_label_fit: false`."
        ]
    return []


def position_problems(points: dict[str, np.ndarray]) -> list[str]:
    """After alignment, each structure is near its place in the template."""
    problems = []
    for name, structure in points.items():
        centroid, place = structure.mean(axis=0), _template_place(name)
        if side_and_organ(name)[0] * centroid[0] < 0:
            problems.append(f"{name} lies on the other side")
        elif place is not None and (distance := np.linalg.norm(centroid - place)) > CENTROID_TOLERANCE_MM:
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
    return problems or _arrangement_problems(points)


def _arrangement_problems(points: dict[str, np.ndarray]) -> list[str]:
    """Distances between structures need no alignment. Those of another scheme's organs are far off."""
    places = {name: place for name in points if (place := _template_place(name)) is not None}
    for first, second in itertools.combinations(places, 2):
        found = np.linalg.norm(points[first].mean(axis=0) - points[second].mean(axis=0))
        usual = HEAD_TO_TEMPLATE * np.linalg.norm(places[first] - places[second])
        if abs(found - usual) > DISTANCE_TOLERANCE_MM + DISTANCE_TOLERANCE_SHARE * usual:
            return [f"{first} and {second} lie {found:.0f} mm apart, where about {usual:.0f} is usual"]
    return []


def _template_place(structure: str) -> np.ndarray | None:
    side, organ = side_and_organ(structure)
    return np.multiply(RIGHT_CENTROID_MM[organ], [side, 1, 1]) if side and organ in RIGHT_CENTROID_MM else None
