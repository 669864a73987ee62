"""Plan the pairs that the store lacks, and compute them."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from brainkin.errors import InputError, Problems
from brainkin.files import digest, is_full_disk
from brainkin.mri import costs, template_route
from brainkin.mri.routes import TILE, DirectRoute
from brainkin.mri.store import PairStore
from brainkin.mri.template_route import Template, TemplateRoute
from brainkin.progress import Progress, log
from brainkin.registration import engines
from brainkin.settings import Mri
from brainkin.similarity import measures


@dataclass(frozen=True)
class Pairs:
    """The pairs among some prepared scans. Scans are numbered in the order of their digests, which orients a pair."""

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
    def template(self) -> Template | None:
        return Template.of(self.mri) if self.mri.registration.route == "template" else None

    @property
    def algorithms(self) -> dict[str, Any]:
        engine = self.mri.registration.engine
        return {"engine": engine, "engine_version": engines.VERSIONS[engine], "measures": measures.VERSION}

    @cached_property
    def store(self) -> PairStore:
        settings = self.algorithms
        if self.template:
            settings |= {"template": self.template.digest, "fields": template_route.FORMAT_VERSION}
        return PairStore(self.store_root, settings, (2, len(measures.MEASURES), len(self.mri.scheme)))

    def seconds_each(self, route: str) -> float:
        voxels = float(np.mean([scan["region_voxels"] for scan in self.scans]))
        return costs.pair_seconds(self.mri.registration.engine, route, voxels)

    def missing(self) -> np.ndarray:
        """(pair, 2), tile by tile."""
        first, second = np.nonzero(np.triu(~self.store.stored(self.digests), 1))
        return np.column_stack([first, second])[np.lexsort((second // TILE, first // TILE))].astype(np.int32)

    def batch_count(self, n_pairs: int) -> int:
        size = self.mri.registration.pairs_per_job
        if size != "auto":
            return math.ceil(n_pairs / size)
        if self.mri.registration.engine == "ants" and not self.template:
            return n_pairs
        return costs.job_count(n_pairs, self.seconds_each(self.mri.registration.route))

    def unmapped(self, pairs: np.ndarray) -> np.ndarray:
        """The scans of these pairs that have yet to be registered to the template."""
        scans = np.unique(pairs) if self.template else np.empty(0, int)
        return np.array(
            [at for at in scans if not (self.store.folder / f"fields/{self.digests[at]}.npz").exists()], int
        )

    def map_to_template(self, scans: np.ndarray) -> None:
        route, problems = self.route(), Problems()
        assert isinstance(route, TemplateRoute)
        for scan in (self.scans[at] for at in scans):
            with problems.collected(scan["id"]):
                route.mapping(self.cache / scan["file"])
        problems.raise_any()

    def compute(self, pairs: np.ndarray, plan: str, planned: int) -> None:
        """Register and store `pairs`, one batch of a `plan` of `planned` pairs. A failed pair costs no other."""
        batch = f"{plan}-{digest(pairs)[:8]}"
        # Only an earlier attempt at this same batch can hold pairs that the plan did not see.
        pairs = pairs[~self.store.stored(self.digests, batch)[tuple(pairs.T)]]
        if not len(pairs):
            return
        route, failures = self.route(), []
        progress = Progress("Pairs registered", planned, self.store.count(plan))
        with self.store.appending(batch) as append:
            for first, second in ((self.scans[i], self.scans[j]) for i, j in pairs.tolist()):
                try:
                    values = route(self.cache / first["file"], self.cache / second["file"])
                    if not np.isfinite(values).all():
                        raise ArithmeticError("the field is not finite")
                except Exception as error:
                    if is_full_disk(error):
                        raise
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

    def route(self) -> Callable[[Path, Path], np.ndarray]:
        if self.template:
            return TemplateRoute(
                self.mri.registration.engine, self.template, self.store.folder / "fields", self.mri.voxel_size
            )
        return DirectRoute(engines.load_engine(self.mri.registration.engine))
