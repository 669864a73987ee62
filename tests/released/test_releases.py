"""What each release stored opens whole. An archive holds its results folders, and what it predicted with them."""

import json
import tarfile
from pathlib import Path

import pytest
from helpers import brainkin, jobs_run, read_rows, replace_once

from brainkin.api import load_results
from brainkin.errors import InputError
from brainkin.model.predict import predict
from brainkin.model.stored import Model

STUDIES = {"0.2.0": ["direct", "template"], "0.3.0": ["direct", "template", "brains"], "0.4.0": ["direct"]}
each_study = pytest.mark.parametrize(
    ("released", "name"), [(release, name) for release in STUDIES for name in STUDIES[release]], indirect=["released"]
)


@pytest.fixture
def released(request, tmp_path):
    with tarfile.open(Path(__file__).with_name(f"{request.param}.tar.xz")) as archive:
        archive.extractall(tmp_path)
    return tmp_path


def studies_of(name):
    return ["mri", "biomarkers"] + ["fused"] * (name != "brains")


def assert_predicts_as_released(folder, name):
    predict(folder / name, folder / "new.tsv", folder / "now.tsv")
    now, then = read_rows(folder / "now.tsv"), read_rows(folder / f"{name}-predictions.tsv")
    assert {row["study"] for row in then} == set(studies_of(name))
    for column in ("participant_id", "study", "predicted"):
        assert [row[column] for row in now] == [row[column] for row in then]
    assert [float(row["share_AD"]) for row in now] == pytest.approx([float(row["share_AD"]) for row in then], abs=0.01)


@each_study
def test_its_model_predicts_the_same_for_scans_and_biomarkers(released, name):
    assert_predicts_as_released(released, name)


@each_study
def test_its_folder_is_taken_over_with_its_scans_and_pairs(released, name):
    out = released / name

    def stores():
        return {path for pattern in ("mri/pairs/**/*", "work/mri/scans/*") for path in out.glob(pattern)}

    def predicted():
        return [[row["predicted"] for row in read_rows(out / f"{study}/predictions.tsv")] for study in studies_of(name)]

    kept, before = stores(), predicted()
    (out / "model/notes.txt").write_text("mine")
    if Model.load(out).description.format_version < 4:  # The step to upgrade by.
        replace_once(released / f"{name}.yaml", "mri:\n", "mri:\n  correct_shading: heads\n")
    printed = brainkin("run", released / f"{name}.yaml", "--out", out, "--cores", 2)
    assert jobs_run(printed, "compare") + jobs_run(printed, "map_to_template") == 0
    assert stores() >= kept
    assert {path for path in stores() - kept if path.suffix == ".pairs"} == set()
    assert predicted() == before
    assert (out / "model/notes.txt").read_text() == "mine"
    superseded = ["model/panel.npz", "biomarkers/experiments", "work/biomarkers", "work/mri/plan.json", "logs/classify"]
    assert [path for path in superseded if (out / path).exists()] == []
    assert_predicts_as_released(released, name)


@pytest.mark.parametrize("released", ["0.2.0", "0.3.0"], indirect=True)
def test_its_config_runs_unchanged_in_its_folder_and_loses_no_pair(released):
    out = released / "direct"
    pairs = {path: path.read_bytes() for path in out.rglob("*.pairs")}
    printed = brainkin("run", released / "direct.yaml", "--out", out, "--cores", 2, "model/model.json")
    assert jobs_run(printed, "compare") > 0
    assert pairs
    assert {path: path.read_bytes() for path in pairs} == pairs
    assert Model.load(out).mri.correct_shading is True


@pytest.mark.parametrize("released", ["0.4.0"], indirect=True)
def test_a_model_of_format_4_gives_its_whole_table_with_its_calls(released):
    predict(released / "direct", released / "new.tsv", released / "now.tsv")
    assert (released / "now.tsv").read_text() == (released / "direct-predictions.tsv").read_text()


@pytest.mark.parametrize(("released", "name"), [("0.2.0", "direct"), ("0.3.0", "brains")], indirect=["released"])
def test_its_results_open_from_python(released, name):
    assert len(load_results(released / name).predictions("mri")) >= 8


@pytest.mark.parametrize("released", ["0.2.0"], indirect=True)
def test_a_model_of_the_unreleased_first_format_is_refused(released):
    description = released / "direct/model/model.json"
    replace_once(description, '"format_version": 2', '"format_version": 1')
    assert json.loads(description.read_text())["brainkin"] == "0.2.0"
    with pytest.raises(InputError, match="Run its study again"):
        predict(released / "direct", released / "new.tsv", released / "now.tsv")
