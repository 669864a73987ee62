"""Append one person to the training rows, and classify them. Nobody else in the batch plays a part."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from scipy.spatial import cKDTree

from brainkin.biomarkers.panel import Panel
from brainkin.errors import InputError
from brainkin.evaluation.design import Design, positions
from brainkin.files import write_tsv
from brainkin.learning.scaling import median_imputer, z_scores
from brainkin.mri.divergences import Divergences
from brainkin.prediction.newcomers import Newcomers, read_newcomers
from brainkin.prediction.scans import Measured, measure_scans, with_one_more
from brainkin.progress import log
from brainkin.similarity.kernels import symmetrised
from brainkin.study.classifiers import Measurements, make_classifier, usable_rows
from brainkin.study.experiments import training_of
from brainkin.study.model import Model
from brainkin.subsets import ALL

# Far means further from the nearest training person than this many times what 95% of them are from theirs.
FAR = 1.5


def predict(model_folder: Path, table: Path, out: Path) -> None:
    if out.exists() and not out.read_bytes().startswith(b"participant_id\tstudy\tpredicted\t"):
        raise InputError(f"{out} exists, and is not a table of predictions. Choose another --out.")
    model = Model.load(model_folder)
    newcomers = read_newcomers(model, table)
    scans = measure_scans(model, newcomers.sources) if newcomers.sources else {}
    rows = sorted(row for study in model.studies for row in _predictions(model, study, newcomers, scans))
    design = model.design(next(iter(model.studies)))
    header = ["participant_id", "study", "predicted", *(f"share_{name}" for name in design.class_names), "neighbours"]
    write_tsv(
        out,
        [*header, "far_from_everyone", "cross_validated_balanced_accuracy"],
        rows,
        simulated=bool(design.is_simulated),
    )
    for study in sorted({row[1] for row in rows}):
        figures = model.studies[study]["cross_validated"]
        score, n = 100 * figures["balanced_accuracy"], figures["n"]
        log.info(
            "%s: in cross-validation of %d people, this procedure had a balanced accuracy of %.1f%%.", study, n, score
        )
    log.info("Wrote %s. For research, not diagnosis.", out)


def _predictions(model: Model, study: str, newcomers: Newcomers, scans: dict[str, Measured]) -> Iterator[list[Any]]:
    design, saved = model.design(study), model.studies[study]
    uses_scan, uses_panel = study != "biomarkers", study != "mri"
    divergences = model.divergences.of(design.ids) if uses_scan else None
    panel = model.panel.of(design.ids) if uses_panel else None
    for name in newcomers.cohort.ids.tolist():
        if (uses_scan and name not in scans) or (uses_panel and name not in newcomers.biomarkers):
            continue
        data = Measurements(
            divergences and with_one_more(divergences, positions(design.ids, model.divergences.subjects), scans[name]),
            panel and _with_row(panel, newcomers.biomarkers[name]),
        )
        classifier = make_classifier(model.settings, data, study, saved["method"], ALL)
        train, new = usable_rows(classifier, np.arange(len(design.ids))), np.array([len(design.ids)])
        if not len(usable_rows(classifier, new)):
            raise InputError(f"{name} lacks a biomarker, and the model's method, {saved['method']}, needs them all.")
        prediction = classifier.predict(saved["choice"], train, training_of(design, train), new)
        is_far = (data.divergences and _scan_is_far(data.divergences, design)) or (
            data.panel and _row_is_far(data.panel, design)
        )
        if is_far:
            log.warning("Note: %s is far from everyone in the %s study. Check their data and its units.", name, study)
        neighbours, accuracy = (
            ";".join(design.ids[train[prediction.neighbours[0]]]),
            saved["cross_validated"]["balanced_accuracy"],
        )
        yield [
            name,
            study,
            design.class_names[prediction.classes[0]],
            *prediction.shares[0],
            neighbours,
            "yes" if is_far else "no",
            accuracy,
        ]


def _with_row(panel: Panel, row: np.ndarray) -> Panel:
    return replace(panel, features=replace(panel.features, values=np.vstack([panel.features.values, row])))


def _scan_is_far(divergences: Divergences, design: Design) -> bool:
    distances = sum(symmetrised(values)[:, :-1] / (values[:-1, :-1].mean() or 1) for values in divergences.values)
    nearest = np.where(np.append(design.people, -1)[:, None] == design.people, np.inf, distances).min(axis=1)
    return bool(nearest[-1] > FAR * np.quantile(nearest[:-1], 0.95))


def _row_is_far(panel: Panel, design: Design) -> bool:
    values = median_imputer(panel.features.values[:-1])(panel.features.values)
    z = z_scores(values[:-1])(values)
    # One row a person, since another visit of the same person would be nearest.
    people = z[np.unique(design.people, return_index=True)[1]]
    usual = np.quantile(cKDTree(people).query(people[:: 1 + len(people) // 500], 2)[0][:, 1], 0.95)
    return bool(np.linalg.norm(z[:-1] - z[-1], axis=1).min() > FAR * usual)
