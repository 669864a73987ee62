"""Everything that a config names, once it has passed every check. The tables are not read again."""

import re
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from brainkin.cohort.people import Cohort
from brainkin.cohort.repeats import LEAST_NAMED_PEOPLE
from brainkin.config.settings import Settings
from brainkin.evaluation.design import Design
from brainkin.features.measurements import Panel
from brainkin.features.registry import scan_features
from brainkin.mri.costs import ScanSize
from brainkin.mri.sources import Source
from brainkin.studies.study import Study
from brainkin.studies.workload import Workload
from brainkin.tables.cells import identity
from brainkin.tables.purposes import PERSON, columns_for


@dataclass(frozen=True, order=True)
class Exclusion:
    id: str
    study: str
    reason: str

    @property
    def is_from_one_method(self) -> bool:
        """The row is still in the study."""
        return bool(re.fullmatch(r"missing .* \(\w+ only\)", self.reason, re.DOTALL))


@dataclass(frozen=True)
class Enrolment:
    """What checking one part of the config gives."""

    cohort: Cohort
    study: Study | None = None  # None if it does not classify
    excluded: list[Exclusion] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # what a reader of the results should know


@dataclass(frozen=True)
class Inputs:
    settings: Settings
    cohorts: dict[str, Cohort]  # by study
    studies: dict[str, Study]  # those that classify
    panels: dict[str, Panel]  # by feature set, for those that come from the tables
    sources: list[Source]
    atlases: list[Source]
    simulation_sources: list[Source]
    excluded: list[Exclusion]
    notes: list[str]
    scan_size: ScanSize | None = None  # if the scans were opened

    @property
    def is_simulated(self) -> bool:
        return any(cohort.is_simulated for cohort in self.cohorts.values())

    @property
    def registers_pairs(self) -> bool:
        """An MRI study with no methods is run for its divergences."""
        mri = self.settings.mri
        return bool(mri and not mri.methods) or any(
            "divergences" in study.feature_sets for study in self.studies.values()
        )

    @property
    def workload(self) -> Workload:
        return Workload(self.settings, self.studies, len(self.sources), self.registers_pairs, self.scan_size)

    @property
    def aliases(self) -> dict[str, list[str]]:
        """By these, `predict` knows a later visit of a training person even when the study kept one visit each."""
        found: dict[str, set[str]] = {}
        for table in (self.cohorts[study].table for study in self.studies):
            for column in columns_for(table, PERSON):
                if len(values := set(map(identity, column.cells)) - {""}) >= LEAST_NAMED_PEOPLE:
                    found.setdefault(column.name, set()).update(values)
        return {name: sorted(values) for name, values in found.items()}

    @property
    def tables(self) -> list[Path]:
        mri, simulate = self.settings.mri, self.settings.simulate
        others = [mri.atlas_table if mri else None, simulate.sources if simulate and mri else None]
        return [*self.settings.tables, *filter(None, others)]

    @property
    def images(self) -> list[Path]:
        """The user's own, and so not the simulated scans."""
        own = self.atlases + (self.simulation_sources if self.settings.simulate else self.sources)
        measured = scan_features().values() if self.settings.mri else []
        others = [path for feature_set in measured for path in feature_set.files(feature_set.options(self.settings))]
        return [path for source in own for path in source.files] + others

    def design(self, name: str) -> Design:
        cohort, study = self.cohorts[name], self.studies[name]
        fold_of = {site: fold for fold, sites in enumerate(study.sites_left_out) for site in sites}
        unfolded = Design(
            ids=cohort.ids,
            people=cohort.people,
            classes=cohort.classes,
            class_names=np.array(cohort.class_names),
            age=cohort.age,
            sex=cohort.sex,
            folds=np.empty(0),
            is_simulated=self.is_simulated,
            site=cohort.site,
            targets=cohort.targets,
            site_folds=np.array([fold_of.get(site, -1) for site in cohort.site.tolist()]),
        )
        return unfolded.with_folds(study.folds, study.repeats, self.settings.seed)
