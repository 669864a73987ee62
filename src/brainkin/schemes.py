"""Which label numbers mean which structure, and the features measured on each."""

Scheme = dict[str, list[int]]

DIVERGENCES = ("overlap", "curvature", "diffusion")
MEASURES = (*DIVERGENCES, "registered_dice", "folded_voxels")
STRUCTURES = tuple(f"{side}_{organ}" for organ in ("hippocampus", "caudate", "putamen") for side in ("left", "right"))

SCHEMES: dict[str, Scheme] = {
    name: {structure: [number] for structure, number in zip(STRUCTURES, numbers, strict=True)}
    for name, numbers in {
        "freesurfer": (17, 53, 11, 50, 12, 51),
        "first": (17, 53, 11, 50, 12, 51),
        "lpba40": (165, 166, 161, 162, 163, 164),
        "neurite": (14, 30, 8, 27, 9, 28),
        "neuromorphometrics": (48, 47, 37, 36, 58, 57),
    }.items()
}


def side_and_organ(structure: str) -> tuple[int, str]:
    """The sign of a structure's x coordinate (0 if its name has no side), and the rest of its name."""
    side, _, organ = structure.lower().partition("_")
    return {"left": (-1, organ), "right": (1, organ)}.get(side, (0, structure.lower()))


def feature_names(scheme: Scheme) -> list[str]:
    return [f"{divergence}_{structure}" for divergence in DIVERGENCES for structure in scheme]


def pair_shape(scheme: Scheme) -> tuple[int, int, int]:
    """That of one pair's numbers: (side, measure, structure)."""
    return 2, len(MEASURES), len(scheme)
