"""Measure new scans against a model's own."""

import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

from brainkin.errors import InputError, Problems
from brainkin.imaging.grid import Box
from brainkin.imaging.volume import read_volume
from brainkin.mri import agreement
from brainkin.mri.divergences import Divergences
from brainkin.mri.pairs import Pairs
from brainkin.mri.routes import DirectRoute
from brainkin.mri.scans import Entry, Preparer
from brainkin.mri.sources import Source
from brainkin.mri.template_route import Template, TemplateRoute
from brainkin.progress import Progress
from brainkin.registration.engines import load_engine
from brainkin.schemes import DIVERGENCES
from brainkin.study.model import Model

# A new scan's volumes, and its divergences from each training scan as (side, feature, scan), its own side first.
Measured = tuple[np.ndarray, np.ndarray]


def measure_scans(model: Model, sources: list[Source]) -> dict[str, Measured]:
    """The model's folder is only read: its files are linked into a temporary one, where the new scans join them."""
    mri, known = model.settings.mri, model.description["scans"]
    assert mri
    with tempfile.TemporaryDirectory(prefix="brainkin-predict-") as scratch:
        cache, fields = (_linked(model.folder / name, Path(scratch) / name) for name in ("scans", "fields"))
        if model.description["algorithms"] != Pairs(mri, [], cache, cache).algorithms:
            raise InputError("This brainkin measures scans differently from the model's. Run the study again.")
        entries = Preparer(mri, cache, model.description["atlases"]).entries(sources)
        _check(entries, known, cache, mri.align)
        if (model.folder / "template.nii.gz").exists():
            stored = read_volume(model.folder / "template.nii.gz")
            template = Template(stored.data.astype(np.uint8), Box.around(stored.corners(), 0, mri.voxel_size))
            route: TemplateRoute | DirectRoute = TemplateRoute(
                mri.registration.engine, template, fields, mri.voxel_size
            )
        else:
            route = DirectRoute(load_engine(mri.registration.engine))
        measured: dict[str, Measured] = {}
        progress = Progress("Pairs registered", len(entries) * len(known))
        for entry in entries:
            values = []
            for other in known:
                values.append(route(cache / entry["file"], cache / other["file"])[:, : len(DIVERGENCES)].reshape(2, -1))
                progress.update(len(measured) * len(known) + len(values))
            measured[entry["id"]] = entry["volumes"], np.stack(values, axis=-1)
    return measured


def with_one_more(divergences: Divergences, rows: np.ndarray, measured: Measured) -> Divergences:
    """`rows` says where each of these subjects is among the model's scans."""
    volumes, (own, theirs) = measured
    values = np.pad(divergences.values, ((0, 0), (0, 1), (0, 1)))
    values[:, -1, :-1], values[:, :-1, -1] = own[:, rows], theirs[:, rows]
    return replace(divergences, values=values, volumes=np.vstack([divergences.volumes, volumes]))


def _linked(source: Path, target: Path) -> Path:
    target.mkdir()
    for path in source.glob("*.npz"):
        (target / path.name).symlink_to(path)
    return target


def _check(entries: list[Entry], known: list[Entry], cache: Path, align: str) -> None:
    problems = Problems()
    problems.add(*(problem for entry in entries for problem in entry["problems"]))
    everyone = known + [entry for entry in entries if not entry["problems"]]
    for old, new in agreement.same_scans(everyone, np.arange(len(everyone)) >= len(known), cache):
        problems.add(
            f"{new['id']}: this scan was seen in training, as {old['id']}, so a prediction would be meaningless."
        )
    if align == "none":
        problems.add(
            *(problem for entry in everyone[len(known) :] for problem in agreement.off_grid_problems([*known, entry]))
        )
    problems.raise_any()
