"""Read a scan's files, and refuse whatever can be told to be wrong without aligning them."""

from dataclasses import dataclass

from brainkin.errors import InputError, Problems
from brainkin.imaging import extraction, plausibility
from brainkin.imaging.reading import read_labels, read_volume
from brainkin.imaging.structures import Structures
from brainkin.imaging.volume import Volume
from brainkin.mri.sources import Source
from brainkin.parallel import available_cores, each_checked
from brainkin.settings import Mri

# Each takes about 300 MB.
MOST_READ_AT_ONCE = 8
SCANS_WORTH_A_PROCESS = 10


@dataclass(frozen=True)
class CheckedScan:
    image: Volume  # under its mask, if it has one
    structures: Structures | None  # None if they are yet to be segmented
    needs_stripping: bool

    def brain(self) -> Volume:
        return extraction.stripped(self.image) if self.needs_stripping else self.image


def read_checked(source: Source, mri: Mri) -> CheckedScan:
    """Raises the faults of all of the scan's files together."""
    problems = Problems()
    image, mask, structures, needs_stripping = None, None, None, False
    with problems.collected():
        image = read_volume(source.t1w)
    with problems.collected():
        mask = read_volume(source.mask) if source.mask else None
    if image and mri.needs_whole_brain:
        with problems.collected(str(source.t1w)):
            needs_stripping = extraction.needs_stripping(image, has_mask=bool(source.mask))
    if source.labels:
        with problems.collected():
            structures = checked_structures(read_labels(source.labels), image, mri, str(source.labels))
    problems.raise_any()
    assert image
    return CheckedScan(extraction.masked(image, mask) if mask else image, structures, needs_stripping)


def checked_structures(labels: Volume, image: Volume | None, mri: Mri, name: str) -> Structures:
    """Each check makes sense only once those before it have passed."""
    structures = Structures.of(labels, mri.scheme)
    problems = plausibility.label_problems(structures)
    if image and not problems:
        problems = plausibility.coverage_problems(image, structures)
    if image and not problems and mri.check_label_fit:
        problems = plausibility.fit_problems(image, structures)
    if problems:
        raise InputError(*(f"{name}: {problem}" for problem in problems))
    return structures


def check_sources(sources: list[Source], mri: Mri, problems: Problems) -> None:
    def check(source: Source) -> None:
        read_checked(source, mri)

    cores = min(available_cores(), MOST_READ_AT_ONCE, len(sources) // SCANS_WORTH_A_PROCESS)
    each_checked("Scans checked", check, {source.id: source for source in sources}, problems, cores)
