"""Measure new scans against a model's own."""

import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from brainkin.errors import Problems
from brainkin.mri import agreement
from brainkin.mri.cache import Entry, ScanCache
from brainkin.mri.divergences import Divergences
from brainkin.mri.routes import TILE, DirectRoute, Route
from brainkin.mri.sources import Source
from brainkin.mri.template import Template
from brainkin.mri.template_route import TemplateRoute
from brainkin.parallel import each
from brainkin.schemes import DIVERGENCES
from brainkin.study.model import Model


@dataclass(frozen=True)
class NewScan:
    volumes: list[float]
    divergences: np.ndarray  # (side, feature, the model's scan), with the new scan's own side first

    def appended_to(self, known: Divergences, rows: np.ndarray) -> Divergences:
        """`rows` says where each of the `known` subjects is among the model's scans."""
        values = np.pad(known.values, ((0, 0), (0, 1), (0, 1)))
        values[:, -1, :-1], values[:, :-1, -1] = self.divergences[:, :, rows]
        return replace(known, values=values, volumes=np.vstack([known.volumes, self.volumes]))


def measure_scans(model: Model, sources: list[Source], cores: int) -> dict[str, NewScan]:
    """The model's folder is only read: its files are linked into a temporary one, where the new scans join them."""
    imaging = model.imaging()
    with tempfile.TemporaryDirectory(prefix="brainkin-predict-") as scratch:
        cache = ScanCache(model.mri, _linked(model.files.scans, Path(scratch)), imaging.atlases)
        fields, template = _linked(model.files.fields, Path(scratch)), model.template()
        entries = _prepared(sources, imaging.scans, cache, cores)

        def measure_tile(known: list[Entry]) -> np.ndarray:
            route = _route(cache, template, fields)
            return np.array([[route(new, old)[:, : len(DIVERGENCES)] for old in known] for new in entries])

        tiles = [imaging.scans[start : start + TILE] for start in range(0, len(imaging.scans), TILE)]
        measured = np.concatenate(each("Groups of training scans compared", measure_tile, tiles, cores), axis=1)
    return {
        entry.id: NewScan(entry.volumes, np.moveaxis(values.reshape(len(values), 2, -1), 0, -1))
        for entry, values in zip(entries, measured, strict=True)
    }


def _route(cache: ScanCache, template: Template | None, fields: Path) -> Route:
    return TemplateRoute(cache, template, fields) if template else DirectRoute(cache)


def _linked(folder: Path, scratch: Path) -> Path:
    links = scratch / folder.name
    links.mkdir()
    for path in folder.glob("*.npz"):
        (links / path.name).symlink_to(path)
    return links


def _prepared(sources: list[Source], known: list[Entry], cache: ScanCache, cores: int) -> list[Entry]:
    problems = Problems()
    entries = cache.add_all(sources, problems, cores)
    is_new = np.repeat([False, True], [len(known), len(entries)])
    for old, new in agreement.same_scans(known + entries, is_new, cache):
        problems.add(f"{new.id}: this scan was seen in training, as {old.id}, so a prediction would be meaningless.")
    if cache.mri.align == "none":
        problems.add(*agreement.off_grid_problems(entries, known))
    problems.raise_any()
    return entries
