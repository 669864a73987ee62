"""The jobs that share out the scans, prepare them, and collect them again."""

from dataclasses import dataclass

from brainkin.cohort.cells import identity
from brainkin.errors import Problems
from brainkin.files import read_record, write_record
from brainkin.layout import Layout
from brainkin.mri import agreement
from brainkin.mri.cache import Entry, ScanCache
from brainkin.mri.costs import ATLAS_BATCHES
from brainkin.mri.sources import Source
from brainkin.settings import Mri


@dataclass(frozen=True)
class ScanList:
    mri: Mri
    scans: list[list[Source]]  # by batch
    atlases: list[list[Source]]


@dataclass(frozen=True)
class PreparedBatch:
    """Faults are recorded and not raised, so that those of all batches are listed together."""

    entries: list[Entry]
    problems: list[str]


@dataclass(frozen=True)
class PreparedStudy:
    mri: Mri
    entries: list[Entry]


def list_scans(layout: Layout, mri: Mri, scans: list[Source], atlases: list[Source], n_batches: int) -> None:
    write_record(layout.scan_list, ScanList(mri, _dealt(scans, n_batches), _dealt(atlases, ATLAS_BATCHES)))


def prepare_atlases(layout: Layout, batch: int) -> None:
    listed = read_record(layout.scan_list, ScanList)
    entries = ScanCache(listed.mri, layout.scan_cache).of_atlases().add_all(listed.atlases[batch])
    write_record(layout.atlas_batch(batch), PreparedBatch(entries, []))


def prepare(layout: Layout, batch: int) -> None:
    listed, problems = read_record(layout.scan_list, ScanList), Problems()
    entries = scan_cache(layout, listed.mri).add_all(listed.scans[batch], problems)
    write_record(layout.prepared_batch(batch), PreparedBatch(entries, problems.found))


def collect_scans(layout: Layout, mri: Mri, batch_files: list[str]) -> None:
    """Join the prepared batches, or raise every problem in them and between them."""
    batches, problems = [read_record(path, PreparedBatch) for path in batch_files], Problems()
    problems.add(*sorted(problem for batch in batches for problem in batch.problems))
    entries = sorted((entry for batch in batches for entry in batch.entries), key=lambda entry: identity(entry.id))
    if len(entries) > 1 and mri.align == "none":
        problems.add(*agreement.off_grid_problems(entries, entries))
    if len(entries) > 1 and mri.methods:
        problems.add(*agreement.duplicate_scan_problems(entries, scan_cache(layout, mri)))
    problems.raise_any()
    write_record(layout.prepared_scans, PreparedStudy(mri, entries))


def scan_cache(layout: Layout, mri: Mri) -> ScanCache:
    """With the study's atlases, which must have been prepared."""
    batches = [read_record(layout.atlas_batch(at), PreparedBatch) for at in range(ATLAS_BATCHES) if mri.atlas_table]
    atlases = [entry for batch in batches for entry in batch.entries]
    return ScanCache(mri, layout.scan_cache, atlases, layout.made_labels)


def _dealt(sources: list[Source], n_batches: int) -> list[list[Source]]:
    return [sources[batch::n_batches] for batch in range(n_batches)]
