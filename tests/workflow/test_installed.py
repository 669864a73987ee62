"""The built wheel, outside the checkout; and the workflow as Snakemake users meet it."""

import json
import re
import shutil
import subprocess
import sys
import zipfile

import pytest
from browser import read_in_browser
from helpers import ROOT, SMALL_MRI, brainkin, first_on_the_path, read_rows, snakemake, write_config


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder], cwd=ROOT, check=True)
    zipfile.ZipFile(next(folder.glob("*.whl"))).extractall(folder / "site")
    for compiled in (ROOT / "src").rglob("*.nb[ic]"):  # Numba checks these against the source.
        (copy := folder / "site" / compiled.relative_to(ROOT / "src")).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(compiled, copy)
    brainkin("demo", "--out", "demo", "--cores", 2, cwd=folder, env=first_on_the_path(folder / "site"))
    assert json.loads((folder / "demo/provenance.json").read_text())["config"]["folder"].startswith(str(folder))
    return folder / "demo"


@pytest.mark.xdist_group("demo")
class TestDemo:
    def test_it_makes_every_table_and_figure_that_the_docs_name(self, demo):
        named = re.findall(r"`((?:tables|figures)/\w+\.\w+)`", (ROOT / "docs/outputs.md").read_text())
        assert len(named) > 20
        assert [name for name in named if not (demo / name).exists()] == []

    def test_it_finds_the_planted_signal(self, demo):
        summary = json.loads((demo / "summary.json").read_text())
        assert summary["mri"]["sso"]["balanced_accuracy"] > 0.45
        assert summary["biomarkers"]["auto"]["balanced_accuracy"] > 0.8
        assert len(read_rows(demo / "biomarkers/subsets.tsv")) == 247
        assert all(row["Our rank"] for row in read_rows(demo / "tables/biomarkers_published_subsets.tsv"))

    def test_its_report_opens(self, demo):
        assert "Simulated data" in read_in_browser(demo / "report.html")


def test_snakemake_at_the_root_plans_the_demo_unless_given_a_config(small_cohort, tmp_path):
    arguments = ["--snakefile", ROOT / "Snakefile", "--dry-run", "--cores", 1]
    assert re.search(r"^simulate\s+1", snakemake(*arguments, cwd=tmp_path), re.M)
    config = write_config(tmp_path / "study.yaml", participants=str(small_cohort / "participants.tsv"), mri=SMALL_MRI)
    planned = snakemake(*arguments, "--configfile", config, cwd=tmp_path)
    assert "results/report.html" in planned
    assert not re.search(r"^(simulate|panel)\s", planned, re.M)


def test_another_workflow_imports_ours_as_a_module(small_cohort, tmp_path):
    config = {
        "participants": str(small_cohort / "participants.tsv"),
        "output": "kin",
        "mri": SMALL_MRI | {"methods": []},
    }
    module = f"module kin:\n    snakefile: {str(ROOT / 'workflow/Snakefile')!r}\n    config: {config!r}\n"
    (tmp_path / "Snakefile").write_text(f"{module}\nuse rule * from kin as kin_*\n")
    snakemake("--cores", 2, "kin_all", cwd=tmp_path)
    assert (tmp_path / "kin/mri/divergences.npz").exists()
