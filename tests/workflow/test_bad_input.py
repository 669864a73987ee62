import shutil

import pytest
from helpers import SMALL_MRI, brainkin, jobs_run, read_rows, write_config, write_rows

from brainkin.mri.images.loading import read_labels
from brainkin.mri.images.volume import Volume


@pytest.fixture
def damaged(small_cohort, tmp_path):
    """Scan 2 is truncated, scan 3 has another scheme, and scan 4 lacks a structure."""
    folder = shutil.copytree(small_cohort, tmp_path / "data")
    (folder / "scan2.nii.gz").write_bytes((folder / "scan2.nii.gz").read_bytes()[:9000])
    for name, changes in (("scan3", {17: 48, 53: 47, 11: 37, 50: 36, 12: 58, 51: 57}), ("scan4", {50: 0})):
        labels = read_labels(folder / f"{name}-labels.nii.gz")
        data = labels.data.copy()
        for old, new in changes.items():
            data[labels.data == old] = new
        Volume(data, labels.affine).save(folder / f"{name}-labels.nii.gz")
    return folder


SCAN_FAULTS = [
    "scan2.nii.gz is truncated",
    "fit `label_scheme: neuromorphometrics`",
    "right_caudate (label 50) is empty",
]


@pytest.mark.parametrize("verb", ["check", "run"])
def test_every_problem_is_listed_at_once(damaged, verb):
    (damaged / "scan1.nii.gz").unlink()
    rows = read_rows(damaged / "participants.tsv")
    rows[6]["participant_id"] = "005"
    write_rows(damaged / "participants.tsv", rows)
    mri = {**SMALL_MRI, "folds": 5, "k": 9, "repaets": 2}
    config = write_config(damaged / "study.yaml", participants="participants.tsv", mri=mri)
    printed = brainkin(verb, config, succeeds=False, cwd=damaged)
    others = ["scan1.nii.gz does not exist", "a duplicate: 005", "Did you mean `repeats`", "for 5 folds", "k = 9"]
    assert [fault for fault in SCAN_FAULTS + others if fault not in printed] == []
    assert not (damaged / "results").exists()


def test_faults_inside_scans_stop_a_run_before_any_pair(damaged):
    config = write_config(damaged / "study.yaml", participants="participants.tsv", mri=SMALL_MRI)
    printed = brainkin("run", config, "--out", damaged / "out", succeeds=False)
    assert [fault for fault in SCAN_FAULTS if fault not in printed.rpartition("Error: 3 problems")[2]] == []
    assert jobs_run(printed, "compare") == 0
