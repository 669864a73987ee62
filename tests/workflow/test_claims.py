"""Whole reports of odd studies claim only what they can show, and a study's one threshold is used throughout."""

import html
import json
import re

import numpy as np
import pandas as pd
import pytest
from helpers import brainkin, read_rows

from brainkin.api import load_model, run_study

pytestmark = pytest.mark.xdist_group("claims")


def people(n, seed, gap=1.5):
    rng, ill = np.random.default_rng(seed), np.arange(n) % 3 == 0
    table = pd.DataFrame(rng.normal(size=(n, 3)) + np.outer(ill, [gap, gap / 2, 0]), columns=["tau", "nfl", "noise"])
    ids = [f"{'PQR'[seed]}{at:03}" for at in range(n)]
    return table.round(3).assign(participant_id=ids, diagnosis=np.where(ill, "AD", "CN"))


def run(folder, table, methods=("logistic",), **more):
    table.to_csv(folder / "people.csv", index=False)
    section = {"features": ["tau", "nfl", "noise"], "methods": list(methods), "folds": 3, "repeats": 2}
    return run_study({"participants": str(folder / "people.csv"), "biomarkers": section, **more}, folder / "out")


def text_of(page):
    return " ".join(html.unescape(re.sub(r"(?s)<(style|script).*?</\1>|<[^>]*>", " ", page.read_text())).split())


def test_noise_with_no_sex_and_a_narrow_range_of_age(tmp_path):
    table = people(90, 0, gap=0)
    table["age"] = (70 + 4 * np.random.default_rng(1).beta(2 + 2 * (table["diagnosis"] == "AD"), 2)).round(2)
    found = run(tmp_path, table)
    text = text_of(tmp_path / "out/report.html")
    assert "did not clearly tell CN and AD apart" in text
    assert "Added to age, the" in text
    assert found.raw_summary["biomarkers"]["logistic"]["like_age"]["strata"] > 2
    assert f"band of {np.ptp(table['age'].quantile([0.05, 0.95])) / 3:.1g} years" in text
    unfounded = ["told CN", "and sex", "shuffled", "site", "counted most", "SMOTE", "Volumes", "each against the rest."]
    assert [words for words in unfounded if words in text] == []


def test_classes_that_hardly_meet_in_age_get_no_figure_at_like_age(tmp_path):
    table = people(90, 0).assign(sex="F")
    table["age"] = np.where(table["diagnosis"] == "AD", 72, 51) + np.arange(90) % 23
    assert "like_age" not in run(tmp_path, table).raw_summary["biomarkers"]["logistic"]
    text = text_of(tmp_path / "out/report.html")
    assert "the headline may measure nothing but age" in text
    assert "and sex" not in text


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """Each id has two visits, of which one is selected. Five of those lack a value."""
    folder, table = tmp_path_factory.mktemp("claims"), people(150, 0)
    table.loc[:4, "nfl"] = np.nan
    visits = pd.concat(
        [table.assign(visit="bl"), people(150, 1).assign(visit="m12", participant_id=table["participant_id"])]
    )
    return run(folder, visits, ["auto", "smote_knn"], select={"visit": "bl"}, exclude={"P149": "withdrew"})


def test_the_counts_add_up_and_the_methods_give_the_rule(study):
    text = text_of(study.folder / "report.html")
    flow = "300 rows were listed Left out 149 not selected: visit 2 excluded in the config 149 people were studied"
    assert flow in text
    assert "One method left out 5 of those rows" in text
    assert "Rows were selected in which visit was bl." in text
    assert "Of 300 rows, 151 were left out" in text
    assert "from the first of 2 repeats" in text


def test_the_reported_sensitivity_follows_from_the_calls_in_the_table(study):
    rows = study.predictions().query("method == 'auto'")
    point = study.raw_summary["biomarkers"]["auto"]["clinical"]["at_threshold"]
    assert point["sensitivity"]["value"] == pytest.approx((rows["call"][rows["true"] == "AD"] == "positive").mean())
    parts = rows["neighbour_contributions"].str.split(";", expand=True).astype(float)
    assert parts.shape[1] == 10
    np.testing.assert_allclose(
        parts.sum(axis=1) + rows["remainder"], abs(rows["share_AD"] - rows["share_CN"]), atol=2e-5
    )


def test_one_threshold_serves_the_report_the_model_predict_validate_and_the_page(study, tmp_path):
    threshold = study.raw_summary["biomarkers"]["auto"]["clinical"]["at_threshold"]["threshold"]
    assert f"90% sensitivity {threshold:.3f}" in text_of(study.folder / "report.html")
    assert (
        json.loads((study.folder / "model/model.json").read_text())["studies"]["biomarkers"]["threshold"] == threshold
    )
    (others := people(60, 2)).to_csv(tmp_path / "new.csv", index=False)
    brainkin("predict", study.folder, tmp_path / "new.csv", "--out", tmp_path / "p.tsv", "--pages", tmp_path / "pages")
    rows = read_rows(tmp_path / "p.tsv")
    assert [row["call"] == "positive" for row in rows] == [float(row["share_AD"]) >= threshold for row in rows]
    between = next(row for row in rows if (row["predicted"] == "AD") != (row["call"] == "positive"))
    page = text_of(tmp_path / f"pages/{between['participant_id']}.html")
    assert f"the call is {between['call']}" in page
    assert f"the threshold {threshold:.3f}" in page
    assert f"predictions of {between['predicted']}" in page
    validated = load_model(study.folder).validate(others, tmp_path / "validation")
    point = validated.raw_summary["biomarkers"]["auto"]["clinical"]["at_threshold"]
    assert point["threshold"] == threshold
    assert point["sensitivity"]["value"] == np.mean([row["call"] == "positive" for row in rows[::3]])
    beside = validated.table("biomarkers_beside_cross_validation").set_index("Figure")
    assert beside.notna().loc[:, ["This cohort", "Cross-validation"]].all(axis=None)
    assert beside.loc["AUC", "Cross-validation"] == pytest.approx(study.summary["auc"].iloc[0], abs=1e-5)


def test_a_page_says_which_value_moved_the_result(study, tmp_path):
    (tmp_path / "new.csv").write_text("participant_id,tau,nfl,noise\nhigh,2.9,0.3,0.1\n")
    brainkin("predict", study.folder, tmp_path / "new.csv", "--out", tmp_path / "p.tsv", "--pages", tmp_path / "pages")
    effects = re.findall(r"(tau|nfl|noise) [\d.]+ CN \S+ AD \S+ ([+−][\d.]+)", text_of(tmp_path / "pages/high.html"))
    (first, largest), *others = [(name, float(effect.replace("−", "-"))) for name, effect in effects]
    assert (first, len(others)) == ("tau", 2)
    assert largest > 50 > 3 * max(abs(effect) for _, effect in others)


def test_predict_replaces_only_what_it_left_unchanged_and_leaves_no_stale_page(study, tmp_path):
    def predict(rows, **options):
        people(6, 2)[rows].to_csv(tmp_path / "new.csv", index=False)
        outputs = ["--out", tmp_path / "p[1].tsv", "--pages", tmp_path / "pages"]
        return brainkin("predict", study.folder, tmp_path / "new.csv", *outputs, **options)

    predict(slice(4))
    (tmp_path / "pages/notes.txt").write_text("mine")
    predict(slice(3, 5))
    assert sorted(path.name for path in tmp_path.glob("pages/[!.]*")) == ["R003.html", "R004.html", "notes.txt"]
    for path in (tmp_path / "p[1].tsv", tmp_path / "pages/R003.html"):
        before = path.read_text()
        path.write_text(edited := before + "Ring back in May\n")
        assert f"{path.name} has been changed since" in predict(slice(2), succeeds=False)
        assert path.read_text() == edited
        assert not (tmp_path / "pages/R000.html").exists()
        path.write_text(before)


def test_no_site_is_left_out_if_adjusting_the_others_would_remove_the_classes(tmp_path):
    table = people(120, 0, gap=3)
    table["site"] = np.where(table.index < 45, "B", np.where(table["diagnosis"] == "AD", "C", "A"))
    run(tmp_path, table, covariates=["site"])
    text = text_of(tmp_path / "out/report.html")
    assert "In the one site with more than one class, of 45 people" in text
    assert "With one site left out" not in text


def test_a_validation_that_lacks_a_class_and_has_one_person_of_another(tmp_path):
    table, other = people(120, 0).assign(sex="F"), people(30, 1).assign(sex=["M"] + 29 * ["F"])
    table.loc[1::3, "diagnosis"], other["diagnosis"] = "MCI", ["AD"] + 29 * ["CN"]
    rates = run(tmp_path, table).raw_summary["biomarkers"]["logistic"]["sensitivity"]
    other.to_csv(tmp_path / "other.csv", index=False)
    brainkin("validate", tmp_path / "out/model", tmp_path / "other.csv", "--out", tmp_path / "new")
    full, shared = (text_of(tmp_path / "new" / name) for name in ("report.html", "report-shareable.html"))
    assert "30 people of the classes CN and AD were studied" in shared
    assert re.search(rf"Balanced accuracy, % [^%]*\) {50 * (rates['CN'] + rates['AD']):.1f} AUC", shared)
    assert "Measure Everyone" in full
    assert "Measure Everyone" not in shared
