"""Collect the folds into predictions, a summary, and the record of what was run."""

import platform
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path
from typing import Any

from brainkin.evaluation import uncertainty
from brainkin.evaluation.design import Design
from brainkin.evaluation.outcomes import Outcome
from brainkin.files import file_digest, read_json, write_json, write_tsv
from brainkin.inputs.checked import Inputs
from brainkin.layout import Layout, unslug
from brainkin.study.planning import null_files
from brainkin.subsets import ALL

FORMAT_VERSION = 1
PACKAGES = (
    "brainkin",
    "snakemake",
    "antspyx",
    "nibabel",
    "numpy",
    "scipy",
    "numba",
    "scikit-learn",
    "imbalanced-learn",
)

Outcomes = dict[tuple[str, str], Outcome]  # by method and subset


def load_outcomes(layout: Layout, study: str, wanted: list[tuple[str, str]]) -> Outcomes:
    design = Design.load(layout.design(study))
    return {
        key: Outcome(design, [read_json(layout.fold(study, *key, *fold)) for fold in design.all_folds()])
        for key in wanted
    }


def write_predictions(path: Path, outcomes: Outcomes) -> None:
    design = next(iter(outcomes.values())).design
    ids, names = design.ids.tolist(), design.class_names.tolist()

    def rows() -> Iterator[list[Any]]:
        for (method, subset), outcome in outcomes.items():
            for fold in outcome.folds:
                place = [method, unslug(subset), fold["repeat"], fold["fold"]]
                columns = (fold[key] for key in ("rows", "predicted", "shares", "neighbours"))
                for row, predicted, shares, neighbours in zip(*columns, strict=True):
                    nearest = ";".join(ids[neighbour] for neighbour in neighbours)
                    yield [ids[row], *place, names[design.classes[row]], names[predicted], *shares, nearest]

    header = ["participant_id", "method", "subset", "repeat", "fold", "true", "predicted"]
    write_tsv(
        path, [*header, *(f"share_{name}" for name in names), "neighbours"], rows(), simulated=bool(design.is_simulated)
    )


def write_results(inputs: Inputs) -> None:
    layout, summary = inputs.layout, {}
    for study in inputs.methods:
        outcomes = load_outcomes(layout, study, inputs.experiments(study))
        write_predictions(layout.predictions(study), outcomes)
        summary[study] = _study_summary(inputs, study, outcomes)
    write_json(layout.summary, summary)
    write_tsv(layout.excluded, ["participant_id", "study", "reason"], inputs.excluded, simulated=inputs.is_simulated)
    write_json(layout.provenance, _provenance(inputs))


def _study_summary(inputs: Inputs, study: str, outcomes: Outcomes) -> dict[str, Any]:
    summary: dict[str, Any] = {}
    for (method, subset), outcome in outcomes.items():
        rivals = {other: rival for (other, same), rival in outcomes.items() if same == subset and other != method}
        figures: dict[str, Any] = outcome.figures() | {
            "conditional_intervals": uncertainty.intervals(outcome),
            "differences": {other: uncertainty.paired_difference(outcome, rival) for other, rival in rivals.items()},
        }
        if subset != ALL:
            summary[method]["subsets"][unslug(subset)] = figures
            continue
        summary[method] = figures | {"subsets": {}}
        if null := [score for path in null_files(inputs, study, method) for score in read_json(path)]:
            summary[method] |= {"p_value": uncertainty.p_value(figures["balanced_accuracy"], null), "null_scores": null}
        if method == inputs.methods[study][0]:
            summary[method]["inductive"] = outcome.inductive().figures()
    return summary


def _provenance(inputs: Inputs) -> dict[str, Any]:
    settings = inputs.settings
    hashes = {str(path): file_digest(path) for path in settings.tables}
    if settings.mri:
        for entry in read_json(inputs.layout.prepared_scans)["entries"]:
            hashes |= entry["hashes"]
    return {
        "format_version": FORMAT_VERSION,
        "simulated": inputs.is_simulated,
        "notes": inputs.notes,
        "config": settings.model_dump(mode="json"),
        "versions": {"python": platform.python_version(), **{name: version(name) for name in PACKAGES}},
        "sha256": hashes,
    }
