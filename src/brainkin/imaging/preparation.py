"""Check, align, crop and resample one scan. The result depends on no other scan."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from nibabel.affines import apply_affine

from brainkin.errors import InputError, Problems
from brainkin.imaging import plausibility
from brainkin.imaging.alignment import align_to_template
from brainkin.imaging.extraction import brain_problems
from brainkin.imaging.grid import Box, template_crop
from brainkin.imaging.prepared import PreparedScan
from brainkin.imaging.volume import Volume, read_labels, read_volume, translation
from brainkin.schemes import Scheme

# Raise it whenever prepared scans would come out differently.
VERSION = 1
# Without a template, a partner's structures may lie this far beyond a scan's own.
PARTNER_SLACK_MM = 16


@dataclass(frozen=True)
class Recipe:
    scheme: Scheme
    align: str = "affine"
    voxel_size: float = 1.0
    margin: float = 8.0

    @property
    def uses_template(self) -> bool:
        return self.align in ("affine", "rigid")


def read_checked(
    t1w: Path, labels: Path | None, recipe: Recipe, mask: Path | None = None, check_fit: bool = True
) -> tuple[Volume, Volume | None]:
    """Read a scan and its labels, or raise everything that can be told without aligning them."""
    problems, image, segmentation = Problems(), None, None
    with problems.collected():
        image = read_volume(t1w)
        if recipe.uses_template:
            problems.add(*(f"{t1w}: {problem}" for problem in brain_problems(image, has_mask=bool(mask))))
    with problems.collected():
        if mask:
            read_volume(mask)
    with problems.collected():
        if labels:
            segmentation = read_labels(labels)
            check_labels(image, segmentation, recipe, str(labels), check_fit)
    problems.raise_any()
    assert image
    return image, segmentation


def check_labels(image: Volume | None, labels: Volume, recipe: Recipe, name: str, check_fit: bool) -> None:
    problems = plausibility.label_problems(labels, recipe.scheme)
    if image and not problems:
        points = plausibility.structure_points(labels, recipe.scheme)
        problems = plausibility.coverage_problems(image, points) or (
            plausibility.fit_problems(image, points) * check_fit
        )
    if problems:
        raise InputError(*(f"{name}: {problem}" for problem in problems))


def prepare(image: Volume, labels: Volume, recipe: Recipe, to_grid: np.ndarray | None = None) -> PreparedScan:
    """`to_grid` spares the alignment, if it is already known."""
    points = plausibility.structure_points(labels, recipe.scheme)
    if to_grid is None:
        to_grid = _transform_to_grid(image, np.vstack(list(points.values())), recipe)
    points = {name: apply_affine(to_grid, structure) for name, structure in points.items()}
    image, labels = image.moved(to_grid), labels.moved(to_grid)
    if recipe.uses_template:
        region = extent = template_crop(recipe.margin, recipe.voxel_size)
        if problems := plausibility.position_problems(points) or _crop_problems(points, region, recipe):
            raise InputError(*problems)
    else:
        everything = np.vstack(list(points.values()))
        in_view = Box.around(image.corners(), 0, recipe.voxel_size)
        region = Box.around(everything, recipe.margin, recipe.voxel_size) & in_view
        extent = Box.around(everything, recipe.margin + PARTNER_SLACK_MM, recipe.voxel_size) & in_view
    return PreparedScan(
        image=crop_intensities(image, extent, recipe.voxel_size),
        labels=_crop_labels(labels, points, extent, recipe),
        structures=tuple(recipe.scheme),
        voxel_size=recipe.voxel_size,
        extent=extent,
        region=region,
        to_grid=to_grid,
    )


def crop_intensities(image: Volume, box: Box, voxel_size: float) -> np.ndarray:
    """Resample onto the box, in 256 grey levels. A step of 0.4% of the range lies well under a scan's noise."""
    data = image.resampled(box.affine(voxel_size), box.shape).data
    darkest, brightest = np.percentile(data, [0.1, 99.9])
    if darkest == brightest:
        raise InputError("the scan has no contrast around the structures. Check that it is a T1-weighted image.")
    return np.rint(np.clip((data - darkest) / (brightest - darkest), 0, 1) * 255).astype(np.uint8)


def _transform_to_grid(image: Volume, structures_mm: np.ndarray, recipe: Recipe) -> np.ndarray:
    if recipe.uses_template:
        return align_to_template(image, rigid=recipe.align == "rigid")
    # The shift is rounded to put voxel centres on the lattice, where resampling does not blur them.
    shift = -structures_mm.mean(axis=0) if recipe.align == "centre" else np.zeros(3)
    origin = image.affine[:3, 3]
    return translation(np.floor((origin + shift) / recipe.voxel_size + 0.501) * recipe.voxel_size - origin)


def _crop_problems(points: dict[str, np.ndarray], crop: Box, recipe: Recipe) -> list[str]:
    needed = {name: Box.around(mm, recipe.voxel_size, recipe.voxel_size) for name, mm in points.items()}
    cut = [name for name, box in needed.items() if box | crop != crop]
    return [f"the crop's edge touches {', '.join(cut)}. Check the labels, or raise `margin`."] if cut else []


def _crop_labels(labels: Volume, points: dict[str, np.ndarray], extent: Box, recipe: Recipe) -> np.ndarray:
    """Each mask is interpolated on its own and cut at one half, which is smoother than the nearest neighbour."""
    result = np.zeros(extent.shape, np.uint8)
    best_share = np.full(extent.shape, 0.5, np.float32)
    for code, (name, numbers) in enumerate(recipe.scheme.items(), start=1):
        near = labels.around(points[name])
        mask = Volume(np.pad(np.isin(near.data, numbers), 4), near.affine @ translation([-4] * 3))
        box = Box.around(points[name], 2 * labels.spacing.max() + recipe.voxel_size, recipe.voxel_size)
        share = box.take(mask.resampled(box.affine(recipe.voxel_size), box.shape).data, extent, fill=0)
        result[share >= best_share] = code
        np.maximum(best_share, share, out=best_share)
        if not (result == code).any():
            raise InputError(f"{name} vanishes at {recipe.voxel_size:g} mm. Lower `voxel_size`.")
    return result
