"""The jobs that plan the pairs that the store lacks, and measure them."""

import shutil
import uuid

import numpy as np

from brainkin.files import read_arrays, read_json, read_record, write_arrays, write_json, write_text
from brainkin.layout import Layout
from brainkin.mri import costs
from brainkin.mri.pairs import Pairs
from brainkin.progress import duration, log
from brainkin.study.preparing import PreparedStudy, scan_cache


def load_pairs(layout: Layout) -> Pairs:
    study = read_record(layout.prepared_scans, PreparedStudy)
    return Pairs(scan_cache(layout, study.mri), study.entries, study.mri.store or layout.pair_store)


def plan(layout: Layout) -> None:
    """Write what is left to do, and in how many batches."""
    pairs = load_pairs(layout)
    missing = pairs.missing()
    unmapped = pairs.unmapped(missing)
    map_seconds = len(unmapped) * pairs.seconds_each("direct")
    compare_seconds = len(missing) * pairs.seconds_each(pairs.mri.registration.route)
    cost = duration(map_seconds + compare_seconds)
    log.info(
        "To do: %d registrations to the template and %d pairs, about %s of CPU time.", len(unmapped), len(missing), cost
    )
    steps = {
        "map": _step(costs.job_count(len(unmapped), pairs.seconds_each("direct")), map_seconds),
        "compare": _step(pairs.batch_count(len(missing)), compare_seconds),
    }
    shutil.rmtree(layout.batch_markers, ignore_errors=True)
    write_arrays(layout.planned_pairs, pairs=missing, unmapped=unmapped)
    write_json(layout.plan, {"id": uuid.uuid4().hex[:8], **steps})


def map_to_template(layout: Layout, batch: int) -> None:
    planned, unmapped = read_json(layout.plan), read_arrays(layout.planned_pairs)["unmapped"]
    load_pairs(layout).map_to_template(unmapped[batch :: planned["map"]["batches"]])
    write_text(layout.mapped_batch(batch), "")


def compare(layout: Layout, batch: int) -> None:
    planned, missing = read_json(layout.plan), read_arrays(layout.planned_pairs)["pairs"]
    own = np.array_split(missing, planned["compare"]["batches"])[batch]
    load_pairs(layout).compute(own, planned["id"], len(missing))
    write_text(layout.compared_batch(batch), "")


def _step(n_batches: int, seconds: float) -> dict[str, float]:
    return {"batches": n_batches, "seconds_each": seconds / max(n_batches, 1)}
