"""The image that the template route registers every scan to: MNI's, or one built from a study's own scans."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from brainkin.config.settings import Preparation
from brainkin.files import digest
from brainkin.mri.images.cropping import crop_image
from brainkin.mri.images.grid import Box, template_crop, template_extent
from brainkin.mri.images.loading import read_volume
from brainkin.mri.images.mni import mni_template
from brainkin.mri.images.volume import Volume


@dataclass(frozen=True)
class Template:
    image: np.ndarray  # uint8, filling `box`
    box: Box

    @cached_property
    def digest(self) -> str:
        return digest(self.image, self.box.start)

    @classmethod
    def of(cls, file: Path | None, mri: Preparation) -> Template:
        """The study's own, or else MNI's, on the grid of its prepared scans."""
        volume = read_volume(file) if file else mni_template()
        if mri.uses_mni:
            box, window = (
                template_extent(mri.margin, mri.voxel_size, mri.bounds),
                template_crop(mri.margin, mri.voxel_size, mri.bounds),
            )
        else:
            box = window = Box.around(volume.corners(), 0, mri.voxel_size)
        return cls(crop_image(volume, box, mri.voxel_size, window), box)

    def save(self, path: Path, voxel_size: float) -> None:
        Volume(self.image, self.box.affine(voxel_size)).save(path)

    @classmethod
    def load(cls, path: Path, voxel_size: float) -> Template:
        stored = read_volume(path)
        return cls(stored.data.astype(np.uint8), Box.around(stored.corners(), 0, voxel_size))
