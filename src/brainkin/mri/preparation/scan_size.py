"""How large a study's scans are, which sets what they cost."""

import math
from dataclasses import dataclass

import numpy as np

from brainkin.config.settings import Preparation
from brainkin.mri.images.grid import BRAIN_BOUNDS, MOST_FINE_VOXELS, WHOLE_BRAIN_MM, Box, template_crop

# A brain fills under half of its box. A crop or a slab, which is thinner than any brain, fills nearly all of it.
MAP_BYTES_PER_VOXEL, BRAIN_FILLING, THINNEST_BRAIN_MM = 1.5, 0.43, 100
AVERAGED_VOXELS, FEWEST_AVERAGED, MOST_AVERAGED = 40_000_000, 30, 200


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
        crop, side = (
            template_crop(settings.margin, settings.voxel_size, settings.bounds),
            max(settings.voxel_size, WHOLE_BRAIN_MM),
        )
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
