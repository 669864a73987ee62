"""Scans that no preparation can make comparable: too coarse, clipped, cut off, or not T1-weighted."""

import numpy as np

from brainkin.mri.images.volume import Volume
from brainkin.mri.preparation import pose

# A scan's longest voxel side, as a multiple of the study's. Slices of 3 mm raise the curvature at 1 mm by a quarter.
COARSEST = 2.0
# Detail along the blurriest axis as a share of that along the sharpest: 0.64 or more in real scans.
LEAST_EVEN_DETAIL = 0.45
# A brain's last slices, as a share of its largest: under 0.15 in real scans, and 0.35 with 15 mm cut from the top.
MOST_AT_A_FACE = 0.35
# The template's places of white matter over those of cortex: 1.1 to 1.4 in T1-weighted scans, and up to 1 in others.
LEAST_T1_CONTRAST = 1.04
TEMPLATE_WHITE, TEMPLATE_CORTEX = (208, 255), (150, 178)
# Noise as a share of the brightness of white matter: under 0.05 in real scans.
NOISY = 0.1
# Windowing for display leaves up to about 2% at the highest value.
MOST_CLIPPED = 0.05
FACES = (("left", "right"), ("back", "front"), ("bottom", "top"))


def resolution_problems(image: Volume, voxel_size: float) -> list[str]:
    if image.spacing.max() <= COARSEST * max(voxel_size, 1) + 0.01:
        return []
    sides = " × ".join(f"{side:.3g}" for side in image.spacing)
    return [
        f"the scan is too coarse: its voxels are {sides} mm, past the limit of {COARSEST * max(voxel_size, 1):g} mm at "
        f"`voxel_size: {voxel_size:g}`. If the whole cohort is like it, raise `mri.voxel_size`."
    ]


def clipping_problems(brain: Volume) -> list[str]:
    """Of a scan as it was saved, since evening its shading would spread the one value out."""
    tissue = brain.data[::2, ::2, ::2][brain.data[::2, ::2, ::2] > 0]
    if not len(tissue) or (share := np.mean(tissue == tissue.max())) <= MOST_CLIPPED:
        return []
    return [
        f"the scan is clipped: {share:.0%} of its voxels hold its highest value. Export it again with a wider range."
    ]


def brain_problems(brain: Volume, aligned: Volume, voxel_size: float) -> list[str]:
    """Of a whole, stripped brain, and of its copy in coarse blocks, in the template's millimetres."""
    brain, problems = brain.trimmed(), []
    if cut := _flat_faces(brain):
        problems.append(f"the brain is cut off at the {' and the '.join(cut)}, which would distort its alignment.")
    elif (contrast := _white_over_grey(aligned)) < LEAST_T1_CONTRAST:
        problems.append(
            f"the scan has another contrast than a T1-weighted one: its white matter is {contrast:.2f} times as bright "
            "as its cortex. It may be T2, FLAIR or inverted."
        )
    elif voxel_size < 2 and (detail := _detail(brain)).min() < LEAST_EVEN_DETAIL * detail.max():
        along = "-".join(FACES[detail.argmin()])
        problems.append(f"the scan is too coarse: it is blurred {along}, as if it was resampled from thick slices.")
    return problems


def is_noisy(image: Volume) -> bool:
    middle = _middle(image.trimmed().data)
    noise = min(np.median(np.abs(np.diff(middle, 2, axis))) for axis in range(3)) * 1.48 / np.sqrt(6)
    return bool(noise > NOISY * np.percentile(middle, 80))


def _middle(data: np.ndarray) -> np.ndarray:
    return data[tuple(slice(side // 4, side - side // 4) for side in data.shape)]


def _detail(brain: Volume) -> np.ndarray:
    return np.array([np.abs(np.diff(_middle(brain.data), 2, axis)).mean() for axis in range(3)]) / brain.spacing


def _flat_faces(brain: Volume) -> list[str]:
    inside, faces = brain.data > 0, []
    for axis, names in enumerate(FACES):
        areas = np.count_nonzero(inside, axis=tuple({0, 1, 2} - {axis}))
        ends = areas[:2].max(), areas[-2:].max()
        faces += [name for name, area in zip(names, ends, strict=True) if area > MOST_AT_A_FACE * areas.max()]
    return faces


def _white_over_grey(aligned: Volume) -> float:
    template = pose.small_template()
    white, grey = (
        np.median(aligned.at(template.points(pose.outer_brain() & (template.data > low) & (template.data < high))))
        for low, high in (TEMPLATE_WHITE, TEMPLATE_CORTEX)
    )
    return float(white / grey) if white and grey else np.inf
