"""About how much CPU time and disk a run takes, from nothing stored."""

from dataclasses import dataclass

from brainkin.config.settings import Mri, Settings
from brainkin.mri import costs
from brainkin.mri.costs import ScanSize
from brainkin.studies.study import Study, uses_maps

START_SECONDS, REPORT_SECONDS, GROUP_MAPS_SECONDS, SIMULATION_SECONDS = 3, 2.5, 2, 0.4
RANKING_FOLDS = 4  # The ranking of subsets costs about so many folds.
REPORT_BYTES, PICTURE_BYTES, CELL_BYTES = 4.5e6, 2e4, 8


@dataclass(frozen=True)
class Workload:
    settings: Settings
    studies: dict[str, Study]
    n_scans: int
    registers_pairs: bool
    scan_size: ScanSize | None = None  # Unless it is known, the scans are taken to be whole brains.

    @property
    def _mri(self) -> Mri:
        return self.settings.mri or Mri()

    @property
    def size(self) -> ScanSize:
        return self.scan_size or ScanSize.of_whole_brains(self._mri)

    @property
    def simulation_seconds(self) -> float:
        return SIMULATION_SECONDS * self.n_scans * bool(self.settings.simulate)

    @property
    def preparation_seconds(self) -> float:
        return costs.preparation_seconds(self._mri, self.size, self.n_scans)

    @property
    def maps_seconds(self) -> float:
        if not uses_maps(self.studies):
            return 0
        return costs.maps_seconds(self._mri, self.size, self.n_scans) + GROUP_MAPS_SECONDS

    def pairs_seconds(self, route: str | None = None) -> float:
        own = self._mri.registration
        return costs.pairs_seconds(own.engine, route or own.route, self.size, self.n_scans) * self.registers_pairs

    @property
    def folds_seconds(self) -> float:
        return sum(self._method_seconds(study, name) for study in self.studies.values() for name in study.methods)

    @property
    def ranking_seconds(self) -> float:
        return RANKING_FOLDS * sum(study.fold_seconds(name) for study in self.studies.values() for name in study.ranked)

    def _method_seconds(self, study: Study, name: str) -> float:
        runs = len(study.subset_wildcards) + self.settings.permutations_of(name)
        folds = study.n_fits * runs + len(study.sites_left_out) + (name == study.methods[0])
        share = self.size.share_of_a_brain if "maps" in study.method(name).needs else 1
        return folds * study.fold_seconds(name) * share

    def seconds(self, route: str | None = None) -> float:
        scans = self.simulation_seconds + self.preparation_seconds + self.maps_seconds + self.pairs_seconds(route)
        return START_SECONDS + scans + self.folds_seconds + self.ranking_seconds + REPORT_SECONDS * len(self.studies)

    def disk_bytes(self, route: str | None = None) -> float:
        mri, n = self._mri, self.n_scans
        pairs = costs.pairs_bytes(mri, route or mri.registration.route, self.size, n) * self.registers_pairs
        reports = (REPORT_BYTES + PICTURE_BYTES * min(n, 300)) * len(self.studies)
        cells = CELL_BYTES * sum(study.rows * len(study.features) for study in self.studies.values())
        return costs.scans_bytes(mri, self.size, n, with_maps=uses_maps(self.studies)) + pairs + reports + cells
