"""A model meets people whom its study could not foresee, and names that no file could have."""

import numpy as np
import pandas as pd
import pytest
from exports import MARKERS, markers
from helpers import brainkin

from brainkin.api import load_model, run_study
from brainkin.errors import InputError

pytestmark = pytest.mark.xdist_group("strangers' tables")
SUBSET = "Маркеры спинномозговой жидкости, взятые при первом визите " * 3


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder, rng = tmp_path_factory.mktemp("strangers"), np.random.default_rng(0)
    table = markers(90).assign(site=rng.choice(["A", "B"], 90), apoe=rng.choice(["23", "33", "34"], 90))
    table.to_csv(folder / "t.csv", index=False)
    section = {"features": [*MARKERS, "apoe"], "categorical": "apoe", "methods": ["logistic"], "repeats": 1}
    config = {"participants": str(folder / "t.csv"), "covariates": "site"}
    return run_study(config | {"biomarkers": section | {"subsets": {SUBSET: ["tau"]}}}, folder / "out")


@pytest.fixture
def new():
    return markers(12, 1).assign(site="A", apoe="33").astype(object)


def test_an_unknown_category_or_site_touches_only_its_own_row(results, new, tmp_path):
    model = load_model(results.folder)
    before = model.predict(new)
    new.loc[0, "apoe"], new.loc[1, "site"], new.loc[2, "tau"] = "22", "C", "clotted"
    found = model.predict(new)
    pd.testing.assert_frame_equal(found[3:], before[3:])
    assert list(found["predicted"][:3] != "") == [False, True, False]
    assert found["reason"][0] == "apoe is '22', which is new to the model"
    assert (found["unadjusted"][1], found["imputed"][1]) == ("site is 'C', which is new to the model", "")
    assert model.validate(new, tmp_path / "out").summary["n"].item() == 10
    assert "not adjusted" in (tmp_path / "out/report.html").read_text()
    with pytest.raises(InputError, match="apoe is 'e3/e3'"):
        model.predict(new.assign(apoe="e3/e3"))


def test_below_the_limit_is_the_lowest_training_value_whoever_else_is_new(results, new):
    model, lowest = load_model(results.folder), markers(90)["tau"].min()
    found, expected = (model.predict(new.assign(tau=[own, *new["tau"][1:]])) for own in ("<LOD", lowest))
    pd.testing.assert_frame_equal(found, expected)


def test_new_people_may_come_as_a_long_table(results, new):
    model = load_model(results.folder)
    long = new.melt(["participant_id", "diagnosis", "site", "apoe"], var_name="Assay", value_name="Value")
    pd.testing.assert_frame_equal(model.predict(long), model.predict(new))


def test_long_names_in_any_script_make_valid_files(results, new, tmp_path):
    assert list(results.raw_summary["biomarkers"]["logistic"]["subsets"]) == [SUBSET]
    assert set(results.predictions()["subset"]) == {"all", SUBSET}
    new["participant_id"] = [f"{'参加者' * 40}{at}" for at in range(12)]
    new.to_csv(tmp_path / "new.csv", index=False)
    brainkin(
        "predict", results.folder, tmp_path / "new.csv", "--out", tmp_path / "p.tsv", "--pages", tmp_path / "pages"
    )
    assert len(list(tmp_path.glob("pages/参加者*.html"))) == 12
