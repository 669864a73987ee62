"""The MNI template. Its notice is beside its files."""

from functools import cache
from pathlib import Path

from brainkin.mri.images.loading import read_volume
from brainkin.mri.images.volume import Volume


@cache
def mni_template(tissue: str = "t1") -> Volume:
    """The skull-stripped ICBM 2009a symmetric template at 1 mm: "t1", or the "gm" or "wm" map, from 0 to 255."""
    return read_volume(Path(__file__).with_name("icbm2009a") / f"{tissue}.nii.gz")
