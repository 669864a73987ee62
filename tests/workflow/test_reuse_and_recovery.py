import errno
import os
import random
import shutil
import signal
import subprocess
import time
from dataclasses import replace

import numpy as np
import psutil
import pytest
from helpers import brainkin, command, wait_for, write_small_scan
from pair_study import Study

from brainkin.common.files import read_json, read_record, write_text
from brainkin.common.paths import Layout
from brainkin.errors import InputError
from brainkin.mri.pairs.scan_pairs import Pairs, gather
from brainkin.mri.preparation.cache import PreparedScans, ScanCache
from brainkin.pipeline.jobs import job
from brainkin.studies.plan import Plan

pytestmark = pytest.mark.xdist_group("reuse")


@pytest.fixture
def study(small_cohort, tmp_path):
    return Study(small_cohort, tmp_path)


@pytest.fixture(scope="module")
def undisturbed(small_cohort, tmp_path_factory):
    study = Study(small_cohort, tmp_path_factory.mktemp("undisturbed"))
    assert study.cost() == [15, 0]
    return study


def test_only_new_content_costs_registrations(study, undisturbed):
    shutil.copytree(undisturbed.out / "mri/pairs", study.out / "mri/pairs")
    study.rows.insert(2, study.rows[0] | {"participant_id": "001b"} | write_small_scan(study.data, "new", 50))
    assert study.cost() == [6, 0]
    before = study.values()
    study.rows = [row | {"diagnosis": "AD"} for row in study.rows[::-1]]
    for path in study.data.iterdir():
        path.touch()
    # Reinstalling makes Snakemake rerun rules; forcing all of them is the worst that it can do.
    assert study.cost("--forceall", pairs_per_job=2) == [0, 0]
    np.testing.assert_array_equal(study.values(), before)
    for name in write_small_scan(study.data, "scan4", 51).values():
        os.utime(study.data / name, (0, 0))
    assert study.cost(pairs_per_job=20) == [6, 0]
    assert (study.values() != before).any(axis=0).sum() == 2 * 6


def test_a_new_scan_costs_one_template_registration(study):
    brainkin("template", study.arguments()[1], "--out", study.data / "t.nii.gz", "--results", study.out)
    assert study.cost(route="template", template="t.nii.gz") == [15, 6]
    study.rows.insert(2, study.rows[0] | {"participant_id": "001b"} | write_small_scan(study.data, "new", 50))
    assert study.cost(route="template", template="t.nii.gz") == [6, 1]


def test_damage_to_the_store_and_the_scan_cache_is_mended(study, undisturbed):
    shutil.copytree(undisturbed.out / "mri/pairs", study.out / "mri/pairs")
    shutil.copytree(undisturbed.out / "work/mri/scans", study.out / "work/mri/scans")
    for path in (next(study.out.glob("mri/pairs/*/*.pairs")), next(study.out.glob("work/mri/scans/*.npz"))):
        path.write_bytes(path.read_bytes()[:100] + b"damage" + path.read_bytes()[106:])
    assert study.cost() == [1, 0]
    np.testing.assert_array_equal(study.values(), undisturbed.values())


def finished_pairs(out):
    plan = read_record(Layout(out).plan, Plan)
    layout, mri = replace(plan.layout, root=out), plan.settings.mri
    scans = PreparedScans.load(layout.prepared_scans, mri.preparation, layout.scan_cache)
    return Pairs(scans, mri.registration, layout.pair_store)


def test_a_scan_that_is_lost_after_its_batch_is_prepared_again_when_needed(undisturbed, tmp_path):
    done = finished_pairs(undisturbed.out)
    found = gather(
        Pairs(
            PreparedScans(ScanCache(done.prepared.cache.settings, tmp_path / "empty"), done.prepared.scans),
            done.registration,
            tmp_path,
        )
    )
    np.testing.assert_array_equal(found.values, undisturbed.values())


def test_killed_runs_resume_and_a_live_one_keeps_others_out(study, undisturbed):
    rng, layout = random.Random(0), Layout(study.out)
    for moment in (layout.plan.exists, lambda: study.registrations()[0] > 0):
        run = psutil.Popen(
            command(*study.arguments(pairs_per_job=5)), stderr=subprocess.DEVNULL, start_new_session=True
        )
        wait_for(moment)
        time.sleep(rng.uniform(0, 0.3))
        os.killpg(run.pid, signal.SIGSTOP)
        if not study.registrations()[0]:
            assert "another run is using" in brainkin(*study.arguments(pairs_per_job=5), succeeds=False)
        for process in [*run.children(recursive=True), run]:
            process.kill()
        run.wait()
    study.cost(pairs_per_job=5)
    assert study.registrations()[0] == 15
    np.testing.assert_array_equal(study.values(), undisturbed.values())


def test_a_failed_pair_is_named_and_loses_no_other(undisturbed, tmp_path, monkeypatch):
    done = finished_pairs(undisturbed.out)
    pairs, route, doomed = Pairs(done.prepared, done.registration, tmp_path), done.route(), done.scans[1:3]

    def failing(first, second):
        return route(first, second) * (np.nan if [first.id, second.id] == [scan.id for scan in doomed] else 1)

    monkeypatch.setattr(Pairs, "route", lambda _: failing)
    with pytest.raises(InputError, match=f"Registering {doomed[0].id} with {doomed[1].id} failed"):
        pairs.compute(pairs.missing(), "plan", 15)
    assert pairs.missing().tolist() == [[1, 2]]


def test_a_full_disk_gives_a_clear_error_and_keeps_the_old_result(tmp_path, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    write_text(tmp_path / "out/result.json", "1")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(SystemExit), job(tmp_path / "log"):
        write_text(tmp_path / "out/result.json", "2")
    assert "The disk is full" in (tmp_path / "log").read_text()
    assert [read_json(path) for path in (tmp_path / "out").iterdir()] == [1]
