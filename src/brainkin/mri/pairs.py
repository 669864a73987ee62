"""Plan the pairs that the store lacks, and compute them."""

import logging
import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from brainkin.errors import InputError
from brainkin.files import digest
from brainkin.mri.routes import TILE, DirectRoute
from brainkin.mri.store import PairStore
from brainkin.progress import Progress
from brainkin.registration import engines
from brainkin.settings import Mri
from brainkin.similarity import measures

# A batch is long enough to make start-up a small share, and short enough to spread over cores and to retry.
SHORTEST_JOB_SECONDS = 20
LONGEST_JOB_SECONDS = 900
USUAL_JOBS = 16

log = logging.getLogger("brainkin")


@dataclass(frozen=True)
class Pairs:
    """The pairs among some prepared scans. Scans are numbered in the order of their digests, which orients each pair."""

    mri: Mri
    entries: list[dict[str, Any]]  # from `scans.prepare_sources`
    cache: Path
    store_root: Path

    @cached_property
    def scans(self) -> list[dict[str, Any]]:
        by_digest = {entry["digest"]: entry for entry in self.entries}
        return [by_digest[key] for key in sorted(by_digest)]

    @cached_property
    def digests(self) -> list[str]:
        return [scan["digest"] for scan in self.scans]

    @cached_property
    def store(self) -> PairStore:
        engine = self.mri.registration.engine
        settings = {"engine": engine, "engine_version": engines.VERSIONS[engine], "measures": measures.VERSION}
        return PairStore(self.store_root, settings, (2, len(measures.MEASURES), len(self.mri.scheme)))

    @property
    def seconds_each(self) -> float:
        voxels = float(np.mean([scan["region_voxels"] for scan in self.scans]))
        return engines.SECONDS_PER_MEGAVOXEL[self.mri.registration.engine] * voxels / 1e6

    def missing(self) -> np.ndarray:
        """(pair, 2), tile by tile."""
        first, second = np.nonzero(np.triu(~self.store.stored(self.digests), 1))
        return np.column_stack([first, second])[np.lexsort((second // TILE, first // TILE))].astype(np.int32)

    def batch_count(self, n_pairs: int) -> int:
        size = self.mri.registration.pairs_per_job
        if size != "auto":
            return math.ceil(n_pairs / size)
        if self.mri.registration.engine == "ants":
            return n_pairs
        seconds = n_pairs * self.seconds_each
        count = max(min(int(seconds / SHORTEST_JOB_SECONDS), USUAL_JOBS), math.ceil(seconds / LONGEST_JOB_SECONDS))
        return count + count % 2 if count > 1 else count

    def compute(self, pairs: np.ndarray, plan: str, planned: int) -> None:
        """Register and store `pairs`, one batch of a `plan` of `planned` pairs. A failed pair costs no other."""
        batch = f"{plan}-{digest(pairs)[:8]}"
        # Only an earlier attempt at this same batch can hold pairs that the plan did not see.
        pairs = pairs[~self.store.stored(self.digests, batch)[tuple(pairs.T)]]
        if not len(pairs):
            return
        route, failures = self._route(), []
        progress = Progress("Pairs registered", planned, self.store.count(plan))
        with self.store.appending(batch) as append:
            for first, second in ((self.scans[i], self.scans[j]) for i, j in pairs.tolist()):
                try:
                    values = route(self.cache / first["file"], self.cache / second["file"])
                    if not np.isfinite(values).all():
                        raise ArithmeticError("the field is not finite")
                except Exception as error:
                    log.debug("The cause of a failed pair:", exc_info=True)
                    failures.append(f"Registering {first['id']} with {second['id']} failed: {error}")
                    continue
                append(first["digest"], second["digest"], values)
                if progress.is_due:
                    progress.update(self.store.count(plan))
        if failures:
            raise InputError(
                *failures, "The other pairs are stored. Run again to retry these, or leave their scans out."
            )

    def _route(self) -> Callable[[Path, Path], np.ndarray]:
        return DirectRoute(engines.load_engine(self.mri.registration.engine))
