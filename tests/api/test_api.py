import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_wine
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from brainkin.api import AutoClassifier, AutoMRIClassifier, SmoteKnnClassifier, SSOClassifier, compare_scans


@parametrize_with_checks([SSOClassifier(k=3), SmoteKnnClassifier(), AutoClassifier(select=False)])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("kind", [SmoteKnnClassifier, AutoClassifier])
def test_a_random_state_can_be_a_generator_or_none(kind):
    X, y = load_wine(return_X_y=True)
    first, again, other = (
        kind(select=False, random_state=state).fit(X[:150:2, :3], y[:150:2]).predict_proba(X[1::2, :3])
        for state in (np.random.RandomState(0), np.random.RandomState(0), None)
    )
    np.testing.assert_array_equal(first, again)
    assert other.shape == first.shape


@pytest.mark.parametrize("kind", [SSOClassifier, SmoteKnnClassifier, AutoClassifier, AutoMRIClassifier])
def test_whatever_needs_a_fit_says_so(kind):
    needing = {"predict", "predict_proba", "neighbours", "explain", "likeness", "features_", "k_", "p_", "template_"}
    for name in needing & set(dir(kind)):
        with pytest.raises(NotFittedError):
            getattr(kind(), name)([[0]])


@pytest.mark.parametrize("estimator", [SSOClassifier(p=0.5, select=False), SmoteKnnClassifier()])
def test_inside_a_pipeline_and_a_grid_search(estimator):
    pipeline = make_pipeline(StandardScaler(), estimator)
    search = GridSearchCV(pipeline, {f"{pipeline.steps[-1][0]}__k": [3, 7]}, cv=2).fit(*load_wine(return_X_y=True))
    assert search.best_score_ > 0.85


def test_given_divergences_equal_the_same_differences_from_columns():
    X, y = load_wine(return_X_y=True)
    X, rows = X[:, [0, 6, 9]], np.arange(len(y))[:, None]
    from_columns = SSOClassifier().fit(X[::2], y[::2])
    given = SSOClassifier(divergences=np.abs(X.T[:, :, None] - X.T[:, None])).fit(rows[::2], y[::2])
    np.testing.assert_array_equal(given.predict_proba(rows[1::6]), from_columns.predict_proba(X[1::6]))


def test_compare_scans(small_cohort):
    first, second = ((small_cohort / f"scan{i}.nii.gz", small_cohort / f"scan{i}-labels.nii.gz") for i in range(2))
    apart, same = (compare_scans(first, other, align="centre", voxel_size=3) for other in (second, first))
    assert min(apart.measures["diffusion_left_hippocampus"]) > 100 * max(same.measures["diffusion_left_hippocampus"])
    assert same.measures["registered_dice_right_putamen"] == pytest.approx((1, 1), abs=0.01)
    assert tuple(apart.table.loc["diffusion_left_hippocampus"]) == apart.measures["diffusion_left_hippocampus"]
    assert len(repr(apart)) < 100


def test_auto_keeps_a_data_frames_names_and_its_neighbours_add_up_to_its_score():
    X, y = load_wine(return_X_y=True, as_frame=True)
    X = X.iloc[:, :3].set_axis([f"wine {at}" for at in X.index])
    model = AutoClassifier().fit(X[::2], y[::2])
    assert list(model.feature_names_in_) == list(X.columns)
    voters = model.explain(X[1::2])
    assert set(voters["neighbour"]) <= set(X.index[::2])
    tallies = voters.pivot_table("weight", "row", "class", "sum", fill_value=0).loc[X.index[1::2]]
    by_row, largest = voters.groupby("row", sort=False), model.predict_proba(X[1::2]).max(axis=1)
    assert set(by_row.size()) == {10}
    np.testing.assert_allclose(by_row["contribution"].sum() + by_row["remainder"].first(), (3 * largest - 1) / 2)
    assert (tallies <= model.predict_proba(X[1::2]) + 1e-9).all(axis=None)


@pytest.mark.parametrize(
    "biomarkers", [{}, {"score": np.arange(12) % 2 * 5 + np.arange(12) / 10}, {"score": ["low risk", "high risk"] * 6}]
)
def test_auto_for_scans(small_cohort, tmp_path, biomarkers):
    X = pd.DataFrame({"t1w": [small_cohort / f"scan{at}.nii.gz" for at in range(12)], **biomarkers})
    model = AutoMRIClassifier(align="centre", voxel_size=3, store=tmp_path).fit(X[:10], ["a", "b"] * 5)
    np.testing.assert_allclose(model.predict_proba(X[10:]).sum(axis=1), 1)
    assert list(model.predict(X[10:])) == ["a", "b"] or not biomarkers
    assert [image.shape[3] for image in model.likeness(X[10:])] == [2, 2]
    assert model.template_.header.get_zooms() == (3, 3, 3)
    assert model.template_.header["sform_code"] == 2  # The study's own space is not MNI's.
