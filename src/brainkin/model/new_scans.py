"""Prepare new scans beside a model's own."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from brainkin.common.parallel import each
from brainkin.common.paths import ModelLayout
from brainkin.config.settings import Preparation
from brainkin.errors import InputError
from brainkin.features.feature_set import NewScans
from brainkin.model.seen import MEANINGLESS, UNLESS_DIFFERENT
from brainkin.model.stored import Model
from brainkin.mri import costs
from brainkin.mri.costs import ScanSize
from brainkin.mri.images.prepared import PreparedScan
from brainkin.mri.preparation import agreement
from brainkin.mri.preparation.cache import PreparedScans, ScanCache
from brainkin.mri.preparation.checking import CONFIRMING
from brainkin.mri.preparation.records import CachedScan
from brainkin.mri.sources import Source

SECONDS_WORTH_A_PROCESS = 3


@contextmanager
def prepared_beside(
    model: Model, sources: list[Source], settings: Preparation, cores: int, *, are_different: bool
) -> Iterator[tuple[NewScans, dict[str, str]]]:
    """The model's folder is only read: its files are linked into a temporary one, where the new scans join them.

    Yields the sound scans, and each refused one's cause by its id.
    """
    index = model.scan_index()
    # Each is first read without the cache, which would mend a damaged one from files that the model names.
    for atlas in index.atlases:
        PreparedScan.load(model.files.scans / atlas.file)
    known = [
        agreement.sketch_of(scan, PreparedScan.load(model.files.scans / scan.file), settings) for scan in index.scans
    ]
    with tempfile.TemporaryDirectory(prefix="brainkin-predict-") as scratch:
        copy = ModelLayout(Path(scratch))
        for own, linked in ((model.files.scans, copy.scans), (model.files.fields, copy.fields)):
            linked.mkdir()
            for path in own.glob("*.npz"):
                (linked / path.name).symlink_to(path)
        cache = ScanCache(settings, copy.scans, index.atlases, keeps_brains="maps" in model.needs)
        scans, refused = _sound(sources, known, cache, cores, are_different)
        yield NewScans(PreparedScans(cache, scans), index.scans, model.files, copy, cores), refused


def _sound(
    sources: list[Source], old: list[agreement.Sketch], cache: ScanCache, cores: int, are_different: bool
) -> tuple[list[CachedScan], dict[str, str]]:
    def attempt(source: Source) -> CachedScan | str:
        try:
            return cache.add(source)
        except InputError as error:
            return " ".join(problem.partition(CONFIRMING)[0].strip() for problem in error.problems)

    seconds = costs.preparation_seconds(cache.settings, ScanSize.of_whole_brains(cache.settings), len(sources))
    attempts = each("Scans prepared", attempt, sources, min(cores, int(seconds / SECONDS_WORTH_A_PROCESS)))
    refused = {source.id: found for source, found in zip(sources, attempts, strict=True) if isinstance(found, str)}
    scans = [found for found in attempts if isinstance(found, CachedScan)]
    new = agreement.sketches_of(scans, cache)
    seen = [
        f"{pair.second.id}: this scan was seen in training, as {pair.first.id}, {MEANINGLESS}."
        if pair.is_copy
        else f"{pair.second.id}: this head was seen in training, as {pair.first.id}, {MEANINGLESS}. {UNLESS_DIFFERENT}"
        for pair in agreement.same_heads(old + new, np.repeat([0, 1], [len(old), len(new)]))
        if pair.is_copy or not are_different
    ]
    if seen:
        raise InputError(*seen)
    refused |= {
        source.id: cause.partition(CONFIRMING)[0].strip()
        for source, cause in agreement.misfits(new, old, cache.settings)
    }
    return [scan for scan in scans if scan.id not in refused], refused
