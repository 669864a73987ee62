"""Rough costs on one core, from the size of the scans. They size jobs and inform `check`; no result depends on them."""

import math
from dataclasses import dataclass

import numpy as np

from brainkin.common.files import DIGEST_LENGTH
from brainkin.common.schemes import feature_names, pair_shape
from brainkin.config.settings import Preparation
from brainkin.mri.images.grid import BRAIN_BOUNDS, MOST_FINE_VOXELS, SPARE_MM, WHOLE_BRAIN_MM, Box, template_crop

# A brain fills under half of its box. A crop or a slab, which is thinner than any brain, fills nearly all of it.
MAP_BYTES_PER_VOXEL, BRAIN_FILLING, THINNEST_BRAIN_MM = 1.5, 0.43, 100
AVERAGED_VOXELS, FEWEST_AVERAGED, MOST_AVERAGED = 40_000_000, 30, 200

# A registration also works on a rim around its box, which is much of a thin slab.
RIM_VOXELS = 8
REGISTRATION_SECONDS_PER_MEGAVOXEL = {"native": 0.13, "ants": 110.0}
COMPOSITION_SECONDS_PER_MEGAVOXEL, MAP_SECONDS_PER_MEGAVOXEL = 0.007, 0.17
PAIR_OVERHEAD_SECONDS, SCAN_OVERHEAD_SECONDS = 0.0003, 0.03
ALIGNMENT_SECONDS, ANTS_ALIGNMENT_SECONDS, STRIPPING_SECONDS, SEGMENTATION_SECONDS = 0.15, 0.8, 8, 10
SCAN_BYTES_PER_VOXEL, FIELD_BYTES_PER_VOXEL = 0.6, 1.0


def scans_in_a_template(voxels_each: int) -> int:
    """Few scans make a template that depends on which were picked, so as many are averaged as take about a minute."""
    return min(max(AVERAGED_VOXELS // voxels_each, FEWEST_AVERAGED), MOST_AVERAGED)


@dataclass(frozen=True)
class ScanSize:
    """Of a study's usual scan, in voxels along each axis."""

    crop: np.ndarray  # what a pair registers
    brain: np.ndarray  # what is mapped
    voxel_size: float  # of the brain
    stripped_share: float = 0

    @classmethod
    def of_whole_brains(cls, settings: Preparation) -> ScanSize:
        crop = template_crop(settings.margin, settings.voxel_size, settings.bounds)
        side = max(settings.voxel_size, WHOLE_BRAIN_MM)
        return cls(np.array(crop.shape), np.array(template_crop(0, side, BRAIN_BOUNDS).shape), side)

    @classmethod
    def of(cls, crop: Box, tissue: Box, settings: Preparation, was_stripped: bool) -> ScanSize:
        """Of a scan that is not aligned to the template."""
        usual = cls.of_whole_brains(settings)
        side = usual.voxel_size if math.prod(tissue.shape) > MOST_FINE_VOXELS else settings.voxel_size
        return cls(np.array(crop.shape), np.multiply(tissue.shape, settings.voxel_size / side), side, was_stripped)

    @classmethod
    def median(cls, sizes: list[ScanSize]) -> ScanSize:
        crop, brain = np.median([(own.crop, own.brain) for own in sizes], axis=0)
        return cls(crop, brain, sizes[0].voxel_size, float(np.mean([own.stripped_share for own in sizes])))

    @property
    def map_bytes(self) -> float:
        is_whole = self.brain.min() * self.voxel_size > THINNEST_BRAIN_MM
        return MAP_BYTES_PER_VOXEL * float(self.brain.prod()) * (BRAIN_FILLING if is_whole else 1)

    @property
    def share_of_a_brain(self) -> float:
        """Grading goes partly by the voxels, and partly by the places that they make."""
        whole = ScanSize.of_whole_brains(Preparation())
        return float(self.brain.prod() / whole.brain.prod()) * (1 + (self.voxel_size / whole.voxel_size) ** 3) / 2


def _megavoxels(shape: np.ndarray) -> float:
    return float(np.prod(shape + RIM_VOXELS)) / 1e6


def pair_seconds(engine: str, route: str, crop: np.ndarray) -> float:
    rate = REGISTRATION_SECONDS_PER_MEGAVOXEL[engine] if route == "direct" else COMPOSITION_SECONDS_PER_MEGAVOXEL
    return rate * _megavoxels(crop) + PAIR_OVERHEAD_SECONDS


def preparation_seconds(mri: Preparation, size: ScanSize, n_scans: int) -> float:
    by_ants = mri.aligner == "ants"
    each = SCAN_OVERHEAD_SECONDS + 0.1 * (_megavoxels(size.brain) + _megavoxels(size.crop))
    each += (ANTS_ALIGNMENT_SECONDS if by_ants and mri.scheme else ALIGNMENT_SECONDS) * mri.needs_whole_brain
    return n_scans * (each + STRIPPING_SECONDS * size.stripped_share + SEGMENTATION_SECONDS * bool(mri.segment))


def maps_seconds(mri: Preparation, size: ScanSize, n_scans: int) -> float:
    voxels = size.brain.prod() * (size.voxel_size / mri.voxel_size) ** 3
    for_the_template = 0 if mri.uses_mni else 2 * min(n_scans, scans_in_a_template(int(voxels)))
    return (n_scans + for_the_template) * MAP_SECONDS_PER_MEGAVOXEL * _megavoxels(size.brain)


def pairs_seconds(engine: str, route: str, size: ScanSize, n_scans: int) -> float:
    to_template = n_scans * pair_seconds(engine, "direct", size.crop) * (route == "template")
    return to_template + math.comb(n_scans, 2) * pair_seconds(engine, route, size.crop)


def scans_bytes(mri: Preparation, size: ScanSize, n_scans: int, *, with_maps: bool) -> float:
    """The maps are in their store, in one file for the folds, and in the model."""
    crop = SCAN_BYTES_PER_VOXEL * np.prod(size.crop + 2 * SPARE_MM / mri.voxel_size) * bool(mri.scheme)
    return n_scans * float(
        crop + (SCAN_BYTES_PER_VOXEL * size.brain.prod() + 3 * size.map_bytes if with_maps else crop)
    )


def pairs_bytes(mri: Preparation, route: str, size: ScanSize, n_scans: int) -> float:
    fields = n_scans * FIELD_BYTES_PER_VOXEL * float(size.crop.prod()) * (route == "template")
    matrices = 2 * n_scans**2 * 8 * (len(feature_names(mri.scheme)) + 2)
    record = 2 * DIGEST_LENGTH + 4 * math.prod(pair_shape(mri.scheme)) + 4
    return fields + matrices + math.comb(n_scans, 2) * record
