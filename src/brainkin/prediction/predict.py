"""Append one person to the training rows, and classify them. Nobody else in the batch plays a part."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from brainkin.errors import InputError
from brainkin.evaluation.design import Design, positions
from brainkin.files import write_tsv
from brainkin.prediction.newcomers import Newcomers, read_newcomers
from brainkin.prediction.scans import NewScan, measure_scans
from brainkin.prediction.strangeness import is_far
from brainkin.progress import log
from brainkin.study.experiments import training_of
from brainkin.study.methods import Measurements, make_classifier
from brainkin.study.model import Model
from brainkin.subsets import ALL

FIRST_COLUMNS = ("participant_id", "study", "predicted")
LAST_COLUMNS = ("neighbours", "far_from_everyone", "cross_validated_balanced_accuracy")


def predict(model_folder: Path, table: Path, out: Path, cores: int = 1) -> None:
    if out.exists() and not out.read_bytes().startswith("\t".join(FIRST_COLUMNS).encode()):
        raise InputError(f"{out} exists, and is not a table of predictions. Choose another --out.")
    model = Model.load(model_folder)
    newcomers = read_newcomers(model, table)
    scans = measure_scans(model, newcomers.sources, cores) if newcomers.sources else {}
    rows = []
    for study, fitted in model.studies.items():
        design, figures = model.design(study), fitted["cross_validated"]
        appended = _each_appended(model, study, design, newcomers, scans)
        if found := [_classified(model, study, design, name, data) for name, data in appended]:
            message = "%s: in cross-validation of %d people, this procedure had a balanced accuracy of %.1f%%."
            log.info(message, study, figures["n"], 100 * figures["balanced_accuracy"])
        rows += found
    header = [*FIRST_COLUMNS, *(f"share_{name}" for name in design.class_names), *LAST_COLUMNS]
    write_tsv(out, header, sorted(rows), simulated=bool(design.is_simulated))
    log.info("Wrote %s. For research, not diagnosis.", out)


def _each_appended(
    model: Model, study: str, design: Design, newcomers: Newcomers, scans: dict[str, NewScan]
) -> Iterator[tuple[str, Measurements]]:
    """For each newcomer who has what the study needs, the training measurements with theirs as the last row."""
    uses_scan, uses_panel = study != "biomarkers", study != "mri"
    names = [
        name
        for name in newcomers.cohort.ids.tolist()
        if (name in scans or not uses_scan) and (name in newcomers.biomarkers or not uses_panel)
    ]
    if names and uses_scan:
        known, rows = model.divergences.of(design.ids), positions(design.ids, model.divergences.subjects)
    for name in names:
        divergences = scans[name].appended_to(known, rows) if uses_scan else None
        panel = model.panel.of(design.ids).with_row(newcomers.biomarkers[name]) if uses_panel else None
        yield name, Measurements(divergences, panel)


def _classified(model: Model, study: str, design: Design, name: str, data: Measurements) -> list[Any]:
    fitted = model.studies[study]
    classifier = make_classifier(model.settings, data, study, fitted["method"], ALL)
    train, new = classifier.usable(np.arange(len(design.ids))), classifier.usable(np.array([len(design.ids)]))
    if not len(new):
        raise InputError(f"{name} lacks a biomarker, and the model's method, {fitted['method']}, needs them all.")
    prediction = classifier.predict(fitted["choice"], train, training_of(design, train), new)
    if far := is_far(data, design):
        log.warning("Note: %s is far from everyone in the %s study. Check their data and its units.", name, study)
    return [
        name,
        study,
        design.class_names[prediction.classes[0]],
        *prediction.shares[0],
        ";".join(design.ids[train[prediction.neighbours[0]]]),
        "yes" if far else "no",
        fitted["cross_validated"]["balanced_accuracy"],
    ]
