"""The jobs that collect the folds into predictions, a summary, and the record of what was run."""

import platform
from dataclasses import astuple
from typing import Any

from brainkin.evaluation.summary import MethodSummary, summarise
from brainkin.files import read_record, write_json, write_tsv
from brainkin.papers.biomarkers.ranking import Ranking
from brainkin.paths import Layout
from brainkin.pipeline.keys import versions
from brainkin.results.measures import write_measures
from brainkin.results.predictions import write_predictions
from brainkin.results.stored import Stored
from brainkin.studies.study import outcome_of
from brainkin.studies.subsets import subset_name

FORMAT_VERSION = 1
RANKING_COLUMNS = ("size", "rank", "k", "val_p", "val_p_sd", "rank_published", "k_published", "training_accuracy")


def write_summary(stored: Stored, new: Layout) -> None:
    write_json(new.summary, {study: _study_summary(stored, study, new) for study in stored.plan.studies})
    header, rows = ["participant_id", "study", "reason"], map(astuple, stored.roster.excluded)
    write_tsv(new.excluded, header, rows, simulated=stored.plan.is_simulated)
    if stored.plan.settings.mri:
        write_measures(stored, new.measures)
    write_json(new.provenance, _provenance(stored))


def write_experiment(stored: Stored, new: Layout, study: str, method: str, subset: str) -> None:
    found, (predictions, summary) = stored.out_of_fold(study, method, subset), new.experiment(study, method, subset)
    write_predictions(
        predictions,
        {(method, subset_name(subset, stored.plan.studies[study].pools)): found},
        stored.plan.studies[study].positive,
    )
    write_json(summary, found.performance())


def write_subsets(stored: Stored, new: Layout) -> None:
    ranking = Ranking.load(stored.layout.ranking)
    how = "exhaustive" if ranking.exhaustive else "wrapper searches"
    rows = (["+".join(row.features), *(getattr(row, name) for name in RANKING_COLUMNS), how] for row in ranking.subsets)
    write_tsv(new.subsets, ["features", *RANKING_COLUMNS, "search"], rows, simulated=stored.plan.is_simulated)


def _study_summary(stored: Stored, name: str, new: Layout) -> dict[str, MethodSummary]:
    study = stored.plan.studies[name]
    found = {
        (method, subset_name(subset, study.pools)): stored.out_of_fold(name, method, subset)
        for method in study.methods
        for subset in study.subset_wildcards
    }
    write_predictions(new.predictions(name), found, study.positive)
    settings, design = stored.plan.settings, stored.design(name)
    nulls = {
        method: [score for path in stored.plan.null_files(name, method) for score in read_record(path, list[float])]
        for method in study.methods
    }
    outcomes = {method: outcome_of(study.method(method), settings, design, study.positive) for method in study.methods}
    return summarise(found, outcomes, nulls, study.baseline)


def _provenance(stored: Stored) -> dict[str, Any]:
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
