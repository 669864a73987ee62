"""Simulated cohorts on disk, made once and kept in the cache."""

import common  # isort: skip

import csv
import itertools
from functools import cache
from pathlib import Path

import nibabel as nib
import numpy as np
from joblib import Parallel, delayed

from brainkin.common.files import write_tsv
from brainkin.common.schemes import SCHEMES
from brainkin.config.settings import Simulate
from brainkin.mri.images.grid import template_crop
from brainkin.mri.images.volume import Volume
from brainkin.papers import published
from brainkin.simulate.cohort import write_cohort
from brainkin.simulate.people import simulate_people
from brainkin.simulate.scans import labelled_template, vary

CROPS = {"align": "centre", "voxel_size": 3}
FILES = {"t1w": "mri/norm.mgz", "labels": "mri/aseg.mgz"}  # as FreeSurfer leaves them
BIOMARKERS = list(published.BIOMARKERS)


def crops(n_scans: int, rows_per_class: tuple[int, int, int] = (1, 1, 1), seed: int = 0) -> Path:
    """The table of some 3 mm crops, whose classes do not differ. They show how each step grows with the cohort."""
    folder = common.CACHE / f"crops-{n_scans}-{sum(rows_per_class)}-{seed}"
    if not (table := folder / "participants.tsv").exists():
        settings = Simulate(scans_per_class=-(-n_scans // 3), rows_per_class=rows_per_class)
        columns, scanned = simulate_people(settings, seed)
        rows = {name: row for row, name in enumerate(columns["participant_id"])}
        Parallel(2)(delayed(_write_crop)(folder / own.id, [seed, own.number]) for own in scanned)
        for person, (column, name) in itertools.product(scanned, FILES.items()):
            columns[column][rows[person.id]] = f"{person.id}/{name}"
        write_tsv(table, list(columns), zip(*columns.values(), strict=True))
    return table


@cache
def _cropped_template() -> list[Volume]:
    box, whole = template_crop(10, 1), labelled_template({name: own[0] for name, own in SCHEMES["freesurfer"].items()})
    image, labels = (own.around(np.array([box.start, box.stop])) for own in whole)
    return [Volume(image.blurred(0.6).data[::2, ::2, ::2], image.affine @ np.diag([2, 2, 2, 1])), labels]


def _write_crop(folder: Path, seed: list[int]) -> None:
    (folder / "mri").mkdir(parents=True, exist_ok=True)
    for volume, name in zip(vary(*_cropped_template(), 3, np.random.default_rng(seed)), FILES.values(), strict=True):
        nib.save(nib.MGHImage(volume.data, volume.affine), folder / name)


def whole_brains(n_scans: int) -> Path:
    """The table of some stripped scans at 1 mm, with FreeSurfer's numbers and atrophy that goes with the class."""
    folder, settings = common.CACHE / f"brains-{n_scans}", Simulate(scans_per_class=n_scans // 3, voxel_size=1)
    if not (folder / "done").exists():
        write_cohort(settings, SCHEMES["freesurfer"], 0, folder, 2)
        (folder / "done").touch()
    return folder / "participants.tsv"


def proteome(people: int, features: int) -> Path:
    """Pure noise on a logarithmic scale, as Olink gives it: with long tails, and 2% of the values missing."""
    if not (table := common.CACHE / f"proteome-{people}-{features}.csv").exists():
        rng = np.random.default_rng(0)
        classes, noise = rng.choice(published.CLASSES, people), rng.standard_t(4, (people, features))
        values = (rng.uniform(-1, 10, features) + rng.uniform(0.2, 1, features) * noise).round(4)
        values[rng.random(values.shape) < 0.02] = np.nan
        with table.open("w", newline="") as file:
            header = ["participant_id", "diagnosis", "simulated", *(f"protein{at}" for at in range(features))]
            rows = ([f"P{at:04}", classes[at], "yes", *row] for at, row in enumerate(values.tolist()))
            csv.writer(file).writerows([header, *rows])
    return table
