"""Collect the folds into predictions, a summary, and the record of what was run."""

import platform
from dataclasses import astuple
from pathlib import Path
from typing import Any

from brainkin.evaluation.summary import MethodSummary, summarise
from brainkin.files import write_json, write_tsv
from brainkin.pipeline.keys import versions
from brainkin.results.predictions import write_predictions
from brainkin.results.stored import Stored
from brainkin.studies.study import outcome_of
from brainkin.studies.subsets import subset_name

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
    write_predictions(predictions, {(method, subset_name(subset, record.pools)): found}, record.positive)
    write_json(summary, found.performance())


def _study_summary(stored: Stored, name: str, predictions: Path) -> dict[str, MethodSummary]:
    study = stored.plan.studies[name]
    found = {
        (method, subset_name(subset, study.pools)): stored.out_of_fold(name, method, subset)
        for method in study.methods
        for subset in study.subset_wildcards
    }
    write_predictions(predictions, found, study.positive)
    settings, design = stored.plan.settings, stored.design(name)
    nulls = {method: stored.null_scores(name, method) for method in study.methods}
    outcomes = {method: outcome_of(study.method(method), settings, design, study.positive) for method in study.methods}
    return summarise(found, outcomes, nulls, study.baseline)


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
