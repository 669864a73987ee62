"""The architecture page's three recipes, followed to the letter on a copy of the source."""

import html
import re

import numpy as np
import pytest
from helpers import ROOT, brainkin, editable_copy, jobs_run, read_rows, replace_once, write_rows, write_small_scan
from sklearn.linear_model import LinearRegression
from sklearn.metrics import r2_score
from small_study import SmallStudy


def add_from_the_page(package, folder, module, registries=None):
    page = (ROOT / "docs/architecture.md").read_text()
    (code,) = re.findall(rf"```python\n(# src/brainkin/{folder}/{module}\.py\n.*?)```", page, re.S)
    (package / folder / f"{module}.py").write_text(code)
    for registry, name in ({folder: module} if registries is None else registries).items():
        replace_once(package / registry / "registry.py", "MODULES = [\n", f'MODULES = [\n    "{name}",\n')


def test_a_method_takes_one_module_and_one_line(tmp_path):
    (package, env), study = editable_copy(tmp_path / "product"), SmallStudy(tmp_path / "study")
    add_from_the_page(package, "methods", "centroid")
    study.config["biomarkers"]["methods"] = ["centroid", "logistic"]
    study.run(env=env)
    report = html.unescape((study.out / "report.html").read_text())
    assert "“Nearest centroid” told CN, MCI and AD apart" in report
    assert "For “Nearest centroid”, each person took the class whose mean was nearest" in report
    assert study.summary()["biomarkers"]["centroid"]["balanced_accuracy"] > 0.5
    write_rows(tmp_path / "new.tsv", [{"participant_id": "new", "tau": 4.0}])
    brainkin("predict", study.out, "new.tsv", cwd=tmp_path, env=env)
    assert read_rows(tmp_path / "predictions.tsv")[0]["predicted"] == "AD"


def test_a_feature_set_and_its_method_take_four_files(small_cohort, tmp_path):
    (package, env), study = editable_copy(tmp_path / "product"), SmallStudy(tmp_path / "study", small_cohort)
    add_from_the_page(package, "features", "brightness")
    add_from_the_page(package, "methods", "brightness")
    study.config["mri"]["methods"] = ["brightness"]
    assert jobs_run(study.run(env=env), "compare") == 0
    assert "mean brightness" in (study.out / "report.html").read_text()
    write_rows(tmp_path / "new.tsv", [{"participant_id": "new", **write_small_scan(tmp_path, "new", 99)}])
    brainkin("predict", study.out, "new.tsv", cwd=tmp_path, env=env)
    assert [row["study"] for row in read_rows(tmp_path / "predictions.tsv")] == ["mri"]


def test_an_outcome_takes_one_module_and_its_exhibits(tmp_path):
    (package, env), study = editable_copy(tmp_path / "product"), SmallStudy(tmp_path / "study")
    add_from_the_page(package, "outcomes", "number", {"outcomes": "number", "methods": "brainkin.outcomes.number"})
    add_from_the_page(package, "report", "number", {})
    rng = np.random.default_rng(0)
    people = [
        {"participant_id": f"p{at:03}", "tau": tau, "age": age, "memory": round(30 - 2 * tau + noise, 3)}
        for at, (tau, age, noise) in enumerate(rng.normal([4, 70, 0], [1, 5, 0.5], (90, 3)).round(3))
    ]
    study.rows, new = people[:60], write_rows(tmp_path / "new.tsv", people[60:])
    study.config |= {"outcome": {"number": "memory"}, "biomarkers": {"features": ["tau"]}, "permutations": {"auto": 9}}
    study.run(env=env)
    rows = [row for row in read_rows(study.out / "biomarkers/predictions.tsv") if row["method"] == "auto"]
    found = study.summary()["biomarkers"]
    assert found["auto"]["r2"] == pytest.approx(
        r2_score(*([float(row[key]) for row in rows] for key in ("true", "predicted"))), abs=1e-4
    )
    assert (found["auto"]["r2"] > 0.9 > 0.1 > found["age_sex"]["r2"], found["auto"]["p_value"]) == (True, 0.1)
    assert f"explained {found['auto']['r2']:.0%} of the variance" in (study.out / "report.html").read_text()
    brainkin("validate", study.out, new, cwd=tmp_path, env=env)
    line = LinearRegression().fit([[row["tau"]] for row in study.rows], [row["memory"] for row in study.rows])
    predicted = [float(row["predicted"]) for row in read_rows(tmp_path / "validation/predictions.tsv")]
    np.testing.assert_allclose(predicted, line.predict([[row["tau"]] for row in people[60:]]), atol=1e-3)
