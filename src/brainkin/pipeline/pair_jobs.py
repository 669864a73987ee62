"""The jobs that plan the pairs that the store lacks, and measure them."""

import shutil
import uuid

import numpy as np

from brainkin.batching import job_count
from brainkin.features.divergences import FEATURE_SET
from brainkin.files import read_arrays, read_record, write_arrays, write_json, write_text
from brainkin.mri.pairs.divergences import Divergences
from brainkin.mri.pairs.scan_pairs import Pairs, gather
from brainkin.paths import Layout
from brainkin.progress import duration, log
from brainkin.results.plan import Batches, PairBatches
from brainkin.results.stored import Stored


def pairs_of(stored: Stored) -> Pairs:
    return FEATURE_SET.options(stored.plan.settings).pairs(stored.prepared_scans, stored.layout)


def plan_pairs(stored: Stored) -> None:
    """Write what is left to do, and in how many batches."""
    pairs, layout = pairs_of(stored), stored.layout
    missing = pairs.missing()
    unmapped = pairs.unmapped(missing)
    map_seconds = len(unmapped) * pairs.seconds_each("direct")
    compare_seconds = len(missing) * pairs.seconds_each(pairs.registration.route)
    to_template = Batches(job_count(len(unmapped), pairs.seconds_each("direct")), map_seconds)
    compare = Batches(pairs.batch_count(len(missing)), compare_seconds)
    seconds, jobs = map_seconds + compare_seconds, to_template.count + compare.count
    message = "To do: %d registrations to the template and %d pairs in %d jobs, about %s of CPU time (%d s)."
    log.info(message, len(unmapped), len(missing), jobs, duration(seconds), seconds)
    shutil.rmtree(layout.batch_markers, ignore_errors=True)
    write_arrays(layout.planned_pairs, pairs=missing, unmapped=unmapped)
    write_json(layout.pair_batches, PairBatches(uuid.uuid4().hex[:8], to_template, compare))


def map_to_template(stored: Stored, batch: int) -> None:
    layout = stored.layout
    planned, unmapped = read_record(layout.pair_batches, PairBatches), read_arrays(layout.planned_pairs)["unmapped"]
    pairs_of(stored).map_to_template(unmapped[batch :: planned.to_template.count])
    write_text(layout.mapped_batch(batch), "")


def compare(stored: Stored, batch: int) -> None:
    layout = stored.layout
    planned, missing = read_record(layout.pair_batches, PairBatches), read_arrays(layout.planned_pairs)["pairs"]
    pairs_of(stored).compute(np.array_split(missing, planned.compare.count)[batch], planned.id, len(missing))
    write_text(layout.compared_batch(batch), "")


def gather_pairs(stored: Stored) -> None:
    gather(pairs_of(stored)).save(stored.layout.measurements("divergences"))


def write_divergences(stored: Stored, new: Layout) -> None:
    Divergences.load(stored.layout.measurements("divergences")).save(new.divergences)
