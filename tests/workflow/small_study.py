"""A study small enough to run many times, and all that a user sees of its results."""

import gzip
import json
import os
import shutil
import signal
import subprocess

import numpy as np
from helpers import ROOT, SMALL_MRI, brainkin, command, read_rows, snakemake, write_config, write_rows

from brainkin.mri.images.loading import read_labels


class SmallStudy:
    """Thirty rows of one biomarker. Given a cohort, its twelve scans too."""

    def __init__(self, folder, cohort=None):
        self.folder, self.out = folder, folder / "out"
        scans = read_rows(cohort / "participants.tsv") if cohort else []
        shutil.copytree(cohort, folder) if cohort else folder.mkdir()
        values = np.random.default_rng(0).normal(size=(30, 2)).round(3)
        self.rows = [
            {"participant_id": f"{at:03}", "diagnosis": ("CN", "MCI", "AD")[at % 3], "simulated": "yes"}
            | {key: scans[at][key] if at < len(scans) else "" for key in ("t1w", "labels")}
            | {"tau": tau + at % 3, "abeta": abeta}
            for at, (tau, abeta) in enumerate(values)
        ]
        self.config = {"participants": "people.tsv"}
        if cohort:
            self.config["mri"] = SMALL_MRI | {"methods": ["volumes"]}
        else:
            self.config["biomarkers"] = {"features": ["tau"], "methods": ["logistic"], "folds": 2, "repeats": 1}

    def save(self):
        write_rows(self.folder / self.config["participants"], self.rows)
        return write_config(self.folder / "study.yaml", **self.config)

    def run(self, *targets, out=None, **options):
        return brainkin("run", self.save(), "--out", out or self.out, "--cores", 1, *targets, **options)

    def run_with_snakemake(self, *targets, **options):
        """With no profile, as in another workflow's folder."""
        arguments = ["--snakefile", ROOT / "Snakefile", "--configfile", self.save(), "--config", "output=out"]
        plain = ["--workflow-profile", "none", "--rerun-incomplete", "--nolock", "--cores", 1]
        return snakemake(*(f"out/{target}" for target in targets), *arguments, *plain, cwd=self.folder, **options)

    def interrupt(self, at, how=signal.SIGINT, count=1):
        """Signal all of a run's processes, as a terminal does, once it has printed `at` so many times."""
        words = command("run", self.save(), "--out", self.out, "--cores", 2)
        with subprocess.Popen(
            words, stderr=subprocess.PIPE, text=True, start_new_session=True, preexec_fn=heed_ctrl_c
        ) as run:
            for line in run.stderr:
                if not (count := count - (at in line)):
                    os.killpg(run.pid, how)
                    break
            return run.stderr.read()

    def erode_labels(self, row):
        path = self.folder / self.rows[row]["labels"]
        labels = read_labels(path)
        labels.data[tuple(np.argwhere(labels.data == 17)[:12].T)] = 0
        labels.save(path)

    def summary(self, out=None):
        return json.loads(((out or self.out) / "summary.json").read_text())


def heed_ctrl_c():
    """Tests that run in the background inherit a deaf ear to it."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def visible(out):
    """Every file that users read, by its content."""

    def content(path):
        if path.suffix == ".npz":
            with np.load(path) as arrays:
                return {name: array.tobytes() for name, array in arrays.items()}
        if path.suffix == ".gz":
            return gzip.decompress(path.read_bytes())
        return path.read_text().replace('"output": "out"', '"output": "."')

    files = {path.relative_to(out).as_posix(): path for path in out.rglob("*") if path.is_file()}
    hidden = ("work/", "logs/", ".snakemake/", "mri/pairs/", "mri/refused/", "replaced/", "made-by-brainkin.json")
    return {name: content(path) for name, path in files.items() if not name.startswith(hidden)}


def snapshot(folder):
    return {
        path: (path.read_bytes(), path.stat().st_mtime_ns) if path.is_file() else None for path in folder.rglob("*")
    }
