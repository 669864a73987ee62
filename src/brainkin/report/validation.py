"""The results folder and the report of a model on another cohort."""

import uuid
from dataclasses import astuple
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from brainkin import __version__
from brainkin.errors import InputError
from brainkin.evaluation.out_of_fold import OutOfFold, Performance
from brainkin.evaluation.uncertainty import Intervals
from brainkin.features.measurements import Panel
from brainkin.files import write_json, write_tsv
from brainkin.model.predictions import as_table
from brainkin.model.validation import Validation
from brainkin.paths import RESULTS, Layout
from brainkin.report import cohort_shift, exhibit, methods_text
from brainkin.report.catalogue import EVIDENCE, those_for
from brainkin.report.evidence import Evidence
from brainkin.report.evidence_tables import clinical_cells
from brainkin.report.exhibit import ANSWER
from brainkin.report.page import ReportFiles, StudyPart, first_lines, write_pages
from brainkin.report.person_list import person_list
from brainkin.report.saving import write_figure
from brainkin.report.sheets import Sheet, number, percent
from brainkin.results import claiming
from brainkin.results.manifest import Manifest
from brainkin.results.publishing import publishing
from brainkin.wording import listed, said


class Validated(Evidence):
    def __init__(self, validation: Validation, name: str) -> None:
        self.validation, self.own = validation, validation.studies[name]
        self.study, self.settings, self.design = self.own.study, validation.settings, self.own.found.design
        self.summary, self.excluded = self.own.summary, [row for row in validation.excluded if row.study == name]
        self.training = validation.model.design(name)

    def out_of_fold(self, method: str) -> OutOfFold:
        return self.own.found

    @cached_property
    def panels(self) -> list[Panel]:
        return [self.validation.people.panels[name].of(self.design.ids) for name in self._tabled]

    @cached_property
    def training_panels(self) -> list[Panel]:
        return [self.validation.model.panels[name].of(self.training.ids) for name in self._tabled]

    @property
    def _tabled(self) -> list[str]:
        return [
            name for name in ("covariates", "biomarkers") if name in self.validation.model.needs_of(self.study.name)
        ]


def check_folder(out: Path) -> None:
    layout = Layout(out)
    if layout.plan.exists() or layout.model.description.exists() or (out / "model.json").exists():
        raise InputError(
            f"{out} holds a study or its model, which a validation would replace. Give --out a new folder."
        )


def write_validation(validation: Validation, out: Path) -> list[str]:
    """Returns the first lines. Like a study, it replaces only what it made itself."""
    check_folder(out)
    layout, studies = (
        Layout(out, {RESULTS: uuid.uuid4().hex[:16]}),
        [Validated(validation, name) for name in validation.studies],
    )
    with claiming.lock(layout):
        claiming.claim(Manifest.read(layout))
        with publishing(layout) as staged:
            new = Layout(staged(out))
            write_json(new.summary, {found.study.name: found.summary for found in studies})
            _write_predictions(validation, new.root / "predictions.tsv")
            write_tsv(
                new.excluded,
                ["participant_id", "study", "reason"],
                map(astuple, validation.excluded),
                simulated=validation.is_simulated,
            )
            parts = [_part(found, new) for found in studies]
            files = {own.name: own.files(new) for part in parts for own in part.exhibits}
            write_pages(parts, ReportFiles(new.report, new.shareable_report, files), validation.people.cohort.notes, {})
    return first_lines(list(studies))


def _write_predictions(validation: Validation, path: Path) -> None:
    (header, rows), cohort = as_table(validation.rows, validation.model), validation.people.cohort
    true = dict(zip(cohort.ids.tolist(), np.array(cohort.class_names)[cohort.classes].tolist(), strict=True))
    rows = [[*row[:2], true[row[0]], *row[2:]] for row in rows]
    write_tsv(path, [*header[:2], "true", *header[2:]], rows, simulated=validation.is_simulated)


def _part(found: Validated, new: Layout) -> StudyPart:
    exhibits = those_for(found.study, [beside_cross_validation, *EVIDENCE, cohort_shift.shift, cohort_shift.cohorts])
    for own in exhibits:
        if not own.is_table:
            write_figure(own, found, own.files(new))
    model = found.validation.model
    methods = said(
        methods_text.selection(found),
        f"The model “{found.title(found.lead)}” was trained on {model.studies[found.study.name].cross_validated.n:,} "
        f"people with brainkin {model.description.brainkin}. It was applied unchanged to each person alone.",
        found.settings.confirmed.different_people == "all"
        and "The people were declared to differ from the training people, so no likeness between them was looked for.",
        found.operating_point and f"The threshold was the model's own, {found.operating_point.threshold:.3f}.",
        "The 95% intervals are Wilson's, on an effective number of people that allows for visits.",
        f"The validation used brainkin {__version__}.",
    )
    return StudyPart(
        found, exhibits, person_list(found, found.training), methods, cautions=cohort_shift.cautions(found)
    )


@exhibit.table(
    "Beside cross-validation",
    lambda found: said(
        "Each figure in this cohort, and as the model's own study estimated it, with 95% intervals. The sensitivity "
        "and specificity of a class are those of the likeliest class. Predictive values move with the prevalence.",
        found.operating_point and "In cross-validation, each fold set the threshold again.",
        (absent := [name for name in found.class_names if name not in found.class_sizes])
        and f"This cohort has no {listed(absent, 'or')}, so only what rests on its own classes is compared.",
    ),
    part=ANSWER,
)
def beside_cross_validation(found: Validated) -> Sheet:
    own, fitted = found.summary[found.lead], found.validation.model.studies[found.study.name]
    here = _cells(own, own.conditional_intervals) | clinical_cells(own.clinical)
    there = _cells(fitted.cross_validated, fitted.intervals) | clinical_cells(fitted.clinical)
    if len(found.class_sizes) < len(found.class_names):
        there = {name: cell for name, cell in there.items() if name.startswith("Sensitivity for")}
        rates = [fitted.cross_validated.sensitivity[name] for name in found.class_sizes]
        there["Balanced accuracy, %"] = percent(float(np.mean(rates)))
    return Sheet(
        ["Figure", "This cohort", "Cross-validation"],
        [[name, cell, there.get(name, "")] for name, cell in here.items()],
    )


def _cells(figures: Performance, ends: Intervals | None) -> dict[str, Any]:
    """A model from before 0.4.0 holds no intervals."""
    cells = {
        "People": figures.n,
        "Balanced accuracy, %": percent(figures.balanced_accuracy, ends.balanced_accuracy if ends else None),
        "AUC": number(figures.auc, 2, ends.auc if ends else None),
    }
    for rate in ("sensitivity", "specificity"):
        for name, value in getattr(figures, rate).items():
            cells[f"{rate.capitalize()} for {name}, %"] = percent(value, getattr(ends, rate)[name] if ends else None)
    return cells
