"""Small simulated inputs, and ways to run the product as a user does."""

import csv
import subprocess
import sys
from functools import cache

import numpy as np
import yaml

from brainkin.files import write_tsv
from brainkin.imaging.grid import template_crop
from brainkin.schemes import SCHEMES
from brainkin.simulate.anatomy import labelled_template
from brainkin.simulate.scans import vary

SCHEME = SCHEMES["freesurfer"]
SMALL_MRI = {"align": "centre", "voxel_size": 3, "k": 3, "folds": 2, "methods": ["sso"]}


@cache
def template():
    return labelled_template({name: numbers[0] for name, numbers in SCHEME.items()})


@cache
def template_crops():
    box = template_crop(14, 1)
    return tuple(volume.around(np.array([box.start, box.stop])) for volume in template())


def write_small_scan(folder, name, seed):
    image, labels = vary(*template_crops(), 2.5, np.random.default_rng(seed))
    image.save(folder / f"{name}.nii.gz")
    labels.save(folder / f"{name}-labels.nii.gz")
    return {"t1w": f"{name}.nii.gz", "labels": f"{name}-labels.nii.gz"}


def write_small_cohort(folder, n=12):
    rows = [
        {"participant_id": f"{i:03}", "diagnosis": ("CN", "MCI", "AD")[i % 3], "simulated": "yes"}
        | write_small_scan(folder, f"scan{i}", i)
        for i in range(n)
    ]
    write_rows(folder / "participants.tsv", rows)
    return folder


def write_rows(path, rows):
    write_tsv(path, list(rows[0]), [list(row.values()) for row in rows])
    return path


def read_rows(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def write_config(path, **content):
    path.write_text(yaml.safe_dump(content, sort_keys=False, allow_unicode=True), encoding="utf-8")
    return path


def command(*arguments):
    return [sys.executable, "-m", "brainkin", *map(str, arguments)]


def brainkin(*arguments, succeeds=True, **options):
    """Run the command, and return what it printed."""
    done = subprocess.run(command(*arguments), stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, **options)
    assert (done.returncode == 0) == succeeds, done.stdout[-6000:]
    assert "Traceback" not in done.stdout, done.stdout[-6000:]
    return done.stdout


def jobs_run(printed, rule):
    return printed.count(f"(Rule: {rule})")
