"""Make the labels of a scan that has none, in the way that the config asks for."""

import numpy as np

from brainkin.config.settings import Preparation
from brainkin.errors import InputError
from brainkin.mri.images.grid import template_crop
from brainkin.mri.images.prepared import PreparedScan
from brainkin.mri.images.volume import Volume
from brainkin.mri.preparation.alignment import align_to_template
from brainkin.mri.preparation.checking import CheckedScan
from brainkin.mri.segmentation.command import labels_from_command
from brainkin.mri.sources import Source


def make_labels(
    source: Source, checked: CheckedScan, atlases: list[PreparedScan], settings: Preparation
) -> tuple[Volume, np.ndarray | None]:
    """The labels, and the scan's affine to the template if it had to be found on the way."""
    assert settings.segment
    if settings.segment.command:
        return labels_from_command(settings.segment.command, source.t1w), None
    if not atlases:
        raise InputError("every atlas is of this same person. Add atlases of other people.")
    from brainkin.mri.segmentation.atlases import labels_from_atlases  # Loads Numba, which other scans do without.

    brain = checked.brain
    to_template = align_to_template(brain, checked.fit, by_ants=settings.aligner == "ants")
    aligned = labels_from_atlases(
        brain.moved(to_template), atlases, template_crop(settings.margin, 1.0, settings.bounds), settings.scheme
    )
    return Volume(aligned.data, brain.affine), to_template
