"""The default for scans, from a plain folder with no labels to a report and predictions."""

import json

import nibabel as nib
import numpy as np
import pytest
import yaml
from helpers import SCHEME, brainkin, jobs_run, read_rows, template, write_config, write_rows

from brainkin.config.reading import read_config
from brainkin.errors import InputError
from brainkin.model.predict import predict
from brainkin.simulate.scans import Effect, plant, vary
from brainkin.studies.checking import read_inputs

pytestmark = pytest.mark.xdist_group("auto")


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """Simulated whole brains, of which every second has lost half of its hippocampi. The last two are held back."""
    folder, rows = tmp_path_factory.mktemp("plain"), []
    (folder / "data").mkdir()
    sources = template(), plant(*template(), SCHEME, Effect("atrophy", 0.5))
    for at in range(26):
        rng, place = np.random.default_rng(at), folder / "data" if at < 24 else folder
        vary(*sources[at % 2], 3, rng)[0].save(place / f"p{at * 7}x_T1w.nii.gz")
        rows.append(
            {"id": f"p{at * 7}x", "diagnosis": ("CN", "AD")[at % 2], "score": rng.normal(at % 2), "simulated": "yes"}
        )
    write_rows(folder / "data/people.tsv", rows[:24])
    write_rows(folder / "new.tsv", [row | {"t1w": f"{row['id']}_T1w.nii.gz"} for row in rows[24:]])
    config = yaml.safe_load(brainkin("init", folder / "data"))
    assert config["mri"]["labels"] == "none"
    config["mri"] |= {"voxel_size": 3, "folds": 3}
    config["biomarkers"] = {"features": ["score"], "methods": ["logistic"], "folds": 2, "repeats": 1}
    return folder, brainkin("run", write_config(folder / "study.yaml", **config), "--out", folder / "out")


def test_it_finds_the_effect_and_its_place_with_no_pairs(study):
    out = study[0] / "out"
    summary = json.loads((out / "summary.json").read_text())
    assert (list(summary["mri"]), list(summary["fused"])) == (["auto"], ["auto", "auto_mri", "auto_biomarkers"])
    assert min(summary["mri"]["auto"]["auc"], summary["fused"]["auto"]["auc"]) > 0.85
    assert jobs_run(study[1], "plan_pairs") == 0
    assert not (out / "mri/pairs").exists()
    found = nib.load(out / "mri/maps/AD-vs-CN_grey_matter_significant.nii.gz")
    x, y, z = nib.affines.apply_affine(found.affine, np.unravel_index(found.get_fdata().argmin(), found.shape))
    assert found.get_fdata().min() < 0
    assert np.linalg.norm(np.subtract([abs(x), y, z], [27, -21, -14])) < 20


def test_written_maps_say_that_they_are_in_mni_millimetres(study):
    headers = [nib.load(path).header for path in study[0].glob("out/mri/maps/*.nii.gz")]
    found = {
        (own.get_value_label("sform_code"), own.get_value_label("qform_code"), own.get_xyzt_units()[0])
        for own in headers
    }
    assert found == {("mni", "mni", "mm")}


def test_new_people_get_a_class_and_a_map(study, tmp_path):
    brainkin(
        "predict", study[0] / "out", study[0] / "new.tsv", "--out", tmp_path / "p.tsv", "--maps", tmp_path / "maps"
    )
    found = {(row["participant_id"], row["study"]): row for row in read_rows(tmp_path / "p.tsv")}
    assert [found[name, "mri"]["predicted"] for name in ("p168x", "p175x")] == ["CN", "AD"]
    assert found["p175x", "fused"]["neighbour_weights"]
    assert nib.load(tmp_path / "maps/p175x_likeness.nii.gz").get_fdata()[..., 1].sum() > 0
    assert nib.load(tmp_path / "maps/p175x_likeness.nii.gz").header.get_value_label("sform_code") == "mni"
    with pytest.raises(InputError, match="is not empty"):
        predict(study[0] / "out", study[0] / "new.tsv", tmp_path / "p.tsv", maps_folder=tmp_path / "maps")


def test_a_method_that_needs_labels_is_refused_without_them(study):
    config = read_config(study[0] / "study.yaml")
    config["mri"]["methods"] = ["auto", "sso"]
    with pytest.raises(InputError, match="sso needs labels"):
        read_inputs(config, study[0])


def test_on_real_patients_it_holds_its_own_and_is_validated_on_others(real_data, tmp_path):
    config = read_config(real_data / "oasis1-slices/study.yaml") | {"folder": str(real_data / "oasis1-slices")}
    config["mri"] |= {"methods": ["auto", "volumes"], "repeats": 1}
    held = [row for row in read_rows(real_data / "oasis1-slices/participants.tsv") if int(row["age"]) >= 60][::10]
    config["exclude"] = {row["participant_id"]: "held out" for row in held}
    brainkin("run", write_config(tmp_path / "study.yaml", **config), "--out", tmp_path, "model/model.json")
    summary = json.loads((tmp_path / "summary.json").read_text())["mri"]
    assert summary["auto"]["auc"] > summary["volumes"]["auc"] > 0.72
    printed = brainkin("validate", tmp_path, write_rows(tmp_path / "held.tsv", held), "--out", tmp_path / "held")
    assert "Among 20 people" in printed
