"""Build a study's own template."""

import operator
from functools import reduce
from pathlib import Path

import numpy as np

from brainkin.common.paths import Layout
from brainkin.config.reading import read_config
from brainkin.errors import InputError
from brainkin.mri.images.volume import Volume
from brainkin.mri.preparation.cache import ScanCache
from brainkin.mri.registration.averaging import mean_image
from brainkin.mri.registration.engines import load_engine
from brainkin.studies.checking import read_inputs

MOST_AVERAGED = 60


def write_template(config: Path, out: Path, results: Path, cores: int) -> None:
    """Prepared scans are kept in `results`, where the study then finds them."""
    if not out.name.endswith((".nii", ".nii.gz")) or out.exists():
        raise InputError(f"{out} must be a new file, ending in .nii.gz.")
    content = read_config(config)
    if not isinstance(content.get("mri"), dict) or "simulate" in content:
        raise InputError(f"{config} names no scans. For a simulated cohort, use its simulated/participants.tsv.")
    content["mri"]["registration"] = {}  # It may already name the template that is to be built.
    if "draw" not in content["mri"]:
        content["mri"]["methods"] = []  # Classes matter only where they decide who is drawn.
    inputs, folder = read_inputs(content, config.parent), Layout(results).scan_cache
    settings = inputs.settings.mri_section.preparation
    atlases = ScanCache(settings, folder).of_atlases().add_all(inputs.atlases, cores=cores)
    cache = ScanCache(settings, folder, atlases)
    entries = sorted(cache.add_all(inputs.sources, cores=cores), key=lambda entry: entry.digest)
    box = reduce(operator.or_, (cache.load(entry).region for entry in entries))
    mean = mean_image([cache.load(entry).image_on(box) for entry in entries[:MOST_AVERAGED]], load_engine("native"))
    Volume(mean.astype(np.float32), box.affine(settings.voxel_size)).save(out, is_mni=settings.uses_mni)
