"""The results folder and the report of a model on another cohort."""

import uuid
from dataclasses import astuple
from functools import cached_property
from pathlib import Path

from brainkin import __version__
from brainkin.common.files import write_json, write_tsv
from brainkin.common.paths import RESULTS, Layout
from brainkin.common.wording import said
from brainkin.errors import InputError
from brainkin.evaluation.out_of_fold import OutOfFold
from brainkin.features.measurements import Panel
from brainkin.model.predictions import as_table
from brainkin.report import methods_text
from brainkin.report.evidence import Evidence
from brainkin.report.page import ReportFiles, StudyPart, first_lines, write_pages
from brainkin.report.saving import write_figure
from brainkin.report.sections import OF_EVERY_STUDY, sections_of, those_for
from brainkin.results import claiming
from brainkin.results.claiming import publishing
from brainkin.results.manifest import Manifest
from brainkin.validation import shift
from brainkin.validation.scoring import Validation


class Validated(Evidence):
    def __init__(self, validation: Validation, name: str) -> None:
        self.validation, self.own = validation, validation.studies[name]
        self.study, self.settings, self.design = self.own.study, validation.settings, self.own.found.design
        self.summary, self.excluded = self.own.summary, [row for row in validation.excluded if row.study == name]
        self.training, self.fitted = validation.model.design(name), validation.model.studies[name]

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
    true = dict(zip(cohort.ids.tolist(), validation.model.outcome.truths(cohort), strict=True))
    rows = [[*row[:2], true[row[0]], *row[2:]] for row in rows]
    write_tsv(path, [*header[:2], "true", *header[2:]], rows, simulated=validation.is_simulated)


def _part(found: Validated, new: Layout) -> StudyPart:
    sections = sections_of(found.study.outcome)
    listed = [*sections.validation_exhibits, *OF_EVERY_STUDY, *sections.exhibits, shift.shift, shift.cohorts]
    exhibits = those_for(found.study, listed)
    for own in exhibits:
        if not own.is_table:
            write_figure(own, found, own.files(new))
    model = found.validation.model
    methods = said(
        methods_text.selection(found),
        f"The model “{found.title(found.lead)}” was trained on {model.studies[found.study.name].figures['n']:,} "
        f"people with brainkin {model.description.brainkin}. It was applied unchanged to each person alone.",
        found.settings.confirmed.different_people == "all"
        and "The people were declared to differ from the training people, so no likeness between them was looked for.",
        *sections.evaluation(found),
        f"The validation used brainkin {__version__}.",
    )
    return StudyPart(found, exhibits, found.training, methods, cautions=shift.cautions(found))
