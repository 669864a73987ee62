"""The jobs that simulate scans, prepare them, collect them again, and measure them."""

import shutil
from collections.abc import Callable
from pathlib import Path

from brainkin.config.settings import Confirmed
from brainkin.errors import Problems
from brainkin.features.feature_set import PerScanFeatures
from brainkin.features.registry import feature_sets
from brainkin.files import read_record, write_json, write_text
from brainkin.mri.preparation import agreement
from brainkin.mri.preparation.cache import ScanCache
from brainkin.mri.preparation.checking import Pictures
from brainkin.mri.preparation.records import CachedScan, ScanIndex
from brainkin.paths import SCANS, SIMULATION, Layout
from brainkin.results.plan import Plan, ScanList
from brainkin.results.publishing import publishing
from brainkin.results.stored import Stored
from brainkin.schemes import SCHEMES
from brainkin.tables.cells import identity


def simulate(stored: Stored, batch: int) -> None:
    from brainkin.simulate.cohort import write_batch  # Loads SciPy's optimisers, which the other jobs do without.

    plan, settings, marker = stored.plan, stored.plan.settings, stored.layout.simulated_batch(batch)
    assert settings.simulate
    with publishing(plan.layout, SIMULATION, marker) as new:
        write_batch(
            settings.simulate,
            settings.mri_section.scheme or SCHEMES["freesurfer"],
            settings.seed,
            new.simulated,
            batch,
            plan.scan_batches,
        )
    write_text(marker, "")


def prepare_atlases(stored: Stored, batch: int) -> None:
    layout, settings = stored.layout, stored.plan.settings.mri_section.preparation
    sources = read_record(layout.scan_list, ScanList).atlases[batch]
    write_json(layout.atlas_batch(batch), ScanCache(settings, layout.scan_cache).of_atlases().add_all(sources))


def prepare(stored: Stored, batch: int) -> None:
    """A faulty scan fails the batch, but only once the others are in the cache."""
    plan, out = stored.plan, stored.layout.prepared_batch(batch)
    cache, problems, sources = _cache(plan), Problems(), read_record(plan.layout.scan_list, ScanList).scans[batch]
    with publishing(plan.layout, SCANS, out) as new:
        scans = cache.add_all(sources, problems, pictures=_pictures(plan, new))
        for scan in scans if cache.settings.segment else []:
            new.made_labels(scan.id).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(cache.made_labels(scan.file), new.made_labels(scan.id))
    problems.raise_any()
    write_json(out, scans)


def collect_scans(stored: Stored) -> None:
    """Join the batches, and check the scans against each other."""
    plan = stored.plan
    mri, cache, problems = plan.settings.mri_section, _cache(plan), Problems()
    scans = sorted(_joined(plan.layout.prepared_batch, plan.scan_batches), key=lambda scan: identity(scan.id))
    with publishing(plan.layout, SCANS) as new:
        # Simulated people may be varied copies of one real person.
        confirmed = Confirmed(different_people="all") if plan.settings.simulate else plan.settings.confirmed
        problems.add(
            *agreement.cohort_problems(agreement.sketches_of(scans, cache), mri, confirmed, _pictures(plan, new))
        )
    problems.raise_any()
    write_json(plan.layout.prepared_scans, ScanIndex(scans, cache.atlases))


def measure(stored: Stored, name: str) -> None:
    feature_set = feature_sets()[name]
    assert isinstance(feature_set, PerScanFeatures)
    found = feature_set.measure(stored.prepared_scans, feature_set.options(stored.plan.settings))
    found.save(stored.layout.measurements(name))


def _pictures(plan: Plan, new: Layout) -> Pictures:
    return Pictures(plan.settings.mri_section.scheme, new.refused, plan.layout.refused.absolute())


def _cache(plan: Plan) -> ScanCache:
    atlases = _joined(plan.layout.atlas_batch, plan.atlas_batches)
    return ScanCache(plan.settings.mri_section.preparation, plan.layout.scan_cache, atlases, plan.maps_brains)


def _joined(batch_file: Callable[[int], Path], count: int) -> list[CachedScan]:
    return [scan for batch in range(count) for scan in read_record(batch_file(batch), list[CachedScan])]
