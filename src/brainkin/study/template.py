"""Build a study's own template."""

import operator
from functools import reduce
from pathlib import Path

from brainkin.config import read_config
from brainkin.errors import InputError
from brainkin.imaging.prepared import PreparedScan
from brainkin.layout import Layout
from brainkin.mri.scans import Preparer, atlas_settings
from brainkin.mri.template_route import build_template
from brainkin.registration.engines import load_engine
from brainkin.study.inputs import read_inputs

MOST_AVERAGED = 60


def write_template(config: Path, out: Path, results: Path) -> None:
    """Prepared scans are kept in `results`, where the study then finds them."""
    if not out.name.endswith((".nii", ".nii.gz")) or out.exists():
        raise InputError(f"{out} must be a new file, ending in .nii.gz.")
    content = read_config(config)
    if not isinstance(content.get("mri"), dict) or "simulate" in content:
        raise InputError(f"{config} names no scans. For a simulated cohort, use its simulated/participants.tsv.")
    # The config may already name the template. Classes matter only where they decide who is drawn.
    content["mri"] |= {"registration": {}} if "draw" in content["mri"] else {"registration": {}, "methods": []}
    inputs, cache = read_inputs(content, config.parent), Layout(results).scan_cache
    assert inputs.settings.mri
    atlases = Preparer(atlas_settings(inputs.settings.mri), cache).sound_entries(inputs.atlases)
    entries = Preparer(inputs.settings.mri, cache, atlases).sound_entries(inputs.sources)
    files = [cache / entry["file"] for entry in sorted(entries, key=lambda entry: entry["digest"])]
    box = reduce(operator.or_, (PreparedScan.load(path).region for path in files))
    build_template([PreparedScan.load(path) for path in files[:MOST_AVERAGED]], box, load_engine("native")).save(out)
