"""Read back what a run has frozen, and what its jobs have stored."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from brainkin.common import paths
from brainkin.common.files import as_record, read_json, read_record
from brainkin.evaluation.design import BY_SITE, Design
from brainkin.evaluation.out_of_fold import ALL, FoldResult, OutOfFold
from brainkin.features.registry import feature_sets
from brainkin.methods.classifier import Experiment
from brainkin.mri.preparation.records import ScanIndex
from brainkin.studies.plan import Plan, Roster

if TYPE_CHECKING:
    from brainkin.mri.preparation.cache import PreparedScans


@dataclass(frozen=True)
class Stored:
    files: Mapping[str, Any]  # a rule's inputs by name, so a job can read only what its rule declares

    @cached_property
    def plan(self) -> Plan:
        return read_record(self.files["plan"], Plan)

    @cached_property
    def roster(self) -> Roster:
        return read_record(self.files["roster"], Roster)

    def design(self, study: str) -> Design:
        return Design.load(self.files[paths.design_step(study)])

    @cached_property
    def scan_index(self) -> ScanIndex:
        return read_record(self.files["scans"], ScanIndex)

    @cached_property
    def prepared_scans(self) -> PreparedScans:
        from brainkin.mri.preparation.cache import PreparedScans  # Loads the image libraries.

        preparation = self.plan.settings.mri_section.preparation
        return PreparedScans.load(self.files["scans"], preparation, self.plan.layout.scan_cache)

    def measurements(self, feature_set: str) -> Any:
        return feature_sets()[feature_set].form.load(self.files[feature_set])

    def experiment(self, study: str, method: str) -> tuple[Experiment, Design]:
        design, recipe = self.design(study), self.plan.studies[study].recipe(self.plan.settings, method)
        return recipe.experiment(self.files, design.ids), design

    def out_of_fold(self, study: str, method: str, subset: str = ALL) -> OutOfFold:
        folds = self._folds(study, method, subset)
        by_site = [fold for fold in folds if fold.repeat == BY_SITE and fold.rows]
        return OutOfFold(self.design(study), [fold for fold in folds if fold.repeat >= 0], by_site)

    def final_choice(self, study: str) -> Any:
        """Of the first method, on all of the study's people, as JSON holds it."""
        last = self.files[paths.folds_name(study, self.plan.studies[study].methods[0], ALL)][-1]
        return read_json(last)[-1]["choice"]

    def _folds(self, study: str, method: str, subset: str) -> list[FoldResult]:
        record = self.plan.studies[study]
        choice_type = record.method(method).build(self.plan.settings).choice_type
        kind = list[FoldResult[choice_type, record.outcome.extras_type]]  # type: ignore[valid-type,name-defined]
        return [
            fold for path in self.files[paths.folds_name(study, method, subset)] for fold in read_record(path, kind)
        ]

    def null_scores(self, study: str, method: str) -> list[float]:
        return [score for path in self.files[paths.nulls_name(study, method)] for score in read_json(path)]

    def summary(self, study: str) -> dict[str, Any]:
        """By method."""
        kind, found = self.plan.studies[study].outcome.summary_type, read_json(self.files["summary"])[study]
        return {method: as_record(figures, kind) for method, figures in found.items()}
