"""Record what a released brainkin stores: `python tests/released/make_fixture.py BRAINKIN ARCHIVE.tar.xz`.

BRAINKIN is that release's own command. The cohort is simulated. Commit a3c6c27 made 0.2.0.tar.xz, before there
was the study "brains", and d87c319 made 0.3.0.tar.xz. Commit 6ca6cda made 0.4.0.tar.xz, with "direct" alone.
"""

import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1]))

from altered_scans import shaded
from helpers import SMALL_MRI, template, write_config, write_rows, write_small_scan

from brainkin.simulate.scans import vary

MARKERS = ["abeta", "tau", "score"]
STUDIES = {
    "direct": ({"methods": ["sso", "volumes"]}, ["auto", "logistic"]),
    "template": (
        {"methods": ["volumes"], "registration": {"route": "template", "template": "t.nii.gz"}},
        ["smote_knn"],
    ),
    "brains": (
        {"methods": ["auto"], "align": "affine", "voxel_size": 4, "t1w": "whole-{t1w}", "labels": "none"},
        ["auto"],
    ),
}


def write_scans(folder, number):
    """A crop with its labels, and a shaded whole brain."""
    brain = vary(*template(), 3.5, np.random.default_rng(number))[0]
    shaded(brain, "slope", depth=0.1).save(folder / f"whole-scan{number}.nii.gz")
    return write_small_scan(folder, f"scan{number}", number)


def people(folder, prefix, numbers, n_scans):
    return [
        {"participant_id": f"{prefix}{number:03}", "diagnosis": ("CN", "AD")[number % 2], "simulated": "yes"}
        | (write_scans(folder, number) if at < n_scans else {"t1w": "", "labels": ""})
        | dict(zip(MARKERS, np.random.default_rng(number).normal(10 + number % 2, 1, 3).round(3), strict=True))
        for at, number in enumerate(numbers)
    ]


def main(brainkin, archive):
    folder = Path(tempfile.mkdtemp(prefix="study"))
    write_rows(folder / "people.tsv", people(folder, "p", range(44), 8))
    write_rows(folder / "new.tsv", people(folder, "n", range(100, 112), 3))
    for name, (mri, methods) in STUDIES.items():
        biomarkers = {"features": MARKERS, "methods": methods, "folds": 2, "repeats": 1}
        write_config(folder / f"{name}.yaml", participants="people.tsv", mri=SMALL_MRI | mri, biomarkers=biomarkers)
        commands = [["template", f"{name}.yaml", "--out", "t.nii.gz", "--results", name]] * (name == "template")
        commands += [
            ["run", f"{name}.yaml", "--out", name, "all", f"biomarkers/experiments/{methods[0]}/tau/summary.json"],
            ["predict", name, "new.tsv", "--out", f"{name}-predictions.tsv"],
        ]
        for words in commands:
            subprocess.run([brainkin, *words], cwd=folder, check=True)
        shutil.rmtree(folder / name / ".snakemake")  # It names the interpreter, as do the logs.
        shutil.rmtree(folder / name / "logs")
    with tarfile.open(archive, "w:xz", preset=9) as packed:
        packed.add(folder, ".")


if __name__ == "__main__":
    main(*sys.argv[1:])
