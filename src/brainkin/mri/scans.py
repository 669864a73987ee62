"""Prepare a study's scans, in batches, into a cache that is keyed by content."""

import math
from dataclasses import asdict
from pathlib import Path
from typing import Any

from brainkin.errors import Problems
from brainkin.files import DAMAGED, digest, file_digest
from brainkin.imaging import preparation
from brainkin.imaging.preparation import Recipe
from brainkin.imaging.prepared import FORMAT_VERSION, PreparedScan
from brainkin.mri.sources import Source
from brainkin.progress import Progress
from brainkin.settings import Mri



def recipe_of(mri: Mri) -> Recipe:
    return Recipe(mri.scheme, mri.align, mri.voxel_size, mri.margin)


def inspect_sources(sources: list[Source], mri: Mri, problems: Problems) -> None:
    """Read every scan and run the checks that need no alignment."""
    progress = Progress("Scans checked", len(sources))
    for done, source in enumerate(sources, start=1):
        with problems.collected(source.id):
            preparation.read_checked(source.t1w, source.labels, recipe_of(mri))
        progress.update(done)


def prepare_sources(sources: list[Source], recipe: Recipe, cache: Path) -> list[dict[str, Any]]:
    """One entry per scan. A fault is recorded and not raised, so that all batches' faults are listed together."""
    entries = []
    progress = Progress("Scans prepared in this batch", len(sources))
    for done, source in enumerate(sources, start=1):
        problems, entry = Problems(), {}
        with problems.collected(source.id):
            entry = prepare_source(source, recipe, cache)
        entries.append({"id": source.id, "problems": problems.found, **entry})
        progress.update(done)
    return entries


def prepare_source(source: Source, recipe: Recipe, cache: Path) -> dict[str, Any]:
    hashes = {str(path): file_digest(path) for path in source.files if path.is_file()}
    path = cache / f"{digest(FORMAT_VERSION, preparation.VERSION, asdict(recipe), list(hashes.values()))}.npz"
    try:
        scan = PreparedScan.load(path)
    except DAMAGED:
        scan = preparation.prepare(*preparation.read_checked(source.t1w, source.labels, recipe), recipe)
        scan.save(path)
    return {
        "file": path.name,
        "digest": scan.digest,
        "inputs": hashes,
        "volumes": scan.volumes,
        "centre": scan.centre,
        "region_voxels": math.prod(scan.region.shape),
    }
