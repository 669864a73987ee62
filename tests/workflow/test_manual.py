"""The README and the tutorial, as a reader would follow them."""

import json
import os
import re
import runpy
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from browser import opened
from helpers import ROOT

from brainkin.config.settings import Settings


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.S)


def commands(page):
    return [line.partition("#")[0].strip() for block in blocks(page, "sh") for line in block.splitlines()]


def test_the_tutorial(tmp_path):
    path, printed = f"{Path(sys.executable).parent}:{os.environ['PATH']}", ""
    for command in commands("docs/tutorial.md"):
        done = subprocess.run(
            command, shell=True, cwd=tmp_path, env=os.environ | {"PATH": path}, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        assert len((done.stdout + done.stderr).splitlines()) < 20
        printed += done.stdout
    assert blocks("docs/tutorial.md", "text")[1] in printed
    shown = yaml.safe_load(blocks("docs/tutorial.md", "yaml")[0])
    assert shown.items() <= yaml.safe_load((tmp_path / "study.yaml").read_text()).items()
    assert json.loads((tmp_path / "results/summary.json").read_text())["mri"]["auto"]["auc"] > 0.8
    assert "Among 6 simulated people" in printed
    with opened(min(tmp_path.glob("pages/*.html"))) as page:
        assert page.locator("img.map").is_visible()
        assert len(re.findall(rb"/Type /Page\b", page.pdf())) in (1, 2)


def test_the_readmes_commands_are_the_tutorials_or_the_demo():
    """test_installed.py runs the demo, and `make test` is this."""
    assert set(commands("README.md")) - set(commands("docs/tutorial.md")) == {
        "make demo",
        "make test",
        ". .venv/bin/activate",
    }
    assert "brainkin demo --out results" in subprocess.check_output(["make", "-n", "demo"], cwd=ROOT, text=True)


@pytest.mark.parametrize("page", ["README.md", "docs/recipes.md"])
def test_each_config_is_valid(page):
    for block in blocks(page, "yaml"):
        Settings.model_validate(
            {"participants": "people.csv", "biomarkers": {"features": ["a"]}} | yaml.safe_load(block)
        )


def test_the_references_are_those_of_the_source():
    for page, make in runpy.run_path(str(ROOT / "docs/make_reference.py"))["PAGES"].items():
        assert (ROOT / "docs" / page).read_text() == make(), "run `make reference`"


def test_every_link_leads_somewhere():
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), ROOT / "config/README.md"]:
        for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            other = page.parent / target if target else page
            assert other.exists(), (page, target)
            headings = re.findall(r"^#+ (.*)", other.read_text(), re.M) if anchor else []
            assert not anchor or anchor in [
                re.sub(r"[^\w -]", "", own.lower()).replace(" ", "-") for own in headings
            ], (page, anchor)
