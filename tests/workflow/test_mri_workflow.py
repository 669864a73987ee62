import json
import os

import numpy as np
import pytest
from helpers import SMALL_MRI, brainkin, jobs_run, needs_ants, read_rows, write_config, write_rows

from brainkin.mri.pairs.divergences import Divergences

pytestmark = pytest.mark.xdist_group("workflow")


def run(cohort, folder, *targets, rows=None, env=None, **mri):
    folder.mkdir(exist_ok=True)
    write_rows(folder / "people.tsv", rows or read_rows(cohort / "participants.tsv"))
    files = {"t1w": f"{cohort}/{{t1w}}", "labels": f"{cohort}/{{labels}}"}
    config = write_config(folder / "study.yaml", participants="people.tsv", mri=SMALL_MRI | files | mri)
    return brainkin("run", config, "--out", folder / "out", "--cores", 2, *targets, env=env)


@pytest.fixture(scope="module")
def finished(small_cohort, tmp_path_factory):
    folder = tmp_path_factory.mktemp("finished study")
    run(small_cohort, folder, "summary.json", subsets={"just hippocampi": ["*hippocampus"]})
    return folder / "out"


def test_outputs_follow_the_interface(finished):
    with np.load(finished / "mri/divergences.npz") as stored:
        assert stored["subjects"].tolist() == [f"{i:03}" for i in range(12)]
        assert stored["values"].shape == (18, 12, 12)
        assert "diffusion_left_hippocampus" in stored["features"]
        assert ((stored["values"] > 0) == ~np.eye(12, dtype=bool)).all()
        assert stored["registered_dice"].min() > 0.6
    rows = read_rows(finished / "mri/predictions.tsv")
    assert {(row["subset"], row["participant_id"]) for row in rows} == {
        (subset, f"{i:03}") for subset in ("all", "just hippocampi") for i in range(12)
    }
    fold_of = {row["participant_id"]: row["fold"] for row in rows}
    assert all(fold_of[neighbour] != row["fold"] for row in rows for neighbour in row["neighbours"].split(";"))
    summary = json.loads((finished / "summary.json").read_text())["mri"]["sso"]
    assert summary["accuracy"] == pytest.approx(
        np.mean([r["true"] == r["predicted"] for r in rows if r["subset"] == "all"])
    )
    assert (summary["n"], summary["simulated"]) == (12, True)


def test_row_order_changes_no_prediction(finished, small_cohort, tmp_path):
    rows = [read_rows(small_cohort / "participants.tsv")[i] for i in np.random.default_rng(0).permutation(12)]
    run(small_cohort, tmp_path, "summary.json", rows=rows)
    expected = [row for row in read_rows(finished / "mri/predictions.tsv") if row["subset"] == "all"]
    assert read_rows(tmp_path / "out/mri/predictions.tsv") == expected


def test_one_job_per_pair_gives_the_numbers_of_a_batch(finished, small_cohort, tmp_path):
    rows = read_rows(small_cohort / "participants.tsv")[2:6]
    printed = run(
        small_cohort, tmp_path, "mri/divergences.npz", rows=rows, methods=[], registration={"pairs_per_job": 1}
    )
    assert jobs_run(printed, "compare") == 6
    single = Divergences.load(tmp_path / "out/mri/divergences.npz")
    np.testing.assert_array_equal(
        single.values, Divergences.load(finished / "mri/divergences.npz").of(single.subjects).values
    )


@needs_ants
def test_ants_makes_one_job_per_pair_and_leaves_no_temporary_files(small_cohort, tmp_path):
    (scratch := tmp_path / "scratch").mkdir()
    rows = [
        {key: value for key, value in row.items() if key != "diagnosis"}
        for row in read_rows(small_cohort / "participants.tsv")
    ]
    env = os.environ | {"TMPDIR": str(scratch)}
    printed = run(small_cohort, tmp_path, rows=rows[:3], env=env, methods=[], registration={"engine": "ants"})
    assert jobs_run(printed, "compare") == 3
    assert Divergences.load(tmp_path / "out/mri/divergences.npz").registered_dice.min() > 0.6
    assert [path for path in scratch.rglob("*") if path.is_file()] == []
    assert [path for pattern in ("*Warp*", "*.mat", ".partial*") for path in tmp_path.rglob(pattern)] == []
