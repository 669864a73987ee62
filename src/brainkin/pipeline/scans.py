"""What the jobs on scans share."""

import shutil
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from brainkin.common.batching import job_count
from brainkin.common.files import read_record
from brainkin.common.paths import SCANS, Layout
from brainkin.common.progress import duration, log
from brainkin.common.schemes import Scheme
from brainkin.errors import Problems
from brainkin.mri.preparation.cache import ScanCache
from brainkin.mri.preparation.checking import Pictures
from brainkin.mri.preparation.records import CachedScan
from brainkin.results.claiming import publishing
from brainkin.studies.plan import Batches, PairBatches

if TYPE_CHECKING:
    from brainkin.mri.pairs.scan_pairs import Pairs


def listed_scans(batches: Iterable[str]) -> list[CachedScan]:
    return [scan for batch in batches for scan in read_record(batch, list[CachedScan])]


@contextmanager
def refusing(layout: Layout, scheme: Scheme) -> Iterator[tuple[Problems, Pictures]]:
    """The problems are raised at the end, once the pictures of the refused scans are in the results."""
    problems = Problems()
    with publishing(layout, SCANS) as staged:
        yield problems, Pictures(scheme, staged(layout.refused), layout.refused.absolute())
    problems.raise_any()


def publish_labels(cache: ScanCache, scans: dict[Path, CachedScan], layout: Layout) -> None:
    """`scans` go by where their made labels belong."""
    with publishing(layout, SCANS) as staged:
        for path, scan in scans.items():
            if not cache.made_labels(scan.file).exists():
                cache.add(scan.source)
            shutil.copyfile(cache.made_labels(scan.file), staged(path))


def share_out(pairs: Pairs, n_unmapped: int, n_missing: int) -> PairBatches:
    each = pairs.seconds_each("direct")
    to_template = Batches(job_count(n_unmapped, each), n_unmapped * each)
    compare = Batches(pairs.batch_count(n_missing), n_missing * pairs.seconds_each(pairs.registration.route))
    message = "To do: %d registrations to the template and %d pairs in %d jobs, about %s of CPU time."
    log.info(
        message,
        n_unmapped,
        n_missing,
        to_template.count + compare.count,
        duration(to_template.seconds + compare.seconds),
    )
    return PairBatches(uuid.uuid4().hex[:8], to_template, compare)
