"""Read a scan's files, and refuse whatever can be told to be wrong without resampling them."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from PIL import Image
from scipy import ndimage

from brainkin.common.files import atomic
from brainkin.common.paths import slug
from brainkin.common.schemes import Scheme
from brainkin.config.settings import Preparation
from brainkin.errors import InputError, Problems
from brainkin.mri.images.loading import read_labels, read_volume
from brainkin.mri.images.volume import Structures, Volume
from brainkin.mri.preparation import earlier_releases, extraction, intensities, plausibility, pose, quality
from brainkin.mri.sources import Source
from brainkin.tables.cells import quoted

CONFIRMING = "If you have looked and it is usable"
PIXELS, OUTLINE = 360, (255, 170, 0)  # of the picture of a refused scan


@dataclass(frozen=True)
class CheckedScan:
    brain: Volume  # as it is to be measured: stripped if the study needs that
    even: Volume  # the same without its shading, which is what is judged; by default the two are one
    structures: Structures | None  # None if there are none, or they are yet to be segmented
    fit: pose.Fit | None  # to the template, if the study needs a whole brain
    spacing: float  # the file's longest voxel side
    was_stripped: bool
    was_mended: bool
    sides_mended: bool = False  # of its labels


def read_checked(source: Source, settings: Preparation) -> CheckedScan:
    """Raises the faults of all of the scan's files together."""
    problems = Problems()
    read, mask, given, checked, structures = None, None, None, None, None
    with problems.collected():
        read = read_volume(source.t1w)
    with problems.collected():
        mask = read_volume(source.mask) if source.mask else None
    image = read and intensities.mended(read)
    if image and not problems.found:
        with problems.collected():
            checked = _checked_brain(source, image, mask, settings, was_mended=image is not read)
    if source.labels:
        with problems.collected():
            given = structures = Structures.of(read_labels(source.labels), settings.scheme)
            if checked and checked.fit:
                structures = plausibility.on_their_own_sides(given, checked.fit.to_template)
            check_structures(structures, image, str(source.labels))
    problems.raise_any()
    assert checked
    if structures:
        check_fit(source, checked.even, structures, settings)
    return replace(checked, structures=structures, sides_mended=structures is not given)


def _checked_brain(
    source: Source, image: Volume, mask: Volume | None, settings: Preparation, *, was_mended: bool
) -> CheckedScan:
    _unless_confirmed(source, quality.resolution_problems(image, settings.voxel_size))
    with _naming(source):
        is_head = settings.needs_whole_brain and extraction.needs_stripping(image, has_mask=bool(mask))
        brain = extraction.masked(image, mask) if mask else extraction.stripped(image) if is_head else image
    if not brain.data.any():
        raise InputError(f"{source.mask} leaves nothing of the scan. Check that they belong together.")
    _unless_confirmed(source, quality.clipping_problems(brain))
    even, fit = intensities.corrected(brain), None
    if settings.needs_whole_brain:
        fit = pose.fit_pose(small := pose.shrunk(even))
        _unless_confirmed(source, quality.brain_problems(even, small.moved(fit.to_template), settings.voxel_size))
        with _naming(source):
            fit.checked()
    if settings.correct_shading == "heads":
        brain = earlier_releases.by_n4(brain) if is_head else brain
        fit = fit and earlier_releases.fit_of(brain, fit)
    brain = even if settings.correct_shading is True else brain
    return CheckedScan(brain, even, None, fit, float(image.spacing.max()), is_head, was_mended)


@contextmanager
def _naming(source: Source) -> Iterator[None]:
    problems = Problems()
    with problems.collected(str(source.t1w)):
        yield
    problems.raise_any()


def check_structures(structures: Structures, image: Volume | None, name: str) -> None:
    """Each check makes sense only once those before it have passed."""
    problems = plausibility.label_problems(structures)
    if image and not problems:
        problems = plausibility.coverage_problems(image, structures)
    if problems:
        raise InputError(*(f"{name}: {problem}" for problem in problems))


def check_fit(source: Source, image: Volume, structures: Structures, settings: Preparation) -> None:
    """Last, since a fault in the scan itself would also make its labels seem not to fit."""
    if settings.check_label_fit:
        _unless_confirmed(source, plausibility.fit_problems(image, structures))


def _unless_confirmed(source: Source, problems: list[str]) -> None:
    if problems and not source.is_confirmed:
        raise InputError(*(f"{source.t1w}: {problem} {confirming(source)}" for problem in problems))


def confirming(source: Source) -> str:
    return f"{CONFIRMING}, add `confirmed: {{scans: [{quoted(source.id)}]}}`."


@dataclass(frozen=True)
class Pictures:
    """Of scans that were refused, so that the user can judge them."""

    scheme: Scheme
    folder: Path
    named_as: Path  # where the user will find that folder

    def showing_refusals[Result](self, work: Callable[[Source], Result], source: Source) -> Result:
        try:
            return work(source)
        except InputError as error:
            *others, last = error.problems
            raise InputError(*others, self.shown(source, last)) from error

    def shown(self, source: Source, problem: str) -> str:
        name = f"{slug(source.id)}.png"
        picture = f" See {self.named_as / name}." if self._draw(source, self.folder / name) else ""
        return f"{problem}{picture} To leave it out, add `exclude: {{{quoted(source.id)}: REASON}}`."

    def _draw(self, source: Source, path: Path) -> bool:
        """Sagittal, coronal and axial views, in the pose that the header gives, with the structures outlined."""
        try:
            image = read_volume(source.t1w)
        except InputError:
            return False
        try:
            labels = read_labels(source.labels) if source.labels else None
        except InputError:
            labels = None
        wanted = [number for numbers in self.scheme.values() for number in numbers]
        marked = labels and Volume(labels.data * np.isin(labels.data, wanted), labels.affine)
        corners = image.trimmed().corners()
        middle = corners.mean(axis=0)
        focus = marked.points(marked.data > 0)[::10] if marked and marked.data.any() else middle[None]
        through = focus[len(focus) // 4]  # A point of a structure, on the left.
        darkest, brightest = np.percentile(image.data[::2, ::2, ::2], [0.5, 99.8])
        views = []
        for axis in range(3):
            points = _plane(axis, middle, through[axis], 1.1 * np.ptp(corners, axis=0).max())
            grey = np.clip((image.at(points, order=0) - darkest) / (brightest - darkest or 1), 0, 1) * 255
            numbers = (marked.at(points, order=0) if marked else 0 * grey).reshape(PIXELS, PIXELS)
            is_edge = (numbers > 0) & (ndimage.minimum_filter(numbers, 3) < numbers)
            views.append(np.where(is_edge[..., None], OUTLINE, grey.reshape(PIXELS, PIXELS, 1)))
        with atomic(path) as partial:
            Image.fromarray(np.hstack(views).astype(np.uint8)).save(partial)
        return True


def _plane(axis: int, middle: np.ndarray, at: float, side_mm: float) -> np.ndarray:
    steps, (across, up) = np.linspace(-side_mm / 2, side_mm / 2, PIXELS), sorted({0, 1, 2} - {axis})
    points = np.full((PIXELS, PIXELS, 3), at)
    points[..., across], points[..., up] = middle[across] + steps, middle[up] - steps[:, None]
    return points.reshape(-1, 3)
