"""Make the labels of a scan that has none, in the way that the config asks for."""

import shlex
import subprocess
import tempfile
from pathlib import Path

import numpy as np

from brainkin.config.settings import Preparation
from brainkin.errors import InputError
from brainkin.mri.images.grid import template_crop
from brainkin.mri.images.loading import read_labels
from brainkin.mri.images.prepared import PreparedScan
from brainkin.mri.images.volume import Volume
from brainkin.mri.preparation.alignment import align_to_template
from brainkin.mri.preparation.checking import CheckedScan
from brainkin.mri.segmentation.atlases import labels_from_atlases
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
    brain = checked.brain
    to_template = align_to_template(brain, checked.fit, by_ants=settings.aligner == "ants")
    aligned = labels_from_atlases(
        brain.moved(to_template), atlases, template_crop(settings.margin, 1.0, settings.bounds), settings.scheme
    )
    return Volume(aligned.data, brain.affine), to_template


def labels_from_command(command: str, t1w: Path) -> Volume:
    """Run the user's own program without a shell, so that nothing in a path is interpreted."""
    with tempfile.TemporaryDirectory(prefix="brainkin-segment-") as folder:
        output = Path(folder) / "labels.nii.gz"
        words = [word.replace("{labels}", str(output)).replace("{t1w}", str(t1w)) for word in shlex.split(command)]
        try:
            done = subprocess.run(
                words, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace"
            )
        except OSError as error:
            raise InputError(
                f"`segment.command` cannot start {words[0]}: {error.strerror}. Give its full path."
            ) from error
        if done.returncode or not output.exists():
            what = f"ended with status {done.returncode}" if done.returncode else "wrote nothing to {labels}"
            raise InputError(
                f"`segment.command` {what}. Its last words: {' '.join((done.stderr or done.stdout).split())[-400:]}"
            )
        return read_labels(output)
