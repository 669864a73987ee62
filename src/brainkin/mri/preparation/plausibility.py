"""Checks that labels mark the structures they claim to. Numbers collide between schemes, so presence proves little."""

import itertools

import numpy as np
from nibabel.affines import apply_affine

from brainkin.common.schemes import ORGAN_BOUNDS, SCHEMES, side_and_organ
from brainkin.mri.images.volume import Structures, Volume
from brainkin.mri.preparation.quality import is_noisy

# Wide enough for advanced atrophy, for any labelling protocol, and for scans enlarged to template size.
VOLUME_MM3 = {"hippocampus": (500, 8000), "caudate": (500, 10000), "putamen": (700, 11000)}
RIGHT_CENTROID_MM = {"hippocampus": (27, -21, -14), "caudate": (15, 10, 10), "putamen": (27, 3, 0)}
CENTROID_TOLERANCE_MM = 16
HEAD_TO_TEMPLATE = 0.93
DISTANCE_TOLERANCE_MM = 8
DISTANCE_TOLERANCE_SHARE = 0.25
# A caudate lies in the wall of a ventricle, which carries it outwards as it widens.
CARRIED_MM = {"caudate": 8}
# Brightness under a scan's own labels varies 0.5 to 0.7 times as much as under the same labels moved by 3 mm.
# Under another person's it is 0.8 to 1. A single structure gives a noisier figure.
MISFIT_RATIO = 0.82
MISFIT_RATIO_OF_FEW = 0.95
# Beside wide ventricles, labels often take in fluid. They still fit if they follow the edges between the other tissues.
FLUID_BRIGHTNESS, MISFIT_RATIO_IN_TISSUE = 0.8, 0.8
ENOUGH_POINTS = 500  # At 3 mm a structure has few voxels, and a sample of them is too noisy.

# No organ reaches this far across the midline, except a ventricle that is much wider than its fellow.
ACROSS_MM = 5
MAY_CROSS = "lateral_ventricle"


def label_problems(structures: Structures) -> list[str]:
    """What can be told before alignment: each structure is present, of a possible size, and on its side."""
    if problems := _size_and_side_problems(structures):
        fitting = fitting_schemes(structures.labels)
        advice = f"The labels fit `label_scheme: {fitting[0]}`." if fitting else "Check the labels and `label_scheme`."
        return [f"{'; '.join(problems)}. {advice}"]
    return []


def fitting_schemes(labels: Volume) -> list[str]:
    return [name for name, scheme in SCHEMES.items() if not _size_and_side_problems(Structures.of(labels, scheme))]


def coverage_problems(image: Volume, structures: Structures) -> list[str]:
    """Each structure lies on tissue and inside the field of view."""
    uncovered = [name for name, points in structures.points.items() if np.mean(image.at(points, order=0) == 0) > 0.1]
    if uncovered:
        return [f"the scan is empty under {', '.join(uncovered)}. Check that scan and labels belong together."]
    return []


def fit_problems(image: Volume, structures: Structures) -> list[str]:
    """Labels that belong to a scan follow its edges, so moving them makes what they cover less uniform."""
    samples = [points[:: min(len(points) // ENOUGH_POINTS + 1, 3)] for points in structures.points.values()]
    shifts = np.vstack([np.zeros(3), np.eye(3), -np.eye(3)]) * max(3, 2 * image.spacing.min())
    covered = [[image.at(points + shift, order=0) for points in samples] for shift in shifts]

    def misfits(limit: float, darkest: float = -np.inf) -> bool:
        own, *moved = (sum(each[each > darkest].std() for each in seen if each.max() > darkest) for seen in covered)
        return bool(own > limit * np.mean(moved))

    fluid = FLUID_BRIGHTNESS * np.percentile(np.concatenate(covered[0]), 75)
    if misfits(MISFIT_RATIO if len(samples) > 3 else MISFIT_RATIO_OF_FEW) and misfits(MISFIT_RATIO_IN_TISSUE, fluid):
        if is_noisy(image):
            return ["the scan is too noisy or ghosted for the edges of its structures to show."]
        return [
            "the labels do not follow the scan's anatomy. Either motion or ghosting has degraded the scan, or the "
            "labels are another person's, or misplaced."
        ]
    return []


def position_problems(structures: Structures) -> list[str]:
    """After alignment, each structure is near its place in the template."""
    problems = []
    for name, points in structures.points.items():
        centroid, place = points.mean(axis=0), _template_place(name)
        tolerance = CENTROID_TOLERANCE_MM + _carried_mm(name)
        if side_and_organ(name)[0] * centroid[0] < 0:
            problems.append(f"{name} lies on the other side")
        elif place is not None and (distance := np.linalg.norm(centroid - place)) > tolerance:
            problems.append(f"{name} lies {distance:.0f} mm from its place in the template")
    if problems:
        return [f"after alignment, {'; '.join(problems)}. Check `label_scheme` and the scan's orientation."]
    return []


def _size_and_side_problems(structures: Structures) -> list[str]:
    problems = []
    for name, points in structures.points.items():
        side, organ = side_and_organ(name)
        size = len(points) * structures.labels.voxel_volume
        smallest, largest = VOLUME_MM3.get(organ, (0, np.inf))
        if not size:
            problems.append(f"{name} (label {', '.join(map(str, structures.scheme[name]))}) is empty")
        elif not smallest <= size <= (largest if side else 2 * largest):
            problems.append(f"{name} measures {size:.0f} mm³, outside {smallest} to {largest}")
        elif side < 0 and points[:, 0].mean() > _right_x(structures, organ):
            problems.append(f"left and right {organ} are swapped")
    return problems or _arrangement_problems(structures.points)


def _right_x(structures: Structures, organ: str) -> float:
    for name, points in structures.points.items():
        if side_and_organ(name) == (1, organ) and len(points):
            return points[:, 0].mean()
    return np.inf


def _arrangement_problems(points: dict[str, np.ndarray]) -> list[str]:
    """Distances between structures need no alignment. Those of another scheme's organs are far off."""
    places = {name: place for name in points if (place := _template_place(name)) is not None}
    for first, second in itertools.combinations(places, 2):
        found = np.linalg.norm(points[first].mean(axis=0) - points[second].mean(axis=0))
        usual = HEAD_TO_TEMPLATE * np.linalg.norm(places[first] - places[second])
        tolerance = DISTANCE_TOLERANCE_MM + DISTANCE_TOLERANCE_SHARE * usual
        if not -tolerance <= found - usual <= tolerance + _carried_mm(first) + _carried_mm(second):
            return [f"{first} and {second} lie {found:.0f} mm apart, where about {usual:.0f} is usual"]
    return []


def _carried_mm(structure: str) -> float:
    return CARRIED_MM.get(side_and_organ(structure)[1], 0)


def _template_place(structure: str) -> np.ndarray | None:
    side, organ = side_and_organ(structure)
    return np.multiply(RIGHT_CENTROID_MM[organ], [side, 1, 1]) if side and organ in RIGHT_CENTROID_MM else None


def on_their_own_sides(structures: Structures, to_template: np.ndarray) -> Structures:
    """Mend labels that give part of one hemisphere the other's numbers, as neural networks now and then do.

    Only where one of an organ's two numbers keeps to its side. If neither does, the scan may be mirrored.
    """
    names = {side_and_organ(name): name for name in structures.scheme}
    labels = structures.labels
    for (side, organ), name in names.items():
        if not side or organ == MAY_CROSS or organ not in ORGAN_BOUNDS or not (fellow := names.get((-side, organ))):
            continue
        strays, theirs = (_across(structures, own, to_template) for own in (name, fellow))
        if 0 < len(strays) < len(structures.points[name]) and len(structures.points[fellow]) and not len(theirs):
            labels = Volume(labels.data.copy(), labels.affine)
            voxels = np.rint(apply_affine(np.linalg.inv(labels.affine), strays)).astype(int)
            labels.data[tuple(voxels.T)] = structures.scheme[fellow][0]
    return structures if labels is structures.labels else Structures.of(labels, structures.scheme)


def _across(structures: Structures, name: str, to_template: np.ndarray) -> np.ndarray:
    points = structures.points[name]
    return points[side_and_organ(name)[0] * apply_affine(to_template, points)[:, 0] < -ACROSS_MM]
