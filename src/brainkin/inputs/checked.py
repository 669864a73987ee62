"""A study's inputs, once they have passed every check."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np

from brainkin.biomarkers.panel import Panel
from brainkin.cohort.people import Cohort
from brainkin.evaluation.design import Design
from brainkin.layout import Layout, slug
from brainkin.mri.sources import Source
from brainkin.settings import Biomarkers, Mri, Settings
from brainkin.subsets import ALL


@dataclass
class Inputs:
    settings: Settings
    cohorts: dict[str, Cohort] = field(default_factory=dict)  # by study
    methods: dict[str, list[str]] = field(default_factory=dict)  # by study, for those that classify; the first leads
    sources: list[Source] = field(default_factory=list)
    atlases: list[Source] = field(default_factory=list)
    panel: Panel | None = None
    notes: list[str] = field(default_factory=list)  # what a reader of the results should know
    incomplete: list[tuple[str, str]] = field(default_factory=list)  # the rows that `smote_knn` cannot take, and why

    @cached_property
    def layout(self) -> Layout:
        return Layout(Path(self.settings.output))

    @property
    def mri(self) -> Mri:
        assert self.settings.mri
        return self.settings.mri

    @property
    def is_simulated(self) -> bool:
        tables = (cohort.table for cohort in self.cohorts.values())
        return any("simulated" in table and "yes" in table["simulated"].tokens for table in tables)

    @property
    def excluded(self) -> list[tuple[str, str, str]]:
        """Id, study and reason. The fused study takes whoever is in both of the others."""
        rows = [(name, study, reason) for study, cohort in self.cohorts.items() for name, reason in cohort.excluded]
        rows += [(name, "biomarkers", f"{reason} (smote_knn only)") for name, reason in self.incomplete]
        return sorted(row for row in rows if row[1] != "fused")

    def section(self, study: str) -> Mri | Biomarkers:
        """The part of the config that sets a study's folds."""
        section = self.settings.biomarkers if study == "biomarkers" else self.settings.mri
        assert section
        return section

    def experiments(self, study: str) -> list[tuple[str, str]]:
        """Each method with each subset, as wildcards."""
        subsets = [ALL] if study == "fused" else [ALL, *map(slug, self.section(study).subsets)]
        return [(method, subset) for method in self.methods[study] for subset in subsets]

    def design(self, study: str) -> Design:
        cohort, section = self.cohorts[study], self.section(study)
        unfolded = Design(
            ids=cohort.ids,
            people=cohort.people,
            classes=cohort.classes,
            class_names=np.array(cohort.class_names),
            age=cohort.age,
            sex=cohort.sex,
            folds=np.empty(0),
            is_simulated=self.is_simulated,
        )
        return unfolded.with_folds(section.folds, section.repeats, self.settings.seed)
