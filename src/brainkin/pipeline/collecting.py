"""Collect the folds into predictions, a summary, and the record of what was run."""

import platform
from collections.abc import Iterator
from dataclasses import astuple
from pathlib import Path
from typing import Any

import numpy as np

from brainkin.common.files import write_json, write_tsv
from brainkin.evaluation.out_of_fold import OutOfFold
from brainkin.mri.pairs.divergences import Divergences
from brainkin.outcomes.outcome import Outcome, Trials
from brainkin.pipeline.keys import versions
from brainkin.studies.stored import Stored
from brainkin.studies.study import subset_name

FORMAT_VERSION = 1


def write_summary(stored: Stored, summary: Path, predictions: list[Path]) -> None:
    """`predictions` go by study."""
    studies = zip(stored.plan.studies, predictions, strict=True)
    write_json(summary, {study: _study_summary(stored, study, path) for study, path in studies})


def write_excluded(stored: Stored, path: Path) -> None:
    header, rows = ["participant_id", "study", "reason"], map(astuple, stored.roster.excluded)
    write_tsv(path, header, rows, simulated=stored.plan.is_simulated)


def write_experiment(stored: Stored, study: str, method: str, subset: str, predictions: Path, summary: Path) -> None:
    found, record = stored.out_of_fold(study, method, subset), stored.plan.studies[study]
    _write_predictions(predictions, {(method, subset_name(subset, record.pools)): found}, record.outcome)
    write_json(summary, vars(record.outcome.performance(found)))


def _study_summary(stored: Stored, name: str, predictions: Path) -> dict[str, Any]:
    study = stored.plan.studies[name]
    found = {
        (method, subset_name(subset, study.pools)): stored.out_of_fold(name, method, subset)
        for method in study.methods
        for subset in study.subset_wildcards
    }
    _write_predictions(predictions, found, study.outcome)
    classifiers = {method: study.method(method).build(stored.plan.settings) for method in study.methods}
    nulls = {method: stored.null_scores(name, method) for method in study.methods}
    return study.outcome.summarise(Trials(found, classifiers, stored.design(name), nulls, study.baseline))


def _write_predictions(path: Path, by_method_and_subset: dict[tuple[str, str], OutOfFold], outcome: Outcome) -> None:
    design = next(iter(by_method_and_subset.values())).design
    ids, names, truths = design.ids.tolist(), design.class_names.tolist(), outcome.truths(design)

    def rows() -> Iterator[dict[str, Any]]:
        for (method, subset), found in by_method_and_subset.items():
            for fold in found.folds:
                place, votes = (
                    {"method": method, "subset": subset, "repeat": fold.repeat, "fold": fold.fold},
                    fold.votes,
                )
                for at, (row, values) in enumerate(zip(fold.rows, votes.values, strict=True)):
                    why, result = votes.explanation(at), outcome.result(values, names[votes.predicted[at]])
                    told = why.cells(ids, truths) | outcome.details(values, why, fold.extras)
                    yield {"participant_id": ids[row], **place, "true": truths[row], **result, **told}

    write_tsv(path, list(next(rows())), (list(row.values()) for row in rows()), simulated=bool(design.is_simulated))


def provenance(stored: Stored) -> dict[str, Any]:
    plan, hashes = stored.plan, dict(stored.roster.table_hashes)
    if plan.settings.mri:
        for scan in stored.scan_index.scans + stored.scan_index.atlases:
            hashes |= scan.hashes
    return {
        "format_version": FORMAT_VERSION,
        "simulated": plan.is_simulated,
        "notes": stored.roster.notes,
        "config": plan.settings,
        "versions": {"python": platform.python_version(), **versions()},
        "sha256": hashes,
    }


def write_measures(stored: Stored, path: Path) -> None:
    """One row for each scan, with its volumes, its quality and its held-out scores."""
    plan, scans = stored.plan, stored.scan_index.scans
    ids, study = np.array([scan.id for scan in scans]), plan.studies.get("mri")
    columns: dict[str, Any] = {"participant_id": ids}
    if study:
        design = stored.design("mri")
        columns |= {
            "class": study.outcome.truths(design),
            "age": design.age,
            "sex": design.sex,
            "site": design.site,
        }
    for at, name in enumerate(plan.settings.mri_section.scheme):
        columns[f"{name}_native_mm3"] = [scan.volumes[at] / scan.enlargement for scan in scans]
        columns[f"{name}_normalised_mm3"] = [scan.volumes[at] for scan in scans]
    columns["enlargement"] = [scan.enlargement for scan in scans]
    columns["longest_voxel_mm"] = [scan.source_spacing for scan in scans]
    columns["stripped_here"] = [int(scan.was_stripped) for scan in scans]
    columns["sides_mended"] = [int(scan.sides_mended) for scan in scans]
    if plan.maps_brains:
        columns["template_correlation"] = stored.measurements("maps").of(ids).fits
    if plan.registers_pairs:
        columns["registered_dice"] = Divergences.load(stored.files["divergences"]).of(ids).median_dice
    for method in study.methods if study else ():
        means = stored.out_of_fold("mri", method).mean_values.T
        columns |= {
            f"{method}_{name}": own for name, own in zip(plan.studies["mri"].outcome.columns([]), means, strict=True)
        }
    write_tsv(path, list(columns), zip(*columns.values(), strict=True), simulated=plan.is_simulated)
