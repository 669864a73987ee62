"""Prepare a study's scans as a run would, and keep only what it would refuse, and their size."""

import tempfile
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from joblib import cpu_count

from brainkin.config.settings import Confirmed, Mri, Preparation
from brainkin.errors import Problems
from brainkin.mri.preparation import agreement, resampling
from brainkin.mri.preparation.checking import read_checked
from brainkin.mri.preparation.refusals import Pictures
from brainkin.mri.preparation.scan_size import ScanSize
from brainkin.mri.preparation.whole_brain import tissue_box, whole_brain
from brainkin.mri.sources import Source
from brainkin.parallel import each_checked
from brainkin.wording import first_of

# Each takes about 300 MB.
MOST_READ_AT_ONCE = 8
SCANS_WORTH_A_PROCESS = 10
MOST_NAMED = 5


@dataclass(frozen=True)
class Surveyed:
    id: str
    sketch: agreement.Sketch | None  # None if the scan's place depends on labels that are yet to be made
    size: ScanSize
    sides_mended: bool = False


def survey(
    sources: list[Source], atlases: list[Source], mri: Mri, confirmed: Confirmed, problems: Problems
) -> ScanSize | None:
    """Returns the scans' usual size. Pictures of refused ones are left in a folder that the problems name."""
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
        problems.add(*agreement.cohort_problems(sketches, mri, confirmed, pictures))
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
    sketch = agreement.Sketch.of(source, scan, scan.centre, checked.spacing, settings)
    return Surveyed(source.id, sketch, size, checked.sides_mended)
