"""Which label numbers mean which structure, and the features measured on each."""

from collections.abc import Iterable, Mapping

Scheme = dict[str, list[int]]
Bounds = tuple[tuple[int, ...], tuple[int, ...]]

DIVERGENCES = ("overlap", "curvature", "diffusion")
MEASURES = (*DIVERGENCES, "registered_dice", "folded_voxels")
STRUCTURES = tuple(f"{side}_{organ}" for organ in ("hippocampus", "caudate", "putamen") for side in ("left", "right"))
# Where those six lie, as the two corners of a box in template millimetres.
USUAL_BOUNDS: Bounds = ((-40, -49, -33), (39, 30, 30))

# The same for each organ's right side, over 21 real scans of people from 18 to 90.
ORGAN_BOUNDS: dict[str, Bounds] = {
    "hippocampus": ((5, -47, -38), (44, -1, 12)),
    "caudate": ((0, -32, -13), (30, 32, 33)),
    "putamen": ((8, -25, -19), (38, 25, 18)),
    "amygdala": ((9, -15, -40), (41, 6, -8)),
    "accumbens": ((2, 3, -18), (20, 31, 4)),
    "pallidum": ((7, -19, -12), (33, 12, 11)),
    "thalamus": ((0, -40, -10), (33, 4, 24)),
    "lateral_ventricle": ((0, -87, -16), (43, 37, 38)),
    "inferior_lateral_ventricle": ((15, -42, -39), (44, 0, 6)),
    "third_ventricle": ((-6, -31, -23), (6, 7, 12)),
    "fourth_ventricle": ((-19, -62, -67), (19, -22, 0)),
    "entorhinal_cortex": ((9, -22, -55), (45, 12, -12)),  # FreeSurfer's reaches further back than the one measured.
    "parahippocampal_gyrus": ((0, -64, -48), (45, 0, 16)),
}
SHORT_NAMES = {
    "ventricle": "lateral_ventricle",
    "entorhinal": "entorhinal_cortex",
    "parahippocampal": "parahippocampal_gyrus",
    "hippocampi": "hippocampus",
    "temporal_horn": "inferior_lateral_ventricle",
}

# The left and right numbers of each organ, or its one number if it lies on the midline.
_FIRST = {
    "hippocampus": (17, 53),
    "caudate": (11, 50),
    "putamen": (12, 51),
    "amygdala": (18, 54),
    "accumbens": (26, 58),
    "pallidum": (13, 52),
    "thalamus": (10, 49),
}
_NUMBERS: dict[str, Mapping[str, tuple[int, ...]]] = {
    "freesurfer": {
        **_FIRST,
        "lateral_ventricle": (4, 43),
        "inferior_lateral_ventricle": (5, 44),
        "third_ventricle": (14,),
        "fourth_ventricle": (15,),
        "entorhinal_cortex": (1006, 2006),
        "parahippocampal_gyrus": (1016, 2016),
    },
    "first": _FIRST,
    "lpba40": {
        "hippocampus": (165, 166),
        "caudate": (161, 162),
        "putamen": (163, 164),
        "parahippocampal_gyrus": (87, 88),
    },
    "neurite": {
        "hippocampus": (14, 30),
        "caudate": (8, 27),
        "putamen": (9, 28),
        "amygdala": (15, 31),
        "accumbens": (16, 32),
        "pallidum": (10, 29),
        "thalamus": (7, 26),
        "lateral_ventricle": (3, 22),
        "inferior_lateral_ventricle": (4, 23),
        "third_ventricle": (11,),
        "fourth_ventricle": (12,),
    },
    "neuromorphometrics": {
        "hippocampus": (48, 47),
        "caudate": (37, 36),
        "putamen": (58, 57),
        "amygdala": (32, 31),
        "accumbens": (30, 23),
        "pallidum": (56, 55),
        "thalamus": (60, 59),
        "lateral_ventricle": (52, 51),
        "inferior_lateral_ventricle": (50, 49),
        "third_ventricle": (4,),
        "fourth_ventricle": (11,),
        "entorhinal_cortex": (117, 116),
        "parahippocampal_gyrus": (171, 170),
    },
}
NAMED_STRUCTURES: dict[str, Scheme] = {
    name: {
        f"{side}{organ}": [number]
        for organ, numbers in organs.items()
        for side, number in zip(("left_", "right_") if numbers[1:] else ("",), numbers, strict=True)
    }
    for name, organs in _NUMBERS.items()
}
SCHEMES = {name: {structure: known[structure] for structure in STRUCTURES} for name, known in NAMED_STRUCTURES.items()}


def chosen_structures(known: Scheme, names: list[str]) -> Scheme:
    """An organ's name stands for both of its sides.

    >>> chosen_structures(NAMED_STRUCTURES["freesurfer"], ["Left amygdala", "ventricles"])
    {'left_amygdala': [18], 'left_lateral_ventricle': [4], 'right_lateral_ventricle': [43]}
    """
    chosen: Scheme = {}
    for name in names:
        side, organ = _as_meant(name)
        found = {
            own: known[own]
            for own in known
            if _as_meant(own) in ((side, organ), (side or -1, organ), (side or 1, organ))
        }
        if not found:
            organs = ", ".join(dict.fromkeys(side_and_organ(own)[1] for own in known))
            raise ValueError(f"`mri.structures` holds {name!r}, which the label scheme lacks. It has {organs}")
        chosen |= found
    return chosen


def _as_meant(name: str) -> tuple[int, str]:
    side, organ = side_and_organ("_".join(name.replace("-", " ").split()))
    organ = organ if organ in ORGAN_BOUNDS else organ.removesuffix("s")
    return side, SHORT_NAMES.get(organ, organ)


def bounds_of(structures: Iterable[str]) -> Bounds:
    """A structure that is not known by name is taken to lie among the usual six."""
    corners = [
        (x * (side or 1), y, z)
        for side, organ in map(side_and_organ, structures)
        for x, y, z in ORGAN_BOUNDS.get(organ, USUAL_BOUNDS)
    ]
    return tuple(map(min, *corners, strict=True)), tuple(map(max, *corners, strict=True))


def side_and_organ(structure: str) -> tuple[int, str]:
    """The sign of a structure's x coordinate (0 if its name has no side), and the rest of its name."""
    side, _, organ = structure.lower().partition("_")
    return {"left": (-1, organ), "right": (1, organ)}.get(side, (0, structure.lower()))


def feature_names(scheme: Scheme) -> list[str]:
    return [f"{divergence}_{structure}" for divergence in DIVERGENCES for structure in scheme]


def names_structure(features: list[str], structure: str) -> bool:
    """Subsets name divergences, and any one of a structure's brings in the structure."""
    return any(f"{divergence}_{structure}" in features for divergence in DIVERGENCES)


def pair_shape(scheme: Scheme) -> tuple[int, int, int]:
    """That of one pair's numbers: (side, measure, structure)."""
    return 2, len(MEASURES), len(scheme)
