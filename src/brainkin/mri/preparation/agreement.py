"""Checks that need all of a study's scans at once. They work on small sketches, which `brainkin check` can make too."""

import tempfile
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
from joblib import cpu_count

from brainkin.common.parallel import each_checked
from brainkin.common.progress import log
from brainkin.common.wording import first_of
from brainkin.config.settings import Confirmed, Mri, Preparation
from brainkin.errors import Problems
from brainkin.mri.costs import ScanSize
from brainkin.mri.images.grid import Box, median_box
from brainkin.mri.images.prepared import PreparedScan
from brainkin.mri.images.volume import Volume
from brainkin.mri.preparation import pose, resampling
from brainkin.mri.preparation.cache import ScanCache
from brainkin.mri.preparation.checking import Pictures, confirming, read_checked
from brainkin.mri.preparation.records import CachedScan
from brainkin.mri.preparation.resampling import tissue_box, whole_brain
from brainkin.mri.sources import Source
from brainkin.tables.cells import quoted

OFF_GRID_MM = 20
# Between what a re-saved copy of a scan reaches and what a rescan of the same head does.
SAME_SCAN_CORRELATION = 0.996
# One minus the correlation, as a share of that with strangers who are near: up to 0.12 for real rescans, and nearly
# always over 0.5 for real strangers. The eighth nearest is a stranger even for a person with many visits.
RESCAN_SHARE, STRANGER_RANK = 0.3, 8
# A large cohort may hold a pair of twins. So few cannot move a figure by half a point, whoever they are.
NEGLIGIBLE_SHARE = 0.005
# A scan's longest voxel side as a multiple of the others'. Slices of 2 mm raise the curvature at 1 mm by a tenth.
COARSER = 1.6
THUMBNAIL_VOXELS, ROWS_AT_ONCE = 20_000, 500
MOST_READ_AT_ONCE = 8  # Each takes about 300 MB.
SCANS_WORTH_A_PROCESS = 10
MOST_NAMED = 5


@dataclass(frozen=True)
class Sketch:
    source: Source
    centre: np.ndarray  # of the structures, or else of the tissue
    spacing: float  # of its file; 0 if that is unknown
    box: Box
    image: np.ndarray

    @classmethod
    def of(
        cls, source: Source, scan: PreparedScan, centre: np.ndarray, spacing: float, settings: Preparation
    ) -> Sketch:
        aligned, corners = Volume(scan.image, scan.extent.affine(scan.voxel_size)), scan.region.corners(scan.voxel_size)
        step = max(settings.voxel_size, 3 if settings.uses_mni else 2)
        box = Box.around(corners, 0, step)
        points = np.clip((np.indices(box.shape).reshape(3, -1).T + box.start) * step, *corners)
        return cls(source, centre, spacing, box, aligned.at(points).reshape(box.shape).astype(np.float32))


@dataclass(frozen=True)
class SameHead:
    first: Source
    second: Source
    is_copy: bool  # of one scan, however it was saved


def sketches_of(scans: list[CachedScan], cache: ScanCache) -> list[Sketch]:
    return [sketch_of(cached, cache.load(cached), cache.settings) for cached in scans]


def sketch_of(cached: CachedScan, scan: PreparedScan, settings: Preparation) -> Sketch:
    return Sketch.of(cached.source, scan, np.array(cached.centre), cached.source_spacing, settings)


def cohort_problems(sketches: list[Sketch], mri: Mri, confirmed: Confirmed, pictures: Pictures) -> list[str]:
    problems = [
        f"{source.id}: {pictures.shown(source, problem)}" for source, problem in misfits(sketches, sketches, mri)
    ]
    if problems or not mri.methods:
        return problems
    pairs = same_heads(sketches, np.array([sketch.source.person for sketch in sketches]))
    are_few = 2 * len(pairs) < NEGLIGIBLE_SHARE * len(sketches)
    for pair in pairs:
        first, second = pair.first, pair.second
        both, fix = f"{first.id} and {second.id}", "give both the same value in the person column"
        if pair.is_copy:
            problems.append(f"{both} are the same scan, which would leak across folds. Remove one, or {fix}.")
        elif confirmed.differ(first.id, second.id):
            continue
        elif are_few:
            log.warning("Note: %s are unusually alike. If they are one person, %s.", both, fix)
        else:
            problems.append(
                f"{both} are as alike as two scans of one head, which would leak across folds. If so, {fix}. If they "
                f"are twins, add `confirmed: {{different_people: [[{quoted(first.id)}, {quoted(second.id)}]]}}`."
            )
    return problems


def misfits(sketches: list[Sketch], others: list[Sketch], settings: Preparation) -> list[tuple[Source, str]]:
    """The scans that differ from the others in place, in resolution or in contrast."""
    place = np.median([other.centre for other in others], axis=0)
    spacing = max(float(np.median([other.spacing for other in others])), settings.voxel_size, 1)
    box = median_box([other.box for other in others])
    usual, found = np.median(_thumbnails(others[:: len(others) // 50 + 1], box), axis=0), []
    for sketch in sketches:
        source, settle = sketch.source, confirming(sketch.source)
        if settings.align == "none" and (distance := np.linalg.norm(sketch.centre - place)) > OFF_GRID_MM:
            advice = "`align: none` needs scans that are already aligned; use `affine`, or `centre` for crops."
            found.append((source, f"it lies {distance:.0f} mm from the other scans. {advice}"))
        elif source.is_confirmed:
            continue
        elif others[0].spacing and sketch.spacing > COARSER * spacing:
            sides = f"its voxels are {sketch.spacing:.3g} mm long, and the others' {spacing:.3g}"
            found.append((source, f"it is too coarse: {sides}. {settle}"))
        elif _tissue_correlation(_thumbnails([sketch], box)[0], usual) < -0.1:
            found.append(
                (source, f"it has another contrast than the other scans: it is dark where they are bright. {settle}")
            )
    return found


def same_heads(sketches: list[Sketch], groups: np.ndarray) -> list[SameHead]:
    """Pairs from different groups that show one head."""
    unit = _thumbnails(sketches, median_box([sketch.box for sketch in sketches]))
    unit -= unit.mean(axis=1, keepdims=True)
    unit /= np.maximum(np.linalg.norm(unit, axis=1, keepdims=True), 1e-9)
    # Among few scans it is the middle one, since beside one very atrophic brain all others look like one head.
    rank = min(STRANGER_RANK, len(unit) - 1, max(2, len(unit) // 2))
    strangers, candidates = np.empty(len(unit)), []
    for start in range(0, len(unit), ROWS_AT_ONCE):
        rows = slice(start, start + ROWS_AT_ONCE)
        unlikeness = 1 - unit[rows] @ unit.T
        strangers[rows] = np.partition(unlikeness, rank, axis=1)[:, rank].clip(1e-9)
        is_near = unlikeness < np.maximum(RESCAN_SHARE * strangers[rows, None], 1 - SAME_SCAN_CORRELATION)
        candidates += [
            (start + i, j, unlikeness[i, j]) for i, j in np.argwhere(is_near & (groups[rows, None] != groups))
        ]
    pairs = []
    for i, j, gap in candidates:
        is_copy = bool(gap < 1 - SAME_SCAN_CORRELATION)
        if i < j and (is_copy or gap < RESCAN_SHARE * strangers[j]):
            pairs.append(SameHead(sketches[i].source, sketches[j].source, is_copy))
    return pairs


def _thumbnails(sketches: list[Sketch], box: Box) -> np.ndarray:
    step = max(1, round((np.prod(box.shape) / THUMBNAIL_VOXELS) ** (1 / 3)))
    images = (
        sketch.box.take(sketch.image, box) if min((sketch.box & box).shape) > 0 else np.zeros(box.shape)
        for sketch in sketches
    )
    return np.array([image[::step, ::step, ::step].ravel() for image in images], np.float32)


def _tissue_correlation(first: np.ndarray, second: np.ndarray) -> float:
    is_tissue = (first > 0) & (second > 0)
    return pose.correlation(first[is_tissue], second[is_tissue])


@dataclass(frozen=True)
class Surveyed:
    id: str
    sketch: Sketch | None  # None if the scan's place depends on labels that are yet to be made
    size: ScanSize
    sides_mended: bool = False


def survey(
    sources: list[Source], atlases: list[Source], mri: Mri, confirmed: Confirmed, problems: Problems
) -> ScanSize | None:
    """Prepare the scans as a run would, and keep only what it would refuse. Returns their usual size.

    Pictures of refused ones are left in a folder that the problems name.
    """
    folder = Path(tempfile.mkdtemp(prefix="brainkin-refused-"))
    pictures = Pictures(mri.scheme, folder, folder)
    surveyed = _each(
        partial(pictures.showing_refusals, partial(_surveyed, settings=mri.preparation)), sources, problems
    )
    _each(partial(_surveyed, settings=mri.for_atlases()), atlases, problems)
    if mended := [scan.id for scan in surveyed if scan.sides_mended]:
        problems.notes.append(
            f"Some labels of {', '.join(first_of(mended, MOST_NAMED, 'scans'))} have the other hemisphere's numbers. "
            "They are given those of the side on which they lie."
        )
    sketches = [scan.sketch for scan in surveyed if scan.sketch]
    if len(sketches) > 1:
        problems.add(*cohort_problems(sketches, mri, confirmed, pictures))
    with suppress(OSError):  # It holds pictures.
        folder.rmdir()
    return ScanSize.median([scan.size for scan in surveyed]) if surveyed else None


def _each(work: partial, sources: list[Source], problems: Problems) -> list[Surveyed]:
    cores = min(cpu_count(), MOST_READ_AT_ONCE, len(sources) // SCANS_WORTH_A_PROCESS)
    return each_checked("Scans checked", work, [(source.id, source) for source in sources], problems, cores)


def _surveyed(source: Source, settings: Preparation) -> Surveyed:
    checked = read_checked(source, settings)
    size = replace(ScanSize.of_whole_brains(settings), stripped_share=checked.was_stripped)
    if settings.segment and not settings.uses_mni:
        return Surveyed(source.id, None, size)
    if settings.segment:
        resampling.transform_to_grid(checked.brain, None, settings, checked.fit)  # It may fail.
    if checked.structures:
        scan = resampling.prepare_labelled(checked, settings)
    else:
        scan = whole_brain(checked.brain, settings, checked.fit)
    if not settings.uses_mni:
        tissue = tissue_box(checked.brain.moved(scan.to_grid), settings.voxel_size)
        size = ScanSize.of(scan.region, tissue, settings, checked.was_stripped)
    sketch = Sketch.of(source, scan, scan.centre, checked.spacing, settings)
    return Surveyed(source.id, sketch, size, checked.sides_mended)
