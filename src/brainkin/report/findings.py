"""A finished study, read back for the report."""

from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from typing import Any

import numpy as np
from scipy import stats

from brainkin.evaluation.design import Design
from brainkin.evaluation.outcomes import Outcome
from brainkin.files import read_json, read_record
from brainkin.imaging.prepared import PreparedScan
from brainkin.inputs.checked import Inputs
from brainkin.mri.cache import Entry, ScanCache
from brainkin.mri.divergences import Divergences
from brainkin.report.catalogue import Exhibit
from brainkin.study.preparing import PreparedStudy, scan_cache
from brainkin.study.results import load_outcomes
from brainkin.subsets import ALL

METHOD_TITLES = {
    "sso": "SSO",
    "sso_published": "SSO as published",
    "knn": "kNN without diffusion",
    "diffusion_maps": "Diffusion maps",
    "itml": "ITML",
    "volumes": "Structure volumes",
    "age_sex": "Age and sex",
    "auto": "Tuned neighbours (auto)",
    "smote_knn": "SMOTE with kNN",
    "logistic": "Logistic regression",
    "mri_alone": "MRI alone",
    "biomarkers_alone": "Biomarkers alone",
}
OUTLIER_DEVIATIONS = 3.5
OUTLIER_LEAST_GAP = 0.05


@dataclass(frozen=True)
class Findings:
    """One study's results."""

    inputs: Inputs
    study: str

    def make(self, exhibit: Exhibit) -> Any:
        return getattr(import_module(f"brainkin.report.{exhibit.module}"), exhibit.maker)(self)

    @cached_property
    def summary(self) -> dict[str, Any]:
        return read_json(self.inputs.layout.summary)[self.study]

    @property
    def lead(self) -> str:
        return self.inputs.methods[self.study][0]

    def title(self, method: str) -> str:
        return "SSO on both parts" if (self.study, method) == ("fused", "sso") else METHOD_TITLES[method]

    @cached_property
    def design(self) -> Design:
        return Design.load(self.inputs.layout.design(self.study))

    @property
    def class_names(self) -> list[str]:
        return self.design.class_names.tolist()

    def outcome(self, method: str) -> Outcome:
        return load_outcomes(self.inputs.layout, self.study, [(method, ALL)])[method, ALL]

    def details(self, method: str) -> list[dict[str, Any]]:
        """What each fold chose."""
        return [fold["details"] for fold in self.outcome(method).folds if fold["rows"]]

    @cached_property
    def ranking(self) -> dict[str, Any]:
        return read_json(self.inputs.layout.ranking)

    @cached_property
    def divergences(self) -> Divergences:
        return Divergences.load(self.inputs.layout.divergences).of(self.design.ids)

    @cached_property
    def _scans(self) -> tuple[ScanCache, dict[str, Entry]]:
        study = read_record(self.inputs.layout.prepared_scans, PreparedStudy)
        return scan_cache(self.inputs.layout, study.mri), {entry.id: entry for entry in study.entries}

    def scan(self, row: int) -> PreparedScan:
        cache, entries = self._scans
        return cache.load(entries[self.design.ids[row]])

    @cached_property
    def scan_quality(self) -> tuple[np.ndarray, np.ndarray]:
        """Each scan's median Dice with the others after registration, and whether that is an outlier."""
        dice = self.divergences.registered_dice
        medians = np.nanmedian(np.where(np.eye(len(dice)), np.nan, (dice + dice.T) / 2), axis=1)
        gap = max(OUTLIER_DEVIATIONS * stats.median_abs_deviation(medians, scale="normal"), OUTLIER_LEAST_GAP)
        return medians, medians < np.median(medians) - gap

    def class_difference(self, values: np.ndarray) -> float:
        """The p-value for classes differing in a number or a category, from one row a person. NaN if untestable."""
        rows = np.unique(self.design.people, return_index=True)[1]
        rows = rows[values[rows] != "" if values.dtype.kind == "U" else np.isfinite(values[rows])]
        values, classes = values[rows], self.design.classes[rows]
        if len(set(classes)) < 2 or len(set(values)) < 2:
            return np.nan
        if values.dtype.kind == "U":
            return stats.chi2_contingency(stats.contingency.crosstab(classes, values).count).pvalue
        return stats.kruskal(*(values[classes == number] for number in set(classes))).pvalue
