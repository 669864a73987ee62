"""Read back what a run has frozen, and what its jobs have stored."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from brainkin.evaluation.design import BY_SITE, Design
from brainkin.evaluation.out_of_fold import FoldResult, OutOfFold
from brainkin.evaluation.ranking import Ranking
from brainkin.evaluation.summary import ALL, Summary
from brainkin.features.measurements import Measurements, Panel
from brainkin.features.registry import feature_sets
from brainkin.files import read_record
from brainkin.methods.classifier import Experiment
from brainkin.mri.preparation.records import ScanIndex
from brainkin.paths import Layout
from brainkin.results.plan import Plan, Roster

if TYPE_CHECKING:
    from brainkin.mri.preparation.cache import PreparedScans


@dataclass(frozen=True)
class Stored:
    plan: Plan

    @property
    def layout(self) -> Layout:
        return self.plan.layout

    @cached_property
    def roster(self) -> Roster:
        return read_record(self.layout.roster, Roster)

    def design(self, study: str) -> Design:
        return Design.load(self.layout.design(study))

    @cached_property
    def scan_index(self) -> ScanIndex:
        return read_record(self.layout.prepared_scans, ScanIndex)

    @cached_property
    def prepared_scans(self) -> PreparedScans:
        from brainkin.mri.preparation.cache import PreparedScans, ScanCache  # Loads the image libraries.

        cache = ScanCache(self.plan.settings.mri_section.preparation, self.layout.scan_cache, self.scan_index.atlases)
        return PreparedScans(cache, self.scan_index.scans)

    def measurements(self, feature_set: str) -> Measurements:
        return feature_sets()[feature_set].form.load(self.layout.measurements(feature_set))

    def experiment(self, study: str, method: str, subset: str = ALL) -> tuple[Experiment, Design]:
        design, record = self.design(study), self.plan.studies[study]
        measurements = {name: self.measurements(name).of(design.ids) for name in record.needs(method)}
        return record.experiment(self.plan.settings, method, subset, measurements), design

    def baseline_panel(self, study: str) -> Panel | None:
        record = self.plan.studies[study]
        if not record.baseline:
            return None
        return Panel.load(self.layout.measurements(record.method(record.baseline).needs[0])).of(self.design(study).ids)

    def out_of_fold(self, study: str, method: str, subset: str = ALL) -> OutOfFold:
        choice_type = self.plan.studies[study].method(method).build(self.plan.settings).choice_type
        kind = list[FoldResult[choice_type]]  # type: ignore[valid-type]
        folds = [fold for path in self.plan.fold_files(study, method, subset) for fold in read_record(path, kind)]
        by_site = [fold for fold in folds if fold.repeat == BY_SITE and fold.rows]
        return OutOfFold(self.design(study), [fold for fold in folds if fold.repeat != BY_SITE], by_site)

    @cached_property
    def ranking(self) -> Ranking:
        return read_record(self.layout.ranking, Ranking)

    @cached_property
    def summary(self) -> Summary:
        return read_record(self.layout.summary, Summary)
