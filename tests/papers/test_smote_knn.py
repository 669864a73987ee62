import numpy as np
import pytest
from imblearn.over_sampling import SMOTE, BorderlineSMOTE
from imblearn.pipeline import make_pipeline
from imblearn.under_sampling import RandomUnderSampler
from scipy.integrate import quad
from scipy.spatial import cKDTree
from scipy.stats import norm
from sklearn.metrics import balanced_accuracy_score, confusion_matrix
from sklearn.model_selection import LeaveOneOut, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import FunctionTransformer

from brainkin.learning.data import Features, Training
from brainkin.learning.folds import validation_splits
from brainkin.learning.neighbours import SPARE, Neighbourhood
from brainkin.learning.sampling import resample
from brainkin.papers import search
from brainkin.papers.biomarkers.plane import bhattacharyya_distance
from brainkin.papers.biomarkers.ranking import rank_subsets
from brainkin.papers.biomarkers.smote_knn import SmoteKnn, Validation

SAMPLERS = {
    "smote": SMOTE(k_neighbors=7, random_state=3),
    "borderline_smote": BorderlineSMOTE(k_neighbors=7, random_state=3),
    "undersample": RandomUnderSampler(random_state=3),
    "none": "passthrough",
}


def cohort(sizes=(40, 90, 30), effects=(1.5, 1, 0), seed=0):
    classes = np.repeat(np.arange(len(sizes)), sizes)
    values = np.random.default_rng(seed).normal(size=(len(classes), len(effects))) + np.outer(classes, effects)
    return values, Training(classes, np.arange(len(classes)), len(sizes))


def plain_pipeline(train, sampling, k, weights="uniform"):
    divisor = [10 ** len(str(int(largest))) for largest in np.abs(train).max(axis=0)]
    return make_pipeline(
        FunctionTransformer(lambda x: x / divisor), SAMPLERS[sampling], KNeighborsClassifier(k, weights=weights)
    )


def dudani(distances):
    return (distances[:, -1:] - distances) / (distances[:, -1:] - distances[:, :1])


@pytest.mark.parametrize(("sampling", "weighted"), [*((name, False) for name in SAMPLERS), ("smote", True)])
def test_predictions_equal_a_plain_imbalanced_learn_pipeline(sampling, weighted):
    values, training = cohort()
    values *= [3, 40, 1]
    for train, test in validation_splits(training.people, training.classes, 0):
        pipeline = plain_pipeline(values[train], sampling, 7, dudani if weighted else "uniform")
        shares = pipeline.fit(values[train], training.classes[train]).predict_proba(values[test])
        inner = Training(training.classes[train], train, 3)
        ours = SmoteKnn((7,), sampling, weighted, seed=3).predict(values[train], inner, values[test], 7)
        untied = np.ptp(np.sort(shares)[:, -2:], axis=1) > 0
        assert untied.mean() > 0.6
        np.testing.assert_allclose(ours.values[untied], shares[untied])


def test_validation_at_every_k_equals_separate_pipelines():
    values, training = cohort(sizes=(40, 90))
    validation = Validation(SmoteKnn((1, 5, 11), seed=3), Features.plain(values), training)
    validation.board.best([(0, 2)])
    x, y = values[:, [0, 2]], training.classes
    for at, k in enumerate((1, 5, 11)):
        splits = validation_splits(training.people, y, 3)
        found = [(y[b], plain_pipeline(x[a], "smote", k).fit(x[a], y[a]).predict(x[b])) for a, b in splits]
        np.testing.assert_array_equal(validation.confusions[0, 2][:, at], [confusion_matrix(*pair) for pair in found])
        assert validation.board.scores[0, 2][at] == pytest.approx(
            np.mean([balanced_accuracy_score(*pair) for pair in found])
        )


def test_published_training_accuracy_is_leave_one_out_after_smote_and_optimistic():
    values, training = cohort(sizes=(20, 80), effects=(0, 0, 0))
    points, classes = SAMPLERS["smote"].fit_resample(values / 10, training.classes)
    expected = cross_val_score(KNeighborsClassifier(3), points, classes, cv=LeaveOneOut()).mean()
    assert SmoteKnn((3,), seed=3).published_training_accuracy(values, training) == pytest.approx(expected)
    assert expected > 0.65


def test_bhattacharyya_matches_its_integral():
    first, second = np.random.default_rng(0).normal([[0], [1]], [[1], [2]], (2, 200))
    densities = [norm(sample.mean(), sample.std(ddof=1)).pdf for sample in (first, second)]
    expected = -np.log(quad(lambda x: np.sqrt(densities[0](x) * densities[1](x)), -30, 30)[0])
    assert bhattacharyya_distance(first[:, None], second[:, None]) == pytest.approx(expected)


def test_each_wrapper_search_finds_the_peak_of_a_smooth_landscape():
    board = search.Scoreboard(lambda subsets: np.array([[-len(set(subset) ^ {1, 4, 6})] for subset in subsets]))
    rng, pool = np.random.default_rng(0), range(8)
    paths = [
        search.forward_selection(board, pool),
        search.backward_elimination(board, pool, 2),
        search.hill_climbing(board, pool, 2, rng),
    ]
    assert [board.best(path) for path in paths] == [(1, 4, 6)] * 3
    assert len(search.all_subsets(pool, 2)) == 247


def test_past_the_limit_the_ranking_says_that_it_is_not_exhaustive():
    values, training = cohort(sizes=(30, 30), effects=(3, *[0] * 10))
    ranking = rank_subsets(SmoteKnn((3,)), Features.plain(values), training, list("abcdefghijk"))
    assert not ranking.exhaustive
    assert "a" in ranking.subsets[0].features


def test_smotes_samples_are_imbalanced_learns_even_among_ties():
    rng = np.random.default_rng(0)
    points, classes = rng.integers(0, 6, (200, 3)) / 10, rng.choice(3, 200, p=[0.2, 0.6, 0.2])
    ours, (theirs, their_classes) = (
        resample("smote", points, classes, 3),
        SAMPLERS["smote"].fit_resample(points, classes),
    )
    np.testing.assert_array_equal(ours.points, theirs)
    np.testing.assert_array_equal(ours.classes, their_classes)


@pytest.mark.parametrize(("sizes", "columns"), [((40, 90, 30), 2), ((12, 30), 3), ((40, 60), 20), ((4200, 4300), 2)])
def test_on_tied_scores_smotes_samples_are_still_imbalanced_learns(sizes, columns):
    values, training = cohort(sizes, [1] * columns)
    values = np.round(2 * values) / 10
    expected = SMOTE(k_neighbors=7, random_state=3).fit_resample(values, training.classes)[0]
    np.testing.assert_array_equal(resample("smote", values, training.classes, 3).points, expected)


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("decimals", [0, 1, 9])
def test_votes_equal_those_of_a_trees_neighbours_with_or_without_ties(decimals, weighted):
    values, training = cohort((300, 500), (1, 0))
    values, ks = values.round(decimals), np.array([5, 9, 25])
    sample = resample("none", values[::2], training.classes[::2], 0)
    distances, ranked = cKDTree(sample.points, leafsize=32).query(values[1::2], 25 + SPARE)
    expected = Neighbourhood(sample, ranked, distances).votes(ks, np.array([0.7, 0.43]), weighted)
    found = Neighbourhood.of(values[1::2], sample, 25, 5 * weighted).votes(ks, np.array([0.7, 0.43]), weighted)
    np.testing.assert_array_equal(found[0], expected[0])
    np.testing.assert_allclose(found[1], expected[1], atol=1e-9)
