import json

import pytest
from helpers import brainkin, jobs_run, read_rows, write_config
from small_study import SmallStudy

from brainkin.common.paths import bundled
from brainkin.config.reading import read_config

FEW_FOLDS = {"folds": 2, "repeats": 1}


def ready_made(name, real_data, tmp_path, **biomarkers):
    config = read_config(bundled(f"config/{name}.yaml")) | {"folder": str(real_data / "tables")}
    config["biomarkers"] |= FEW_FOLDS | biomarkers
    return write_config(tmp_path / "study.yaml", **config)


def summary_of(out):
    return json.loads((out / "summary.json").read_text())["biomarkers"]


def test_one_job_per_fold_gives_the_numbers_of_a_batch(tmp_path):
    study, runs = SmallStudy(tmp_path / "study"), {}
    section = {"features": ["tau", "abeta"], "methods": ["auto", "logistic"], "subsets": {"one": ["tau"]}}
    study.config["biomarkers"] |= section | {"repeats": 2}
    for size in ("auto", 1):
        study.config["folds_per_job"], out = size, tmp_path / f"out-{size}"
        jobs = jobs_run(study.run("summary.json", out=out), "classify")
        runs[jobs] = summary_of(out), read_rows(out / "biomarkers/predictions.tsv")
    assert list(runs) == [2 * 2, 2 * 2 * 4 + 1]  # methods, subsets and folds; and the model
    assert runs[4] == runs[17]


def test_oasis1_join(real_data, tmp_path):
    brainkin("run", ready_made("oasis1", real_data, tmp_path), "--out", tmp_path)
    summary = summary_of(tmp_path)
    assert (summary["auto"]["n"], summary["smote_knn"]["n"]) == (198, 188)
    assert summary["auto"]["balanced_accuracy"] > 0.5
    assert len(read_rows(tmp_path / "excluded.tsv")) == 436 - 188
    assert [int(row["rank"]) for row in read_rows(tmp_path / "biomarkers/subsets.tsv")] == list(range(1, 121))


def test_one_subset_of_the_longitudinal_table_as_a_target(real_data, tmp_path):
    target = "biomarkers/experiments/smote_knn/MMSE+nWBV/predictions.tsv"
    brainkin("run", ready_made("oasis2", real_data, tmp_path), "--out", tmp_path, target)
    rows = read_rows(tmp_path / target)
    assert len({(row["participant_id"][:9], row["fold"]) for row in rows}) == 150
    assert len({(row["participant_id"][:9], row["true"]) for row in rows}) > 150
    assert all(row["participant_id"][:9] not in row["neighbours"] for row in rows)


def test_csf_panel_with_every_predictor(real_data, tmp_path):
    section = {
        "features": {"all_except": []},
        "categorical": ["Genotype"],
        "methods": ["auto", "logistic"],
        **FEW_FOLDS,
    }
    table = str(real_data / "tables/craig_schapiro_csf.csv")
    config = write_config(tmp_path / "study.yaml", participants=table, columns={"class": "Class"}, biomarkers=section)
    assert "features: 130" in brainkin("check", config)
    brainkin("run", config, "--out", tmp_path, "summary.json")
    assert summary_of(tmp_path)["auto"]["balanced_accuracy"] == pytest.approx(0.8, abs=0.1)


def test_a_bids_participants_file_with_its_own_codes(real_data, tmp_path):
    config = write_config(
        tmp_path / "study.yaml",
        participants=str(real_data / "tables/ds004504_participants.tsv"),
        columns={"class": "Group"},
        classes={"CN": "C", "FTD": "F", "AD": "A"},
        biomarkers={"features": ["Age", "Gender", "MMSE"]},
    )
    printed = brainkin("check", config)
    assert "CN 29, FTD 23, AD 36" in printed
    assert "MMSE alone tells a class apart" in printed
