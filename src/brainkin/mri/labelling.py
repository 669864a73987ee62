"""Make the labels of a scan that has none, in the way that the config asks for."""

import numpy as np

from brainkin.errors import InputError
from brainkin.imaging.alignment import align_to_template
from brainkin.imaging.grid import template_crop
from brainkin.imaging.prepared import PreparedScan
from brainkin.imaging.volume import Volume
from brainkin.mri.sources import Source
from brainkin.segmentation.command import labels_from_command
from brainkin.settings import Mri


def make_labels(
    source: Source, brain: Volume, atlases: list[PreparedScan], mri: Mri
) -> tuple[Volume, np.ndarray | None]:
    """The labels, and the scan's affine to the template if it had to be found on the way."""
    assert mri.segment
    if mri.segment.command:
        return labels_from_command(mri.segment.command, source.t1w), None
    if not atlases:
        raise InputError("every atlas is of this same person. Add atlases of other people.")
    from brainkin.segmentation.atlases import labels_from_atlases  # Loads Numba, which other scans do without.

    to_template = align_to_template(brain)
    aligned = labels_from_atlases(brain.moved(to_template), atlases, template_crop(mri.margin, 1.0), mri.scheme)
    return Volume(aligned.data, brain.affine), to_template
