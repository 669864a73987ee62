"""The workflow behaves as someone who knows Snakemake expects."""

import os
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
from helpers import ROOT, brainkin, command, jobs_run, snakemake, wait_for
from small_study import SmallStudy, snapshot

pytestmark = pytest.mark.xdist_group("ways")


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    study = SmallStudy(tmp_path_factory.mktemp("ways") / "study")
    study.run_with_snakemake()
    return study


@pytest.fixture
def study(finished, tmp_path):
    study = SmallStudy(tmp_path / "study")
    shutil.copytree(finished.out, study.out)
    return study


def plain(study, *words):
    arguments = ["--snakefile", ROOT / "Snakefile", "--configfile", study.save(), "--config", "output=out"]
    return snakemake(*words, *arguments, "--cores", 1, cwd=study.folder)


def test_the_linter_finds_nothing_in_any_rule(tmp_path):
    assert "good condition" in snakemake("--snakefile", ROOT / "Snakefile", "--lint", cwd=tmp_path)


def test_asking_about_another_study_changes_nothing(study):
    study.config["biomarkers"]["features"] = ["abeta"]
    before = snapshot(study.out)
    assert "classify" in plain(study, "--list-rules")
    assert "rule summarise" in plain(study, "--dry-run")
    assert snapshot(study.out) == before


def test_the_graph_starts_at_the_cohort_and_is_all_that_is_printed(study):
    before = snapshot(study.out)
    graph = subprocess.check_output(command("run", study.save(), "--out", study.out, "--dag", calm=True), text=True)
    assert graph.startswith("digraph")
    assert graph.rstrip().endswith("}")
    numbers = dict(re.findall(r'(\d+)\[label = "(\w+)', graph))
    edges = {(numbers[first], numbers[second]) for first, second in re.findall(r"(\d+) -> (\d+)", graph)}
    assert {("cohort", "classify"), ("classify", "summarise"), ("summarise", "write_report")} < edges
    assert {path: found for path, found in snapshot(study.out).items() if ".snakemake" not in path.parts} == before


def test_a_forced_rule_runs_with_all_that_follows_it_and_the_report_holds_the_figures(finished):
    printed = plain(finished, "--forcerun", "summarise")
    assert [jobs_run(printed, rule) for rule in ("cohort", "classify", "summarise", "write_report")] == [0, 0, 1, 1]
    plain(finished, "--report", "workflow.html")
    assert "biomarkers_roc.svg" in (finished.folder / "workflow.html").read_text()


def test_a_module_writes_where_its_rules_are_told_to(study):
    config = study.config | {"participants": str(study.save().with_name("people.tsv"))}
    (study.folder / "Snakefile").write_text(
        f"module kin:\n    snakefile: {str(ROOT / 'workflow/Snakefile')!r}\n    config: {config!r}\n    prefix: 'sub'\n"
        "\nuse rule * from kin as kin_*\n"
    )
    snakemake("--cores", 1, "sub/results/summary.json", cwd=study.folder)
    assert study.summary(study.folder / "sub/results") == study.summary()


def test_odd_paths_and_dates_do_no_harm(tmp_path):
    """Spaces in Python's path, braces in a table's, and a clock that is behind the files' own."""
    (tmp_path / "my own python").symlink_to(sys.prefix)
    python = tmp_path / "my own python" / Path(sys.executable).relative_to(sys.prefix)
    study, env = SmallStudy(tmp_path / "study {1}"), os.environ | {"HOME": str(tmp_path)}
    words = command("run", study.save(), "--out", tmp_path / "out", "summary.json")
    subprocess.run([python, *words[1:]], check=True, env=env)
    study.config["title"] = "Renamed"
    study.folder = study.folder.rename(tmp_path / "study")
    out, config = shutil.copytree(tmp_path / "out", study.folder / "results"), study.save()
    for path in study.folder.rglob("*"):
        os.utime(path, (time.time() + 3600,) * 2)
    words = [python, "-m", "snakemake", "cohort", "results/summary.json", "-c1", "--configfile", config]
    subprocess.run([*words, "--snakefile", ROOT / "Snakefile"], check=True, cwd=study.folder)
    assert "Renamed" in (out / "provenance.json").read_text()


def test_a_killed_job_is_explained(tmp_path):
    study = SmallStudy(tmp_path / "study")
    study.config["permutations"] = 20
    study.config["biomarkers"]["methods"] = ["auto"]
    words = command("run", study.save(), "--out", study.out, "summary.json", calm=True)
    with psutil.Popen(words, stderr=subprocess.PIPE, text=True) as run:
        wait_for(lambda: any(study.out.glob("logs/*auto*/permute*.log")))
        for process in run.children(recursive=True):
            if any(word.endswith("permute.py") for word in process.cmdline()):
                process.kill()
        assert "killed before it could say why" in run.stderr.read().splitlines()[-1]


def test_a_workflow_error_is_named_without_its_traceback(study):
    assert "nothing.txt" in brainkin("run", study.save(), "--out", study.out, "nothing.txt", calm=True, succeeds=False)
