"""DataFrames in, DataFrames out."""

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

from brainkin.api import AutoClassifier, SmoteKnnClassifier, SSOClassifier, load_model, run_study
from brainkin.errors import InputError

ESTIMATORS = [AutoClassifier(select=False), SmoteKnnClassifier(select=True), SSOClassifier(k=5)]


def people(n, seed=0):
    """Only the genotype tells the classes apart."""
    rng, is_ill = np.random.default_rng(seed), np.arange(n) % 2 == 1
    columns = {
        "tau": rng.normal(size=n).round(3),
        "apoe": np.where(is_ill, rng.choice(["e3/e4", "e4/e4"], n), "e3/e3"),
        "sex": rng.choice(["M", "F"], n),
        "smokes": pd.array(rng.choice([True, False, None], n, p=[0.45, 0.45, 0.1]), "boolean"),
        "centre": pd.Categorical(rng.choice([1, 2, 3], n)),
        "falls": pd.array(rng.choice([0, 1, 2, None], n, p=[0.3, 0.3, 0.3, 0.1]), "Int64"),
    }
    index = pd.Index([f"p{seed}-{at}" for at in range(n)], name="participant_id")
    return pd.DataFrame(columns, index), pd.Series(np.where(is_ill, "AD", "CN"), index, name="diagnosis")


@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_text_categories_booleans_and_gaps(estimator):
    (X, y), (new, true) = people(80), people(20, 1)
    X.loc[X.index[:3], "apoe"], new.loc[new.index[0], "tau"] = None, np.nan
    model = clone(estimator).fit(X, y)
    assert model.score(new, true) >= 0.9
    assert list(model.feature_names_in_) == list(X.columns)
    assert 1 in getattr(model, "features_", [1])
    voters = model.explain(new)
    assert list(voters["row"].unique()) == list(new.index)
    assert list(y[voters["neighbour"]]) == list(voters["class"])


@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_text_gives_what_its_numbers_would(estimator):
    X, y = people(60)
    numbers = pd.DataFrame({"tau": X["tau"] + (y == "AD"), "sex": 1.0 * (X["sex"] == "M")})
    words = numbers.assign(tau=numbers["tau"].astype(str), sex=X["sex"])
    words.iloc[0, 0], words.iloc[-1, 0] = f">{words.iloc[0, 0]}", "<LOD"
    numbers.iloc[-1, 0] = numbers["tau"][:50].min()
    found, expected = (clone(estimator).fit(own[:50], y[:50]).predict_proba(own[50:]) for own in (words, numbers))
    np.testing.assert_array_equal(found, expected)


def test_an_unseen_category_counts_as_missing():
    X, y = people(60)
    model = SmoteKnnClassifier().fit(X, y)
    with pytest.warns(UserWarning, match="apoe is 'e2/e2', which is new to the model"):
        found = model.predict_proba(X[:4].assign(apoe="e2/e2"))
    np.testing.assert_array_equal(found, model.predict_proba(X[:4].assign(apoe=None)))


def test_faults_are_named():
    X, y = people(60)
    with pytest.raises(InputError, match="row 1, column tau: 'clotted' is not a number"):
        AutoClassifier().fit(X.assign(tau=[1, "clotted", *X["tau"][2:]]), y)
    with pytest.raises(InputError, match="participant_id is text with 60 values"):
        AutoClassifier().fit(X.reset_index(), y)
    with pytest.raises(ValueError, match="every row of class AD has a missing value"):
        SmoteKnnClassifier().fit(X.assign(tau=X["tau"].where(y == "CN")), y)
    with pytest.raises(ValueError, match="same order"):
        SmoteKnnClassifier().fit(X, y).predict(X[X.columns[::-1]])


def test_a_study_from_data_frames(tmp_path):
    (X, y), (new, true), out = people(60), people(30, 1), tmp_path / "out"
    config = {
        "participants": X[["sex", "smokes", "centre"]].join(y),
        "join": [{"file": X[["tau"]]}],
        "biomarkers": {"features": ["tau", "smokes", "centre"], "categorical": "centre", "methods": ["logistic"]},
    }
    results = run_study(config, out, cores=1)
    assert set(results.predictions()["participant_id"]) == set(X.index)
    written = (out / "report.html").stat().st_mtime_ns
    run_study(config, out, cores=1)
    assert (out / "report.html").stat().st_mtime_ns == written
    model = load_model(out)
    assert list(model.predict(new)["participant_id"]) == sorted(new.index)
    assert model.validate(new.join(true), tmp_path / "other").summary.loc[("biomarkers", "logistic"), "n"] == 30
    assert (repr(results), repr(model)) == (f"<Results in {out}>", "<Model: biomarkers by logistic>")
