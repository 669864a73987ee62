"""After a run that succeeds, every file describes the inputs, the settings and the algorithms as they are now."""

import json
import os
import random
import shutil
import signal
import subprocess
import time

import pytest
from helpers import brainkin, command, editable_copy, jobs_run, read_rows, replace_once, write_config
from small_study import SmallStudy, snapshot, visible


@pytest.fixture
def table(tmp_path):
    return SmallStudy(tmp_path / "study")


@pytest.fixture
def scans(small_cohort, tmp_path):
    return SmallStudy(tmp_path / "study", small_cohort)


def hippocampus_of_cn(study):
    return next(
        row["CN"] for row in read_rows(study.out / "tables/mri_demographics.tsv") if "Left hip" in row["Measure"]
    )


def test_an_edit_survives_an_interruption_and_a_failure_is_never_a_success(scans):
    assert jobs_run(scans.run(), "compare") == 0  # Volumes need no pairs.
    before = hippocampus_of_cn(scans)
    scans.erode_labels(0)
    last_words = scans.interrupt("rule prepare:")
    assert last_words.splitlines()[-1].startswith("Error: Interrupted")
    assert "Traceback" not in last_words
    last_words = scans.interrupt("rule prepare:", signal.SIGTERM)
    assert last_words.splitlines()[-1].startswith("Error: Told to stop")
    assert "memory" not in last_words
    scans.run()
    assert hippocampus_of_cn(scans) != before

    finished, labels = visible(scans.out), scans.folder / scans.rows[1]["labels"]
    labels.write_bytes(labels.read_bytes()[:300])
    for _ in range(2):
        printed = scans.run(succeeds=False)
        assert "is truncated" in printed
        assert "Results:" not in printed
    assert visible(scans.out) == finished


def test_a_copy_without_hidden_files_or_true_dates_follows_the_table(table):
    table.run()
    assert "Nothing to be done" in table.run()
    copy = shutil.copytree(table.out, table.folder / "copy", ignore=shutil.ignore_patterns(".*"))
    for path in copy.rglob("*"):
        os.utime(path, (time.time() + 3600,) * 2)
    table.rows = table.rows[:20]
    before = snapshot(copy)
    assert "rule summarise" in table.run("-np", out=copy)
    assert "rule summarise" in table.run("--executor", "dryrun", out=copy)
    table.run("-n", out=copy / "absent")
    assert {path: found for path, found in snapshot(copy).items() if ".snakemake" not in path.parts} == before
    table.run(out=copy)
    assert table.summary(copy)["biomarkers"]["logistic"]["n"] == 20


def test_only_current_files_are_left_or_named(table):
    table.config["biomarkers"]["methods"] = ["logistic", "auto"]
    named = "biomarkers/experiments/auto/tau/summary.json"
    table.run("all", named)
    assert (table.out / "tables/biomarkers_differences.tsv").exists()
    table.config["biomarkers"]["methods"] = ["logistic"]
    printed = table.run("summary.json")
    assert jobs_run(printed, "classify") == 0
    assert printed.splitlines()[-1] == f"Results: {table.out}"
    assert "replaces the results and the model" in printed
    assert set(visible(table.out)) == {"summary.json", "excluded.tsv", "provenance.json", "biomarkers/predictions.tsv"}
    assert "auto" not in (table.out / "biomarkers/predictions.tsv").read_text()


def test_raising_a_version_reruns_its_steps(scans, tmp_path):
    package, env = editable_copy(tmp_path / "product")
    scans.run("summary.json", env=env)
    replace_once(package / "mri/preparation/__init__.py", "VERSION = ", "VERSION = 100 + ")
    assert jobs_run(scans.run("summary.json", env=env), "classify") == 1
    assert len(list(scans.out.glob("work/mri/scans/*.npz"))) == 24


@pytest.mark.strip
def test_a_whole_head_goes_on_once_the_strip_extra_is_installed(real_data, tmp_path):
    mri = real_data / "freesurfer/OAS1_0001_MR1/mri"
    rows = [
        {"participant_id": name, "t1w": f"{mri}/{name}.mgz", "labels": f"{mri}/aseg.mgz"} for name in ("norm", "orig")
    ]
    config = write_config(tmp_path / "study.yaml", participants=rows, mri={"methods": [], "voxel_size": 2})
    (tmp_path / "sitecustomize.py").write_text("import sys; sys.modules['deepbet'] = None")
    without = os.environ | {"PYTHONPATH": str(tmp_path)}
    assert "whole head" in brainkin("run", config, "--out", tmp_path / "out", env=without, succeeds=False)
    brainkin("run", config, "--out", tmp_path / "out")
    (index,) = tmp_path.glob("out/work/scans-*/prepared.json")
    assert [scan["was_stripped"] for scan in json.loads(index.read_text())["scans"]] == [False, True]


def test_a_table_that_changes_during_a_run_fails_it(table):
    words = command("run", table.save(), "--out", table.out, "summary.json")
    with subprocess.Popen(words, stderr=subprocess.PIPE, text=True) as run:
        next(line for line in run.stderr if "rule classify" in line)
        table.rows.pop()
        table.save()
        assert "people.tsv changed during the run" in run.stderr.read()
    assert run.returncode


def test_a_full_disk_gets_one_line_and_the_same_command_goes_on(table):
    table.out.mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=96k", "tmpfs", table.out], capture_output=True).returncode:
        pytest.skip("needs the right to mount a small disk")
    try:
        assert table.run(succeeds=False).splitlines()[-1].startswith("Error: The disk is full")
        subprocess.run(["mount", "-o", "remount,size=20m", table.out], check=True)
        table.run()
        assert table.summary()["biomarkers"]["logistic"]["n"] == 30
    finally:
        subprocess.run(["umount", "--lazy", table.out])


def edits(study, rng):
    """Each is something that a user may do between two runs."""
    mri, config = study.config["mri"], study.config

    def delete_a_result():
        if files := sorted(visible(study.out)):
            # One draw, however many files an interruption left, so that the rest of the history is the seed's own.
            (study.out / files[int(rng.random() * len(files))]).unlink()

    def toggle_biomarkers():
        if not config.pop("biomarkers", None):
            config["biomarkers"] = {"features": ["tau"], "methods": ["logistic"], "folds": 2, "repeats": 1}

    return [
        lambda: config.update(seed=1 - config.get("seed", 0)),
        lambda: config.update(permutations={"volumes": rng.choice([0, 2])}),
        lambda: mri.update(methods=rng.choice([["volumes"], ["knn"], ["volumes", "knn"]])),
        lambda: mri.update(k=rng.choice([1, 3])),
        lambda: mri.update(margin=rng.choice([6, 8])),
        lambda: study.erode_labels(rng.randrange(12)),
        lambda: study.rows[rng.randrange(12)].update(tau=round(rng.random(), 3)),
        lambda: study.rows.pop(),
        lambda: shutil.rmtree(study.out / rng.choice([".snakemake", "work", "logs"]), ignore_errors=True),
        delete_a_result,
        toggle_biomarkers,
        toggle_biomarkers,
    ]


# BRAINKIN_TEST_HISTORIES=20 makes this a long soak.
@pytest.mark.parametrize("seed", range(int(os.environ.get("BRAINKIN_TEST_HISTORIES", 1))))
def test_any_history_of_edits_and_interruptions_ends_like_a_fresh_run(scans, seed):
    rng = random.Random(seed)
    scans.run()
    for number in range(2):
        for _ in range(2):
            for edit in rng.sample(edits(scans, rng), 2):
                edit()
            scans.interrupt("Finished jobid", rng.choice([signal.SIGINT, signal.SIGKILL]), rng.randint(1, 9))
        rng.choice(edits(scans, rng))()
        targets = rng.choice([[], [], ["summary.json"]])
        (scans.run_with_snakemake if number % 2 else scans.run)(*targets)
        scans.run(out=(fresh := scans.folder / f"fresh-{number}"))
        found, expected = visible(scans.out), visible(fresh)
        assert set(found) <= set(expected) if targets else set(found) == set(expected)
        assert [name for name in found if found[name] != expected[name]] == []
