"""A picture of a scan that was refused, so that the user can judge it."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image
from scipy import ndimage

from brainkin.errors import InputError
from brainkin.files import atomic
from brainkin.mri.images.loading import read_labels, read_volume
from brainkin.mri.images.volume import Volume
from brainkin.mri.sources import Source
from brainkin.paths import slug
from brainkin.schemes import Scheme
from brainkin.tables.cells import quoted

PIXELS = 360
OUTLINE = (255, 170, 0)


@dataclass(frozen=True)
class Pictures:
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
