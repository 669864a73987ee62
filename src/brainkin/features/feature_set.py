"""The kinds of feature set. Each has a module of its own, which makes one `FEATURE_SET`.

Planning a run imports these modules, so they import Numba, SciPy and the image libraries only where they use them.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from brainkin.cohort.people import Cohort
from brainkin.common.paths import Layout, ModelLayout
from brainkin.config.settings import Settings
from brainkin.errors import Problems
from brainkin.features.measurements import Measurements, Panel

if TYPE_CHECKING:
    from brainkin.mri.preparation.cache import PreparedScans
    from brainkin.mri.preparation.records import CachedScan

Unread = dict[str, dict[int, str]]  # by feature and row, what is wrong with a cell that a model cannot take


class FeatureSet:
    name: ClassVar[str]
    form: ClassVar[type[Measurements]] = Panel
    subsets_section: ClassVar[str | None] = None  # the part of the config whose `subsets` narrow it
    citations: ClassVar[Mapping[str, str]] = {}

    def describe(self, settings: Settings) -> list[str]:
        """Its sentences in the report's methods text."""
        return []

    def is_chosen(self, feature: str, chosen: list[str]) -> bool:
        """Whether one of its features belongs to a subset, given the names that the subset picks."""
        return feature in chosen


class TableFeatures(FeatureSet, ABC):
    """Read from the cohort's tables, and frozen with them."""

    @abstractmethod
    def encode(self, cohort: Cohort, settings: Settings, problems: Problems) -> Panel | None:
        """One row for each of the cohort's; or None if the study has no such features."""

    @abstractmethod
    def encode_new(self, cohort: Cohort, known: Panel, problems: Problems) -> tuple[Panel, Unread] | None:
        """New people in the columns of `known`; or None if their table does not attempt these features."""


@dataclass(frozen=True)
class NewScans:
    prepared: PreparedScans
    known: list[CachedScan]  # the model's own, in the same cache
    model: ModelLayout  # only to be read
    scratch: ModelLayout  # links to its scans and fields, which may be added to
    cores: int


class ScanFeatures(FeatureSet, ABC):
    """Measured on the prepared scans."""

    def options(self, settings: Settings) -> Any:
        """All that measuring needs of the config, besides the scans. It is part of the step's key."""
        return None

    def files(self, options: Any) -> list[Path]:
        """The user's files that measuring reads, besides the scans."""
        return []

    def algorithms(self, settings: Settings) -> dict[str, Any]:
        """The versions that a model must share with this brainkin, for new scans to be measured like its own."""
        return {}

    @abstractmethod
    def with_new(self, known: Any, new: NewScans, options: Any) -> Measurements:
        """The model's measurements, followed by a row for each new scan."""

    def add_to_model(self, prepared: PreparedScans, options: Any, layout: Layout, model: ModelLayout) -> None:
        """Save whatever else `with_new` will need."""


class PerScanFeatures(ScanFeatures):
    """Measured on each scan alone. One rule serves them all."""

    @abstractmethod
    def measure(self, prepared: PreparedScans, options: Any) -> Panel: ...

    def with_new(self, known: Panel, new: NewScans, options: Any) -> Panel:
        return known.followed_by(self.measure(new.prepared, options))
