"""Sites, covariates and validation, through the Python API and the command line."""

import numpy as np
import pandas as pd
import pytest
from browser import read_in_browser
from helpers import ROOT, brainkin, write_config
from sklearn.metrics import balanced_accuracy_score, roc_auc_score

from brainkin.api import load_model, load_results, run_study
from brainkin.config.reading import read_config
from brainkin.errors import InputError
from brainkin.studies.checking import read_inputs

pytestmark = pytest.mark.xdist_group("review")
NOISE = list("abcd")


def people(n, seed):
    """Nine in ten patients come from one site, whose offset is all that the noise holds. `real` is a true marker."""
    rng, ill = np.random.default_rng(seed), np.arange(n) % 2
    site = np.where(rng.random(n) < 0.9, ill, 1 - ill)
    table = pd.DataFrame(rng.normal(size=(n, 4)) + 2 * site[:, None], columns=NOISE)
    table = table.assign(real=10 + rng.normal(size=n) + 2 * ill + site, age=rng.uniform(60, 90, n)).round(3)
    ids = [f"{'PQR'[seed]}{at:04}" for at in range(n)]
    return table.assign(participant_id=ids, diagnosis=np.where(ill, "AD", "CN"), site=np.where(site, "B", "A"))


def config_of(folder, features, **more):
    people(300, 0).to_csv(folder / "people.csv", index=False)
    section = {"features": features, "methods": ["logistic"], "repeats": 1, "subsets": more.pop("subsets", {})}
    return {"participants": str(folder / "people.csv"), "biomarkers": section, **more}


def test_a_site_that_predicts_the_class_is_said_first_in_a_few_calm_lines(tmp_path):
    config = write_config(tmp_path / "study.yaml", **config_of(tmp_path, NOISE))
    lines = brainkin("run", config, "--out", tmp_path / "out", calm=True).splitlines()
    assert len(lines) < 10
    first, second = [line for line in lines if "% done" not in line][:2]
    assert "Among 300 people" in first
    assert "Site predicts the class" in second
    found = load_results(tmp_path / "out").summary.loc["biomarkers", "logistic"]
    # Site alone gives an AUC of 0.9 at best, and this draw's sites give less. The noise can do no more than find them.
    table = people(300, 0)
    assert found["auc"] == pytest.approx(roc_auc_score(table["diagnosis"] == "AD", table["site"] == "B"), abs=0.03)
    for figure in ("within_site", "leave_one_site_out"):
        assert found[f"{figure}.auc_interval"][0] < 0.5 < found[f"{figure}.auc_interval"][1]
    failed = brainkin("run", config, "--out", tmp_path / "out", "no-such-file", calm=True, succeeds=False)
    assert "no-such-file" in failed
    assert len(failed.splitlines()) < 5


@pytest.fixture(scope="module")
def adjusted(tmp_path_factory):
    folder, subsets = tmp_path_factory.mktemp("adjusted"), {"noise": NOISE, "marker": ["real"]}
    return run_study(config_of(folder, [*NOISE, "real"], covariates=["site", "age"], subsets=subsets), folder / "out")


def test_a_real_effect_survives_and_adds_to_the_covariates(adjusted):
    found = adjusted.raw_summary["biomarkers"]["logistic"]
    assert min(found["auc"], found["within_site"]["auc"], found["leave_one_site_out"]["auc"]) > 0.8
    assert found["subsets"]["noise"]["auc"] < adjusted.summary.loc["biomarkers", "covariates"]["auc"] - 0.15
    assert found["added_value"]["gain"]["auc"]["interval"][0] > 0
    assert found["subsets"]["marker"]["subset_differences"]["noise"]["n"] == 300
    assert next(iter(found["importance"])) == "real"
    assert found["clinical"]["at_threshold"]["sensitivity"]["value"] == pytest.approx(0.9, abs=0.04)
    assert adjusted.table("biomarkers_results")["AUC"][0] == pytest.approx(found["auc"], abs=1e-5)


def test_validation_gives_scikit_learns_figures_and_refuses_training_people(adjusted, tmp_path):
    model, others = load_model(adjusted.folder), people(80, 1).assign(site=["A", "B", "new", "B"] * 20)
    predicted = model.predict(others.drop(columns="diagnosis"))
    found = model.validate(others, tmp_path / "out").summary.loc["biomarkers", "logistic"]
    assert found["auc"] == pytest.approx(roc_auc_score(others["diagnosis"] == "AD", predicted["share_AD"]))
    assert found["balanced_accuracy"] == pytest.approx(
        balanced_accuracy_score(others["diagnosis"], predicted["predicted"])
    )
    assert "How this cohort differs" in read_in_browser(tmp_path / "out/report.html", 380)
    assert "Q00" not in (tmp_path / "out/report-shareable.html").read_text()
    with pytest.raises(InputError, match="P0001 was seen in training"):
        model.validate(people(300, 0), tmp_path / "out")
    with pytest.raises(InputError, match="holds a study"):
        model.validate(others, adjusted.folder)


def test_a_cohorts_config_settles_its_names_codes_and_units(adjusted, tmp_path):
    others, model = people(80, 1), load_model(adjusted.folder)
    theirs = others.assign(real=others["real"] * 1000, diagnosis=np.where(others["diagnosis"] == "AD", 18, 29))
    theirs.rename(columns={"real": "marker", "diagnosis": "score"}).to_csv(tmp_path / "theirs.csv", index=False)
    config = {"participants": "theirs.csv", "rename": {"real": "marker"}, "columns": {"class": "score"}}
    config["classes"] = {"dementia": {"max": 20}, "control": {"min": 27}}
    with pytest.raises(InputError, match="real seems to be coded differently"):
        model.validate(write_config(tmp_path / "c.yaml", **config), tmp_path / "out")
    found = model.validate(write_config(tmp_path / "c.yaml", **config, scale={"real": 0.001}), tmp_path / "out")
    pd.testing.assert_series_equal(
        found.summary["confusion"], model.validate(others, tmp_path / "plain").summary["confusion"]
    )


def test_classes_take_ranges_and_those_between_are_listed(tmp_path):
    config = config_of(tmp_path, NOISE, columns={"class": "age"}, classes={"young": {"max": 70}, "old": {"min": 80}})
    inputs, age = read_inputs(config, tmp_path), people(300, 0)["age"]
    assert np.bincount(inputs.cohorts["biomarkers"].classes).tolist() == [(age <= 70).sum(), (age >= 80).sum()]
    assert [row.reason[:19] for row in inputs.excluded] == ["in no class: age is"] * age.between(70, 80).sum()
    with pytest.raises(InputError, match="is in both young and old"):
        read_inputs(config | {"classes": {"young": {"max": 80}, "old": {"min": 70}}}, tmp_path)


def test_oasis_1s_model_on_oasis_2s_first_visits(real_data, tmp_path):
    config = read_config(ROOT / "config/oasis1.yaml") | {"folder": str(real_data / "tables")}
    config["biomarkers"] |= {"methods": ["logistic"], "repeats": 1}
    run_study(config, tmp_path / "study")
    cohort = read_config(ROOT / "config/oasis2-validation.yaml") | {"folder": str(real_data / "tables")}
    command = ["validate", tmp_path / "study", tmp_path / "c.yaml", "--out", tmp_path / "out"]
    write_config(tmp_path / "c.yaml", **cohort | {"recode": {}})
    assert "Educ seems to be coded differently" in brainkin(*command, succeeds=False)
    write_config(tmp_path / "c.yaml", **cohort)
    printed, found = brainkin(*command), load_results(tmp_path / "out")
    columns, tables = ["M/F", "Age", "MMSE", "eTIV"], real_data / "tables"
    first = pd.read_csv(tables / "oasis_cross-sectional.csv").query("Age >= 60").dropna(subset="CDR")
    second = pd.read_csv(tables / "oasis_longitudinal.csv").query("Visit == 1")
    same = set(second.merge(first, on=columns)["MRI ID"])
    left_out = set(found.excluded.loc[found.excluded["reason"].str.startswith("seen in training"), "participant_id"])
    assert len(same) == 61
    assert same <= left_out
    assert len(left_out - same) <= 8
    assert f"Among {150 - len(left_out)} people" in printed
    assert f"{len(left_out)} rows matching training people" in printed
    assert "OAS1_" not in (tmp_path / "out/report-shareable.html").read_text()
    assert found.summary["auc"].item() > 0.75
    assert "Among 150 people" in brainkin(*command, "--different-people")
