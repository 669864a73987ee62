"""Maps as images that other programs open."""

from pathlib import Path

import numpy as np

from brainkin.common.paths import slug
from brainkin.mri.images.volume import Volume
from brainkin.mri.maps.space import Space, place_side


def template_image(space: Space) -> Volume:
    return Volume(space.image, space.affine())


def likeness_image(likeness: np.ndarray, space: Space) -> Volume:
    """From (class, place) to an image with a voxel for each place, and a volume for each class."""
    data = np.zeros((*space.is_place.shape, len(likeness)), np.float32)
    data[space.is_place] = likeness.T
    return Volume(data, space.affine(place_side(space.voxel_size)))


def save_likeness(folder: Path, by_id: dict[str, np.ndarray], space: Space, *, is_mni: bool) -> None:
    template_image(space).save(folder / "template.nii.gz", is_mni=is_mni)
    for name, own in by_id.items():
        likeness_image(own, space).save(folder / f"{slug(name)}_likeness.nii.gz", is_mni=is_mni)
