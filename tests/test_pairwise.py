import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.linalg import fractional_matrix_power
from sklearn.neighbors import KNeighborsClassifier

from brainkin.evaluation.design import Design
from brainkin.evaluation.folds import assign_folds
from brainkin.learning import pairwise
from brainkin.learning.search import Scoreboard, plus_two_take_away_one
from brainkin.learning.sso import self_smooth
from brainkin.learning.vote import vote
from brainkin.similarity.kernels import local_scaling
from brainkin.study.classifiers import PairwiseClassifier
from brainkin.study.experiments import cross_validate


def divergences_of(points):
    """One feature per column."""
    return np.abs(points.T[:, :, None] - points.T[:, None, :])


@pytest.mark.parametrize("p", [0, 0.3, 0.6, 1, 1.7, 2])
def test_sso_matches_scipy(p):
    affinity = local_scaling(np.random.default_rng(0).random((25, 25)) * (1 - np.eye(25)))
    assert np.linalg.eigvalsh(affinity).min() < 0
    expected = affinity @ fractional_matrix_power(affinity / affinity.sum(axis=1, keepdims=True), p)
    np.testing.assert_allclose(self_smooth(affinity, [p, 1])[0], expected.real, atol=1e-9)


@pytest.mark.parametrize(
    ("classes", "k", "expected"),
    [([0, 1, 1, 2], 3, (1, 3)), ([0, 1, 2, 2], 3, (2, 4)), ([1, 0, 0, 1, 2, 1], 4, (1, 6)), ([2, 0], 2, (2, 0))],
)
def test_a_tied_vote_takes_in_further_neighbours(classes, k, expected):
    assert vote(np.array(classes), np.ones(len(classes)), k, np.empty(3)) == expected


def test_vote_matches_scikit_learn():
    rng = np.random.default_rng(1)
    points, classes = rng.normal(size=(80, 3)), rng.integers(0, 2, 60)
    distance = np.linalg.norm(points[60:, None] - points[:60], axis=2)
    ours = pairwise.Voters(classes, np.arange(60), 2, 7, balanced=False).predict(-distance, distance)
    np.testing.assert_allclose(
        ours.shares, KNeighborsClassifier(7).fit(points[:60], classes).predict_proba(points[60:])
    )


@given(st.integers(0, 1000), st.integers(1, 12), st.booleans())
def test_leave_one_out_equals_predicting_each_row_without_its_person(seed, k, balanced):
    rng = np.random.default_rng(seed)
    classes, people = np.arange(24) % 3, rng.integers(0, 16, 24)
    classes[:4] = 0
    nearness = rng.integers(0, 4, (24, 2, 3, 24)).astype(np.float32)  # full of ties
    distances = rng.permutation(24 * 3 * 24).reshape(24, 3, 24).astype(np.float32)
    voters, subsets = pairwise.Voters(classes, people, 3, k, balanced), [(0,), (0, 2), (0, 1, 2)]
    weights, expected = voters.class_weights, np.zeros((3, 2))
    for s, p, row in np.ndindex(3, 2, 24):
        near, far = nearness[row, p, list(subsets[s])].sum(0), distances[row, list(subsets[s])].sum(0)
        ranked = classes[[j for j in np.lexsort((far, -near)) if people[j] != people[row]]]
        expected[s, p] += weights[classes[row]] * (vote(ranked, weights[ranked], k, np.empty(3))[0] == classes[row])
    np.testing.assert_allclose(voters.leave_one_out(nearness, distances, subsets), expected)


def test_plus_two_take_away_one_escapes_the_greedy_first_choice():
    def score(subset):
        return (
            10 * ({1, 2} <= set(subset)) + (0 in subset) * (3 - len(subset)) + 0.5 * (1 in subset) - 0.1 * len(subset)
        )

    board = Scoreboard(lambda subsets: np.array([[score(subset) - (subset == (0, 1, 2))] for subset in subsets]))
    path = plus_two_take_away_one(board, range(4))
    assert [len(subset) for subset in path] == [1, 2, 1, 2, 3, 2, 3, 4]
    assert (path[0], board.best(path)) == ((0,), (1, 2))


def test_equal_scores_prefer_the_smaller_set_then_the_smaller_parameter():
    scores = {(0, 1): [1, 1], (0,): [0, 1], (1,): [1, 1]}
    board = Scoreboard(lambda subsets: np.array([scores[subset] for subset in subsets], float))
    assert board.best(scores) == (1,)
    assert board.parameter((1,)) == 0


def nested(name, points, classes, folds):
    rows, features = np.arange(len(classes)), [str(at) for at in range(points.shape[1])]
    classifier = PairwiseClassifier(name, features, divergences_of(points), None, 10, 0, search=True)
    outcome = cross_validate(classifier, Design(rows, rows, classes, np.arange(3), rows, rows, folds[None]))
    return outcome.pooled("predicted")[np.argsort(outcome.pooled("rows"))], [fold["details"] for fold in outcome.folds]


@pytest.mark.parametrize("name", [*pairwise.METHODS, "itml"])
def test_signal_is_found_and_row_order_changes_nothing(name):
    rng = np.random.default_rng(2)
    classes, points = np.arange(60) % 3, rng.normal(size=(60, 5))
    points[:, 3] += 5 * classes
    folds, order = assign_folds(np.arange(60), classes, 4, 0), rng.permutation(60)
    predicted, chosen = nested(name, points, classes, folds)
    assert np.mean(predicted == classes) > 0.85
    assert all("3" in selection["features"] for selection in chosen)
    if name != "itml":  # It draws its constraints by position, after the study has sorted its rows by id.
        np.testing.assert_array_equal(nested(name, points[order], classes[order], folds[order])[0], predicted[order])


def test_shuffled_labels_score_at_chance():
    scores = []
    for seed in range(30):
        rng = np.random.default_rng(seed)
        truth = np.repeat([0, 1, 2], [15, 30, 15])
        points, classes = rng.normal(size=(60, 5)) + truth[:, None], rng.permutation(truth)
        predicted, _ = nested("sso", points, classes, assign_folds(np.arange(60), classes, 5, seed))
        scores.append(np.mean([np.mean(predicted[classes == c] == c) for c in range(3)]))
    assert abs(np.mean(scores) - 1 / 3) < 3 * np.std(scores) / np.sqrt(len(scores))


@given(st.lists(st.tuples(st.integers(0, 30), st.integers(0, 2)), min_size=1, max_size=80), st.integers(2, 6))
def test_folds_keep_people_whole_and_classes_even(rows, n_folds):
    people, classes = np.array(rows).T
    folds = assign_folds(people, classes, n_folds, 0)
    assert all(len(set(folds[people == person])) == 1 for person in people)
    single = assign_folds(np.arange(len(classes)), classes, n_folds, 0)
    assert all(np.ptp(np.bincount(single[classes == c], minlength=n_folds)) <= 1 for c in set(classes))
