"""Six small scans, run as far as their divergences."""

import shutil
from pathlib import Path

import numpy as np
from helpers import SMALL_MRI, brainkin, read_rows, write_config, write_rows

from brainkin.mri.pairs.divergences import Divergences
from brainkin.mri.pairs.store import PairStore

RECORD = PairStore(Path(), {}, (2, 5, 6)).record.itemsize


class Study:
    def __init__(self, cohort, folder):
        self.data, self.out = shutil.copytree(cohort, folder / "data"), folder / "out"
        self.rows = read_rows(self.data / "participants.tsv")[:6]

    def arguments(self, **registration):
        write_rows(self.data / "participants.tsv", self.rows)
        mri = SMALL_MRI | {"methods": [], "registration": registration}
        config = write_config(self.data / "study.yaml", participants="participants.tsv", mri=mri)
        return "run", config, "--out", self.out, "--cores", 1, "mri/divergences.npz"

    def registrations(self):
        pairs = sum(path.stat().st_size // RECORD for path in self.out.glob("mri/pairs/*/*.pairs"))
        return np.array([pairs, len(list(self.out.glob("mri/pairs/*/fields/*.npz")))])

    def cost(self, *options, **registration):
        """The pairs measured and the template registrations made by one more run."""
        before = self.registrations()
        brainkin(*self.arguments(**registration), *options)
        return (self.registrations() - before).tolist()

    def values(self):
        return Divergences.load(self.out / "mri/divergences.npz").values
