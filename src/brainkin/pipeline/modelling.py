"""Save each study's headline method, selected and tuned on all of its people."""

import shutil
from dataclasses import replace

import numpy as np

from brainkin import __version__
from brainkin.common.files import write_json
from brainkin.common.paths import ModelLayout
from brainkin.features.registry import scan_features
from brainkin.model.stored import FORMAT_VERSION, Description, scan_algorithms
from brainkin.mri.preparation.records import ScanIndex
from brainkin.outcomes.outcome import FittedStudy
from brainkin.studies.stored import Stored


def save_model(stored: Stored, files: ModelLayout) -> None:
    plan, needs = stored.plan, stored.plan.model_feature_sets
    designs = {name: stored.design(name) for name in plan.studies}
    for name, design in designs.items():
        design.save(files.design(name))
    for feature_set in needs:
        used = [designs[name].ids for name in plan.studies if feature_set in plan.model_needs(name)]
        values = stored.measurements(feature_set)
        values.of(values.ids[np.isin(values.ids, np.concatenate(used))]).save(files.measurements(feature_set))
    if algorithms := scan_algorithms(plan.settings, needs):
        _copy_scans(stored, needs, files)
    studies = {name: _fitted(stored, name) for name in plan.studies}
    id_column = next(iter(plan.studies.values())).role_columns.get("id")
    write_json(
        files.description,
        Description(FORMAT_VERSION, __version__, plan.settings, studies, algorithms, stored.roster.aliases, id_column),
    )


def _fitted(stored: Stored, name: str) -> FittedStudy:
    study = stored.plan.studies[name]
    common = FittedStudy(
        outcome=study.outcome,
        method=study.lead.name,
        choice=stored.final_choice(name),
        cross_validated=None,
        people=stored.roster.people[name],
        person_column=study.role_columns.get("person"),
    )
    found = stored.out_of_fold(name, common.method).inductive()
    return study.outcome.fitted(common, found, stored.summary(name)[common.method])


def _copy_scans(stored: Stored, needs: list[str], files: ModelLayout) -> None:
    from brainkin.mri.preparation.cache import record_of  # A study of tables does without the image libraries.

    prepared = stored.prepared_scans
    cache, atlases = prepared.cache, prepared.cache.atlases
    files.scans.mkdir()
    if stored.plan.settings.mri_section.for_model(needs).scheme:
        scans = prepared.scans
        for scan in scans + atlases:
            cache.load(scan)  # Mends it, if it was damaged.
            shutil.copy(cache.folder / scan.file, files.scans)
    else:  # They serve only to recognise a head, and a scan that does not fit.
        scans, atlases = [], []
        for scan in prepared.scans:
            brain = replace(cache.load_brain(scan), source_spacing=scan.source_spacing)
            scans.append(record_of(brain, scan.source, scan.file, scan.hashes))
            brain.cut_to_region().save(files.scans / scan.file)
    write_json(files.scan_index, ScanIndex(scans, atlases))
    for name, feature_set in scan_features().items():
        if name in needs:
            feature_set.add_to_model(prepared, feature_set.options(stored.plan.settings), stored.plan.layout, files)
