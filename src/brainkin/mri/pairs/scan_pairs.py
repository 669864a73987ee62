"""Compute the pairs that the store lacks and gather them, or compare new scans with known ones."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from brainkin.common.batching import job_count
from brainkin.common.files import digest
from brainkin.common.parallel import each, each_checked
from brainkin.common.progress import Progress, log
from brainkin.common.schemes import DIVERGENCES, MEASURES, Scheme, feature_names, pair_shape
from brainkin.config.settings import Registration
from brainkin.errors import InputError, Problems, is_full_disk
from brainkin.mri import costs
from brainkin.mri.pairs import FIELDS_VERSION, algorithms
from brainkin.mri.pairs.divergences import Divergences
from brainkin.mri.pairs.routes import TILE, DirectRoute, Route, Template, TemplateRoute, fields_file
from brainkin.mri.pairs.store import PairStore
from brainkin.mri.preparation.cache import PreparedScans, ScanCache
from brainkin.mri.preparation.records import CachedScan

# A worker takes about half of this to start.
SECONDS_WORTH_A_PROCESS = 4


def route_of(cache: ScanCache, registration: Registration, template: Template | None, fields: Path) -> Route:
    """`fields` is the folder that keeps each scan's way to the template, if there is one."""
    return TemplateRoute(cache, registration, template, fields) if template else DirectRoute(cache, registration)


def seconds_each(scans: list[CachedScan], engine: str, route: str) -> float:
    return costs.pair_seconds(engine, route, np.full(3, np.cbrt(np.mean([scan.region_voxels for scan in scans]))))


@dataclass(frozen=True)
class Pairs:
    """The pairs among some prepared scans. A pair is two positions in `scans`."""

    prepared: PreparedScans
    registration: Registration
    store_root: Path

    @cached_property
    def scans(self) -> list[CachedScan]:
        """The distinct scans in the order of their digests, so that content alone orients a pair."""
        by_digest = {scan.digest: scan for scan in self.prepared.scans}
        return [by_digest[key] for key in sorted(by_digest)]

    @cached_property
    def digests(self) -> list[str]:
        return [scan.digest for scan in self.scans]

    @property
    def scheme(self) -> Scheme:
        return self.prepared.cache.settings.scheme

    @cached_property
    def template(self) -> Template | None:
        if self.registration.route != "template":
            return None
        return Template.of(self.registration.template, self.prepared.cache.settings)

    @cached_property
    def store(self) -> PairStore:
        settings = algorithms(self.registration)
        if self.template:
            settings |= {"template": self.template.digest, "fields": FIELDS_VERSION}
        return PairStore(self.store_root, settings, pair_shape(self.scheme))

    @property
    def fields(self) -> Path:
        return self.store.folder / "fields"

    def route(self) -> Route:
        return route_of(self.prepared.cache, self.registration, self.template, self.fields)

    def seconds_each(self, route: str) -> float:
        return seconds_each(self.scans, self.registration.engine, route)

    def missing(self) -> np.ndarray:
        """(pair, 2), tile by tile."""
        first, second = np.nonzero(np.triu(~self.store.stored(self.digests), 1))
        return np.column_stack([first, second])[np.lexsort((second // TILE, first // TILE))].astype(np.int32)

    def batch_count(self, n_pairs: int) -> int:
        registration = self.registration
        if registration.pairs_per_job != "auto":
            return math.ceil(n_pairs / registration.pairs_per_job)
        if (registration.engine, registration.route) == ("ants", "direct"):
            return n_pairs
        return job_count(n_pairs, self.seconds_each(registration.route))

    def unmapped(self, pairs: np.ndarray) -> np.ndarray:
        """The scans of these pairs that have yet to be registered to the template."""
        if not self.template:
            return np.empty(0, int)
        return np.array([at for at in np.unique(pairs) if not fields_file(self.fields, self.scans[at]).exists()], int)

    def map_to_template(self, scans: np.ndarray) -> None:
        assert self.template
        route = TemplateRoute(self.prepared.cache, self.registration, self.template, self.fields)
        problems = Problems()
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


def _measured(route: Route, first: CachedScan, second: CachedScan) -> np.ndarray:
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


def gather(pairs: Pairs) -> Divergences:
    """The study's matrices. Pairs that were damaged or deleted since they were planned are registered again."""
    if len(missing := pairs.missing()):
        pairs.compute(missing, "gather", len(missing))
    n, structures = len(pairs.digests), list(pairs.scheme)
    table = np.zeros((len(MEASURES), len(structures), n, n), np.float32)
    table[MEASURES.index("registered_dice")] = 1
    for first, second, values in pairs.store.read(pairs.digests):
        table[:, :, first, second], table[:, :, second, first] = np.moveaxis(values, 0, -1)
    by_content = Divergences(
        subjects=np.array(pairs.digests),
        features=np.array(feature_names(pairs.scheme)),
        values=table[: len(DIVERGENCES)].reshape(-1, n, n).astype(float),
        registered_dice=table[MEASURES.index("registered_dice")].mean(axis=0, dtype=float),
        folded_voxels=table[MEASURES.index("folded_voxels")].sum(axis=0).astype(np.int32),
        structures=np.array(structures),
        volumes=np.array([scan.volumes for scan in pairs.scans]),
    )
    by_id = by_content.of(np.array([scan.digest for scan in pairs.prepared.scans]))
    return replace(by_id, subjects=np.array(pairs.prepared.ids))


@dataclass(frozen=True)
class NewPairs:
    """Each new scan with each known one. Their numbers are not stored."""

    new: PreparedScans
    known: list[CachedScan]  # in the same cache
    registration: Registration
    template: Template | None
    fields: Path

    def divergences(self, cores: int) -> np.ndarray:
        """(side, feature, new scan, known scan), with the new scan's own side first."""
        if self.template:
            problems, named = Problems(), [(scan.id, scan) for scan in self.new.scans]
            workers = self._workers(len(named), "direct", cores)
            each_checked("Scans registered to the template", self._map, named, problems, workers)
            problems.raise_any()
        workers = self._workers(len(self.new.scans) * len(self.known), self.registration.route, cores)
        count = min(workers * math.ceil(len(self.known) / (workers * TILE)), len(self.known))
        tiles = [[self.known[at] for at in tile] for tile in np.array_split(range(len(self.known)), count)]
        measured = np.concatenate(each("Groups of training scans compared", self._compare, tiles, workers), axis=1)
        return measured.reshape(*measured.shape[:3], -1).transpose(2, 3, 0, 1)

    def _workers(self, n_tasks: int, route: str, cores: int) -> int:
        seconds = n_tasks * seconds_each(self.known, self.registration.engine, route)
        return max(min(cores, int(seconds / SECONDS_WORTH_A_PROCESS)), 1)

    def _map(self, scan: CachedScan) -> None:
        assert self.template
        TemplateRoute(self.new.cache, self.registration, self.template, self.fields).mapping(scan)

    def _compare(self, tile: list[CachedScan]) -> np.ndarray:
        route = route_of(self.new.cache, self.registration, self.template, self.fields)
        return np.array([[route(new, old)[:, : len(DIVERGENCES)] for old in tile] for new in self.new.scans])
