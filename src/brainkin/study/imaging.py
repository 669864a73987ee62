"""The image stages as steps from files to files.

The costly ones run as `python -m brainkin.study.imaging STEP RESULTS LOG BATCH`. Snakemake reruns a `script:` rule
when the package is reinstalled, but not a `shell:` rule.
"""

import shutil
import sys
import uuid
from pathlib import Path

import numpy as np

from brainkin.errors import Problems
from brainkin.files import DAMAGED, read_arrays, read_json, write_arrays, write_json, write_text
from brainkin.imaging.prepared import PreparedScan
from brainkin.layout import Layout
from brainkin.mri import agreement, costs
from brainkin.mri.gather import gather
from brainkin.mri.pairs import Pairs
from brainkin.mri.scans import Entry, Preparer, atlas_settings
from brainkin.mri.sources import Source
from brainkin.progress import duration, log
from brainkin.settings import Mri
from brainkin.study.inputs import Inputs
from brainkin.study.jobs import logged
from brainkin.study.planning import ATLAS_BATCHES


def list_scans(inputs: Inputs, n_batches: int) -> None:
    assert inputs.settings.mri
    listed = {
        "mri": inputs.settings.mri.model_dump(mode="json"),
        "scans": [[vars(source) for source in inputs.sources[batch::n_batches]] for batch in range(n_batches)],
        "atlases": [[vars(atlas) for atlas in inputs.atlases[batch::ATLAS_BATCHES]] for batch in range(ATLAS_BATCHES)],
    }
    write_json(inputs.layout.scan_list, listed)


def prepare_atlases(layout: Layout, batch: int) -> None:
    listed = read_json(layout.scan_list)
    preparer = Preparer(atlas_settings(Mri.model_validate(listed["mri"])), layout.scan_cache)
    write_json(
        layout.atlas_batch(batch), preparer.sound_entries([Source.from_json(row) for row in listed["atlases"][batch]])
    )


def load_atlases(layout: Layout) -> list[Entry]:
    batches = range(ATLAS_BATCHES if any(read_json(layout.scan_list)["atlases"]) else 0)
    return [entry for batch in batches for entry in read_json(layout.atlas_batch(batch))]


def prepare(layout: Layout, batch: int) -> None:
    preparer, batches = _preparer(layout)
    write_json(layout.prepared_batch(batch), preparer.entries(batches[batch]))


def _preparer(layout: Layout) -> tuple[Preparer, list[list[Source]]]:
    listed = read_json(layout.scan_list)
    preparer = Preparer(Mri.model_validate(listed["mri"]), layout.scan_cache, load_atlases(layout), layout.made_labels)
    return preparer, [[Source.from_json(row) for row in batch] for batch in listed["scans"]]


def _mend_scans(layout: Layout, entries: list[Entry]) -> None:
    """Prepare again any scan that was damaged after its batch had finished."""
    for entry in entries:
        try:
            PreparedScan.load(layout.scan_cache / entry["file"])
        except DAMAGED:
            preparer, batches = _preparer(layout)
            preparer.sound_entries([source for batch in batches for source in batch if source.id == entry["id"]])


def plan(inputs: Inputs, prepared: list[str]) -> None:
    """List all the scans' problems, or else the pairs that the store lacks."""
    layout, mri, cohort = inputs.layout, inputs.settings.mri, inputs.cohorts["mri"]
    assert mri
    by_id = {entry["id"]: entry for path in prepared for entry in read_json(path)}
    problems = Problems()
    problems.add(*(problem for name in cohort.ids for problem in by_id[name]["problems"]))
    sound = np.array([not by_id[name]["problems"] for name in cohort.ids])
    entries = [by_id[name] for name in cohort.ids[sound]]
    if len(entries) > 1:
        problems.add(*(agreement.off_grid_problems(entries) if mri.align == "none" else []))
        if mri.methods:
            problems.add(*agreement.duplicate_scan_problems(entries, cohort.people[sound], layout.scan_cache))
    problems.raise_any()
    write_json(layout.prepared_scans, {"mri": mri.model_dump(mode="json"), "entries": entries})
    pairs = load_pairs(layout)
    missing = pairs.missing()
    unmapped = pairs.unmapped(missing)
    work = {
        "compare": (pairs.batch_count(len(missing)), len(missing) * pairs.seconds_each(mri.registration.route)),
        "map": (
            costs.job_count(len(unmapped), pairs.seconds_each("direct")),
            len(unmapped) * pairs.seconds_each("direct"),
        ),
    }
    cost = duration(sum(seconds for _, seconds in work.values()))
    log.info(
        "To do: %d registrations to the template and %d pairs, about %s of CPU time.", len(unmapped), len(missing), cost
    )
    shutil.rmtree(layout.compared_batch(0).parent, ignore_errors=True)
    write_arrays(layout.planned_pairs, pairs=missing, unmapped=unmapped)
    steps = {
        step: {"batches": count, "seconds_each": seconds / max(count, 1)} for step, (count, seconds) in work.items()
    }
    write_json(layout.plan, {"id": uuid.uuid4().hex[:8], **steps})


def load_pairs(layout: Layout) -> Pairs:
    prepared = read_json(layout.prepared_scans)
    mri = Mri.model_validate(prepared["mri"])
    return Pairs(mri, prepared["entries"], layout.scan_cache, mri.store or layout.pair_store)


def map_to_template(layout: Layout, batch: int) -> None:
    pairs, planned = load_pairs(layout), read_json(layout.plan)
    scans = read_arrays(layout.planned_pairs)["unmapped"][batch :: planned["map"]["batches"]]
    _mend_scans(layout, [pairs.scans[at] for at in scans])
    pairs.map_to_template(scans)
    write_text(layout.mapped_batch(batch), "")


def compare(layout: Layout, batch: int) -> None:
    pairs, planned, missing = load_pairs(layout), read_json(layout.plan), read_arrays(layout.planned_pairs)["pairs"]
    own = np.array_split(missing, planned["compare"]["batches"])[batch]
    _mend_scans(layout, [pairs.scans[at] for at in np.unique(own)])
    pairs.compute(own, planned["id"], len(missing))
    write_text(layout.compared_batch(batch), "")


def write_divergences(layout: Layout) -> None:
    gather(load_pairs(layout)).save(layout.divergences)


if __name__ == "__main__":
    step, results, log_file, number = sys.argv[1:]
    with logged(log_file, Layout(Path(results))):
        {"atlases": prepare_atlases, "prepare": prepare, "map": map_to_template, "compare": compare}[step](
            Layout(Path(results)), int(number)
        )
