"""Each structure's volume."""

from typing import TYPE_CHECKING

import numpy as np

from brainkin.common.schemes import names_structure
from brainkin.common.wording import listed_structures
from brainkin.config.settings import Settings
from brainkin.features.feature_set import PerScanFeatures
from brainkin.features.measurements import Panel

if TYPE_CHECKING:
    from brainkin.mri.preparation.cache import PreparedScans


class Volumes(PerScanFeatures):
    name = "volumes"
    subsets_section = "mri"

    def describe(self, settings: Settings) -> list[str]:
        return [f"The volumes of {listed_structures(settings.mri_section.scheme)} were measured on the prepared scans."]

    def is_chosen(self, feature: str, chosen: list[str]) -> bool:
        return names_structure(chosen, feature)

    def measure(self, prepared: PreparedScans, options: None) -> Panel:
        structures = list(prepared.cache.settings.scheme)
        return Panel.of_numbers(prepared.ids, structures, np.array([scan.volumes for scan in prepared.scans]))


FEATURE_SET = Volumes()
