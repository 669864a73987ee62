"""A finished study, read back for the report."""

from functools import cache, cached_property, partial
from typing import TYPE_CHECKING

import numpy as np

from brainkin.evaluation.out_of_fold import OutOfFold
from brainkin.features.measurements import BrainMaps, Panel
from brainkin.learning.scaling import standardised
from brainkin.mri.images.prepared import PreparedScan
from brainkin.mri.pairs.divergences import Divergences
from brainkin.mri.preparation.records import CachedScan
from brainkin.report.evidence import Evidence
from brainkin.studies.stored import Stored
from brainkin.studies.study import Study

if TYPE_CHECKING:
    from brainkin.evaluation.group_maps import GroupMaps
    from brainkin.mri.images.volume import Volume

OUTLIER_DEVIATIONS = 3.5
LEAST_DICE_GAP, LEAST_CORRELATION_GAP = 0.05, 0.1


class Findings(Evidence):
    """One study's results."""

    def __init__(self, stored: Stored, study: Study) -> None:
        self.stored, self.study, self.settings = stored, study, stored.plan.settings
        self.design, self.summary = stored.design(study.name), stored.summary(study.name)
        self.excluded = [row for row in stored.roster.excluded if row.study == study.name]
        self._out_of_fold = cache(partial(stored.out_of_fold, study.name))

    def out_of_fold(self, method: str) -> OutOfFold:
        return self._out_of_fold(method)

    @cached_property
    def panels(self) -> list[Panel]:
        names = [name for name in ("covariates", "biomarkers") if name in self.study.feature_sets]
        return [Panel.load(self.stored.files[name]).of(self.design.ids) for name in names]

    @cached_property
    def maps(self) -> BrainMaps:
        return BrainMaps.load(self.stored.files["maps"]).of(self.design.ids)

    @cached_property
    def template(self) -> Volume:
        from brainkin.mri.maps.export import template_image

        return template_image(self.maps.space)

    @cached_property
    def group_maps(self) -> GroupMaps:
        from brainkin.evaluation.group_maps import GroupMaps

        return GroupMaps.load(self.stored.files["group_maps"])

    @property
    def has_divergences(self) -> bool:
        return "divergences" in self.study.feature_sets

    @cached_property
    def divergences(self) -> Divergences:
        return Divergences.load(self.stored.files["divergences"]).of(self.design.ids)

    @cached_property
    def scans(self) -> list[CachedScan]:
        """Row by row."""
        by_id = {scan.id: scan for scan in self.stored.scan_index.scans}
        return [by_id[name] for name in self.design.ids.tolist()]

    def scan(self, row: int) -> PreparedScan:
        return self.stored.prepared_scans.cache.load(self.scans[row])

    @cached_property
    def scan_quality(self) -> tuple[np.ndarray, np.ndarray]:
        """How well each scan registered, and whether that is an outlier. It is the median Dice with the other scans, or
        else the correlation with the template."""
        if self.has_divergences:
            quality = self.divergences.median_dice
        elif "maps" in self.study.feature_sets:
            quality = self.maps.fits
        else:
            quality = np.zeros(len(self.scans))
        volumes, fluid = (np.array([getattr(scan, name) for scan in self.scans]) for name in ("volumes", "fluid_share"))
        least_gap = LEAST_DICE_GAP if self.has_divergences else LEAST_CORRELATION_GAP
        return quality, outliers(quality, self.design.age, volumes, fluid, least_gap)


def outliers(
    quality: np.ndarray, age: np.ndarray, volumes: np.ndarray, fluid: np.ndarray, least_gap: float
) -> np.ndarray:
    """An old or atrophic brain matches the others less well however sound its scan, so that much is allowed for."""
    logs = np.log(volumes)
    unusual = np.abs(logs - np.median(logs, axis=0)).sum(axis=1)
    terms = standardised(both := np.column_stack([age, unusual, fluid, np.maximum(fluid - np.median(fluid), 0) ** 2]))(
        both
    )
    slopes = np.linalg.lstsq(terms, quality - quality.mean())[0].clip(max=0)
    rest = quality - terms @ slopes
    gap = max(OUTLIER_DEVIATIONS * 1.48 * np.median(np.abs(rest - np.median(rest))), least_gap)
    return rest < np.median(rest) - gap
