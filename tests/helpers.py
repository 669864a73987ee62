"""Small simulated inputs, and ways to run the product as a user does."""

import csv
import os
import shutil
import subprocess
import sys
import time
from functools import cache, partial
from pathlib import Path

import numpy as np
import pytest
import yaml

from brainkin.common.files import write_tsv
from brainkin.common.schemes import SCHEMES
from brainkin.evaluation.design import Design
from brainkin.mri.antspy import environment
from brainkin.mri.images.grid import template_crop
from brainkin.outcomes.classes.outcome import Classes
from brainkin.simulate.scans import labelled_template, vary

ROOT = Path(__file__).parents[1]
needs_ants = pytest.mark.skipif(
    not environment.is_made(), reason="`brainkin install-ants` turns on the tests with ANTs"
)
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


def command(*arguments, calm=False):
    """Runs are verbose, so that a test can count their jobs."""
    verbose = ["--verbose"] * (arguments[0] in ("run", "demo") and not calm)
    return [sys.executable, "-m", "brainkin", *map(str, arguments), *verbose]


def brainkin(*arguments, succeeds=True, calm=False, **options):
    """Run the command, and return what it printed."""
    done = subprocess.run(
        command(*arguments, calm=calm), stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, **options
    )
    assert (done.returncode == 0) == succeeds, done.stdout[-6000:]
    assert "Traceback" not in done.stdout, done.stdout[-6000:]
    return done.stdout


def jobs_run(printed, rule):
    return printed.count(f"(Rule: {rule})")


def design_of(classes, people=None, folds=5, seed=0):
    rows, names = np.arange(len(classes)), np.array(["CN", "MCI", "AD"])
    return Design(rows, rows if people is None else people, classes, names, rows, rows, rows).with_folds(folds, 1, seed)


def headline_extras(baseline=None):
    return partial(
        Classes(names=["CN", "MCI", "AD"], positive=[1, 2], aim=("sensitivity", 0.9)).extras, baseline=baseline
    )


def wait_for(condition):
    deadline = time.monotonic() + 180
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def snakemake(*arguments, cwd, succeeds=True):
    words = [sys.executable, "-m", "snakemake", *map(str, arguments)]
    done = subprocess.run(words, cwd=cwd, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    assert (done.returncode == 0) == succeeds, done.stdout[-6000:]
    return done.stdout


def first_on_the_path(folder):
    return os.environ | {"PYTHONPATH": f"{folder}{os.pathsep}{os.environ['PYTHONPATH']}"}


def editable_copy(folder):
    """A copy of the product, and the environment in which commands run it."""
    for part in ("src", "workflow", "profiles"):
        shutil.copytree(ROOT / part, folder / part)
    return folder / "src/brainkin", first_on_the_path(folder / "src")


def replace_once(path, old, new):
    assert path.read_text().count(old) == 1
    path.write_text(path.read_text().replace(old, new))
