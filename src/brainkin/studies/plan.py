"""What a run freezes before its first job. Jobs read this, and never the user's tables."""

import itertools
import math
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from brainkin.common.batching import CORES, job_count
from brainkin.common.paths import STATISTICS, Layout
from brainkin.config.settings import Settings
from brainkin.evaluation.out_of_fold import ALL
from brainkin.mri.maps.space import KINDS
from brainkin.mri.sources import Source
from brainkin.studies.inputs import Exclusion
from brainkin.studies.study import Study, uses_maps
from brainkin.studies.workload import Workload

PERMUTATIONS_PER_BATCH = 20
START_UP_SECONDS = 6  # Below this, a second job of folds would spend as long on its imports as it saves.


@dataclass(frozen=True, kw_only=True)
class Plan:
    """It stays small, since every job reads it."""

    settings: Settings
    studies: dict[str, Study]
    keys: dict[str, str]  # by step
    is_simulated: bool
    registers_pairs: bool
    n_scans: int
    scan_batches: int
    atlas_batches: int
    table_features: list[str]  # the feature sets that the tables give
    cores: int = CORES  # of the machine that planned it, since a cluster's nodes must name the same batches
    renewal: int = 0  # rises whenever the folder's results have to be written again

    @cached_property
    def layout(self) -> Layout:
        return Layout(Path(self.settings.output), self.keys)

    @property
    def roster(self) -> Path:
        """Its name is new at each renewal, so Snakemake finds it missing, and redoes every rule that takes it."""
        return self.layout.roster(self.renewal)

    @property
    def experiments(self) -> list[tuple[str, str, str]]:
        """The study, method and subset of each result that every run reports."""
        return [
            (name, method, subset)
            for name, study in self.studies.items()
            for method, subset in itertools.product(study.methods, study.subset_wildcards)
        ]

    @property
    def workload(self) -> Workload:
        return Workload(self.settings, self.studies, self.n_scans, self.registers_pairs)

    @property
    def ranks_subsets(self) -> bool:
        return any(study.ranked for study in self.studies.values())

    @property
    def maps_brains(self) -> bool:
        return uses_maps(self.studies)

    def group_map_files(self, layout: Layout) -> dict[tuple[int, str, str], Path]:
        """By the number of the class, the kind of map and the statistic."""
        names = self.studies["mri"].class_names if self.maps_brains else []
        return {
            (number, kind.name, statistic): layout.group_map(names[number], names[0], kind.name, statistic)
            for number, kind, statistic in itertools.product(range(1, len(names)), KINDS, STATISTICS)
        }

    def fold_files(self, study: str, method: str, subset: str = ALL) -> list[Path]:
        record, size = self.studies[study], self.settings.folds_per_job
        total = record.n_fits + (len(record.sites_left_out) + (method == record.methods[0])) * (subset == ALL)
        seconds = record.fold_seconds(method)  # Also refuses an unknown name.
        if size == "auto":
            size = math.ceil(total / job_count(total, seconds, START_UP_SECONDS, self.cores))
        return [self.layout.folds(study, method, subset, at, min(at + size, total)) for at in range(0, total, size)]

    def null_files(self, study: str, method: str) -> list[Path]:
        """Batches are named by the permutations that they hold, so asking for more keeps those already done."""
        total = self.settings.permutations_of(method)
        starts = range(0, total, PERMUTATIONS_PER_BATCH)
        return [self.layout.null_scores(study, method, at, min(at + PERMUTATIONS_PER_BATCH, total)) for at in starts]

    def model_needs(self, study: str) -> list[str]:
        return [*self.studies[study].lead.needs, *["covariates"] * self.studies[study].is_adjusted]

    @property
    def model_feature_sets(self) -> list[str]:
        return list(dict.fromkeys(name for study in self.studies for name in self.model_needs(study)))


@dataclass(frozen=True)
class Roster:
    """Who is in the studies and who is not, and the tables that said so."""

    people: dict[str, list[str]]  # by study
    aliases: dict[str, list[str]]  # the people's values in each further column that names a person
    excluded: list[Exclusion]
    notes: list[str]
    table_hashes: dict[str, str]


@dataclass(frozen=True)
class ScanList:
    scans: list[list[Source]]  # by batch
    atlases: list[list[Source]]

    @property
    def ids(self) -> list[str]:
        return [source.id for batch in self.scans for source in batch]


@dataclass(frozen=True)
class Batches:
    count: int
    seconds: float  # of all of them together

    @property
    def seconds_each(self) -> float:
        return self.seconds / max(self.count, 1)


@dataclass(frozen=True)
class PairBatches:
    """How the registrations that the store lacks are shared out. A job plans this, once the scans are prepared."""

    id: str
    to_template: Batches
    compare: Batches
