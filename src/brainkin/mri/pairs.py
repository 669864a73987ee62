"""Find the pairs that the store lacks, and compute them."""

import math
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from brainkin.errors import InputError, Problems
from brainkin.files import digest, is_full_disk
from brainkin.mri import costs, template_route
from brainkin.mri.cache import Entry, ScanCache
from brainkin.mri.routes import TILE, DirectRoute, Route
from brainkin.mri.store import PairStore
from brainkin.mri.template import Template
from brainkin.mri.template_route import TemplateRoute
from brainkin.progress import Progress, log
from brainkin.registration import engines
from brainkin.schemes import pair_shape
from brainkin.settings import Mri
from brainkin.similarity import measures


def algorithms(mri: Mri) -> dict[str, Any]:
    """What decides the numbers of two prepared scans, besides any template."""
    engine = mri.registration.engine
    return {"engine": engine, "engine_version": engines.VERSIONS[engine], "measures": measures.VERSION}


@dataclass(frozen=True)
class Pairs:
    """The pairs among some prepared scans. A pair is two positions in `scans`."""

    cache: ScanCache
    entries: list[Entry]
    store_root: Path

    @property
    def mri(self) -> Mri:
        return self.cache.mri

    @cached_property
    def scans(self) -> list[Entry]:
        """The distinct entries in the order of their digests, so that content alone orients a pair."""
        by_digest = {entry.digest: entry for entry in self.entries}
        return [by_digest[key] for key in sorted(by_digest)]

    @cached_property
    def digests(self) -> list[str]:
        return [scan.digest for scan in self.scans]

    @cached_property
    def template(self) -> Template | None:
        return Template.of(self.mri) if self.mri.registration.route == "template" else None

    @cached_property
    def store(self) -> PairStore:
        settings = algorithms(self.mri)
        if self.template:
            settings |= {"template": self.template.digest, "fields": template_route.FORMAT_VERSION}
        return PairStore(self.store_root, settings, pair_shape(self.mri.scheme))

    def template_route(self) -> TemplateRoute:
        assert self.template
        return TemplateRoute(self.cache, self.template, self.store.folder / "fields")

    def route(self) -> Route:
        return self.template_route() if self.template else DirectRoute(self.cache)

    def seconds_each(self, route: str) -> float:
        voxels = float(np.mean([scan.region_voxels for scan in self.scans]))
        return costs.pair_seconds(self.mri.registration.engine, route, voxels)

    def missing(self) -> np.ndarray:
        """(pair, 2), tile by tile."""
        first, second = np.nonzero(np.triu(~self.store.stored(self.digests), 1))
        return np.column_stack([first, second])[np.lexsort((second // TILE, first // TILE))].astype(np.int32)

    def batch_count(self, n_pairs: int) -> int:
        registration = self.mri.registration
        if registration.pairs_per_job != "auto":
            return math.ceil(n_pairs / registration.pairs_per_job)
        if (registration.engine, registration.route) == ("ants", "direct"):
            return n_pairs
        return costs.job_count(n_pairs, self.seconds_each(registration.route))

    def unmapped(self, pairs: np.ndarray) -> np.ndarray:
        """The scans of these pairs that have yet to be registered to the template."""
        if not self.template:
            return np.empty(0, int)
        route = self.template_route()
        return np.array([at for at in np.unique(pairs) if not route.fields_file(self.scans[at]).exists()], int)

    def map_to_template(self, scans: np.ndarray) -> None:
        route, problems = self.template_route(), Problems()
        for at in scans:
            with problems.collected(self.scans[at].id):
                route.mapping(self.scans[at])
        problems.raise_any()

    def compute(self, pairs: np.ndarray, plan: str, planned: int) -> None:
        """Register and store `pairs`, one batch of a `plan` of `planned` pairs. A failed pair costs no other."""
        batch = f"{plan}-{digest(pairs)[:8]}"
        # Only an earlier attempt at this same batch can hold pairs that the plan did not see.
        pairs = pairs[~self.store.stored(self.digests, batch)[tuple(pairs.T)]]
        if not len(pairs):
            return
        route, failures = self.route(), Problems()
        progress = Progress("Pairs registered", planned)
        with self.store.appending(batch) as append:
            for i, j in pairs.tolist():
                with failures.collected():
                    append(self.digests[i], self.digests[j], _measured(route, self.scans[i], self.scans[j]))
                if progress.is_due:
                    progress.update(self.store.count(plan))
        if failures.found:
            failures.add("The other pairs are stored. Run again to retry these, or leave their scans out.")
        failures.raise_any()


def _measured(route: Route, first: Entry, second: Entry) -> np.ndarray:
    """Any failure but a full disk becomes an error that names the pair."""
    try:
        values = route(first, second)
        if not np.isfinite(values).all():
            raise ArithmeticError("the field is not finite")
    except Exception as error:
        if is_full_disk(error):
            raise
        log.debug("The cause of a failed pair:", exc_info=True)
        raise InputError(f"Registering {first.id} with {second.id} failed: {error}") from error
    return values
