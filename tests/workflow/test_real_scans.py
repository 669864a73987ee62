import shutil

import numpy as np
import pytest
from helpers import brainkin, read_rows, write_config
from scipy.stats import spearmanr

from brainkin.mri.pairs.divergences import Divergences

pytestmark = pytest.mark.xdist_group("miccai")
RESCANS = {"1003": "1023", "1023": "1003", "1004": "1024", "1024": "1004"}


def miccai_config(real_data, path, **mri):
    mri = {"label_scheme": "neuromorphometrics", "k": 3, "folds": 3, "methods": ["sso"], **mri}
    return write_config(
        path,
        participants=str(real_data / "miccai2012/participants.tsv"),
        columns={"class": "sex"},
        clinical={"positive": ["M"]},
        mri=mri,
    )


def assert_rescans_are_nearest(divergences):
    ids = divergences.subjects.tolist()
    for matrix in divergences.values[6:]:
        distance = matrix + matrix.T + np.diag(np.full(len(ids), np.inf))
        assert {scan: ids[distance[ids.index(scan)].argmin()] for scan in RESCANS} == RESCANS


@pytest.fixture(scope="module")
def miccai(real_data, tmp_path_factory):
    out = tmp_path_factory.mktemp("miccai")
    brainkin("run", miccai_config(real_data, out / "study.yaml"), "--out", out, "--cores", 2, "summary.json")
    return out


def test_each_scan_finds_its_rescan(miccai):
    divergences = Divergences.load(miccai / "mri/divergences.npz")
    assert_rescans_are_nearest(divergences)
    assert divergences.folded_voxels.sum() == 0
    assert np.median(divergences.registered_dice) > 0.8


def test_the_template_route_follows_the_direct_one(miccai, real_data, tmp_path):
    shutil.copytree(miccai / "work/mri/scans", tmp_path / "work/mri/scans")
    config = miccai_config(real_data, tmp_path / "study.yaml", methods=[], registration={"route": "template"})
    brainkin("run", config, "--out", tmp_path)
    direct, template = (Divergences.load(folder / "mri/divergences.npz") for folder in (miccai, tmp_path))
    assert_rescans_are_nearest(template)
    assert template.registered_dice.mean() == pytest.approx(direct.registered_dice.mean(), abs=0.01)
    upper = np.triu_indices(24, 1)
    spearman = [
        spearmanr((a + a.T)[upper], (b + b.T)[upper]).statistic
        for a, b in zip(direct.values, template.values, strict=True)
    ]
    assert np.mean(spearman[6:12]) > 0.8
    assert np.mean(spearman[12:]) > 0.9


def test_a_rescan_never_votes(miccai):
    rows = read_rows(miccai / "mri/predictions.tsv")
    assert len(rows) == 24
    assert all(RESCANS.get(row["participant_id"]) not in row["neighbours"].split(";") for row in rows)
