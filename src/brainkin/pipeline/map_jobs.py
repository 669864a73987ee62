"""The jobs that register each whole brain to the template, and compare the classes there."""

from pathlib import Path

from brainkin.evaluation.group_maps import GroupMaps, compare_classes
from brainkin.features import maps
from brainkin.features.measurements import BrainMaps
from brainkin.files import read_arrays, write_arrays, write_text
from brainkin.mri.maps.export import template_image
from brainkin.mri.maps.mapping import MapStore, space_of
from brainkin.mri.maps.space import Space
from brainkin.paths import Layout
from brainkin.progress import tracked
from brainkin.results.stored import Stored


def make_template(stored: Stored) -> None:
    write_arrays(stored.layout.map_space, True, **space_of(stored.prepared_scans).arrays)


def map_brains(stored: Stored, batch: int) -> None:
    store = MapStore(_store_root(stored), _space(stored), stored.prepared_scans.cache)
    scans = stored.prepared_scans.scans[batch :: stored.plan.scan_batches]
    for scan in tracked("Brains mapped", scans, len(scans)):
        store.maps_of(scan)
    write_text(stored.layout.brains_batch(batch), "")


def gather_maps(stored: Stored) -> None:
    maps.gather(stored.prepared_scans, _space(stored), _store_root(stored)).save(stored.layout.measurements("maps"))


def compare_groups(stored: Stored) -> None:
    design = stored.design("mri")
    found = BrainMaps.load(stored.layout.measurements("maps")).of(design.ids)
    covariates = stored.baseline_panel("mri") if stored.plan.studies["mri"].is_adjusted else None
    compare_classes(found, design, stored.plan.settings.seed, covariates).save(stored.layout.group_maps)


def write_group_maps(stored: Stored, new: Layout) -> None:
    found, is_mni = GroupMaps.load(stored.layout.group_maps), stored.plan.settings.mri_section.uses_mni
    template_image(_space(stored)).save(new.maps_template, is_mni=is_mni)
    for which, path in stored.plan.group_map_files(new).items():
        found.of_kind(*which).save(path, is_mni=is_mni)


def _space(stored: Stored) -> Space:
    return Space.of_arrays(read_arrays(stored.layout.map_space))


def _store_root(stored: Stored) -> Path:
    return maps.FEATURE_SET.options(stored.plan.settings) or stored.layout.map_store
