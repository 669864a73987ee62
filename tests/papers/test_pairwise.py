import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.linalg import fractional_matrix_power
from sklearn.neighbors import KNeighborsClassifier

from brainkin.learning.neighbours import vote
from brainkin.papers.mri import selection
from brainkin.papers.mri.diffusion import local_scaling, self_smooth
from brainkin.papers.mri.leave_one_out import Table
from brainkin.papers.search import Scoreboard, plus_two_take_away_one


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
    ours = selection.KnnVote(classes, np.arange(60), 2, 7, balanced=False).predict(-distance, distance)
    np.testing.assert_allclose(
        ours.values, KNeighborsClassifier(7).fit(points[:60], classes).predict_proba(points[60:])
    )


@given(
    st.integers(0, 1000),
    st.integers(1, 12),
    st.booleans(),
    st.sampled_from([4, 50, 100_000]),
    st.sampled_from([8, 24, 70]),
)
def test_leave_one_out_equals_predicting_each_row_without_its_person(seed, k, balanced, levels, n):
    rng = np.random.default_rng(seed)
    classes, people = np.arange(n) % 3, rng.permutation(n) * 2 // 3
    classes[:4] = 0
    nearness = rng.integers(-levels // 2, levels // 2, (n, 2, 3, n)).astype(np.float32)  # Few levels make many ties.
    distances = rng.permutation(n * 3 * n).reshape(n, 3, n).astype(np.float32)
    voters, subsets = selection.KnnVote(classes, people, 3, k, balanced), [(0,), (1, 2), (0, 1, 2)]
    weights, expected = voters.class_weights, np.zeros((3, 2))
    for s, p, row in np.ndindex(3, 2, n):
        near, far = nearness[row, p, list(subsets[s])].sum(0), distances[row, list(subsets[s])].sum(0)
        ranked = classes[[j for j in np.lexsort((far, -near)) if people[j] != people[row]]]
        expected[s, p] += weights[classes[row]] * (vote(ranked, weights[ranked], k, np.empty(3))[0] == classes[row])
    table = Table(people, 3, 2)
    for feature in range(3):
        table.fill(feature, nearness[:, :, feature].transpose(1, 2, 0), distances[:, feature])
    np.testing.assert_allclose(voters.leave_one_out(table, subsets), expected)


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


@pytest.mark.parametrize("k", [3, 10, 30])
@pytest.mark.parametrize("spread", [1, 30])
def test_scores_do_not_depend_on_the_subsets_that_were_scored_before(k, spread):
    """The features' sizes differ by up to `spread` powers of ten, as the printed kernels' do."""
    rng, classes = np.random.default_rng(0), np.arange(90) % 3
    nearness = (rng.random((9, 90, 90)) * 10 ** -rng.uniform(0, spread, (9, 1, 1))).astype(np.float32)
    voters, table = selection.KnnVote(classes, np.arange(90), 3, k), Table(np.arange(90), 9, 1)
    for feature, own in enumerate(nearness):
        table.fill(feature, own.T[None], -own)
    board = Scoreboard(lambda subsets: voters.leave_one_out(table, subsets))
    plus_two_take_away_one(board, range(9))
    for subset, score in board.scores.items():
        near = np.where(np.eye(90), -1, nearness[list(subset)].sum(axis=0))
        assert score == pytest.approx(np.mean(voters.predict(near, -near).classes == classes))


@pytest.mark.parametrize("n_classes", [32, 33, 140])
def test_leave_one_out_finds_every_one_of_many_clear_classes(n_classes):
    classes = np.arange(3 * n_classes) % n_classes
    nearness = (classes[:, None] == classes) + np.random.default_rng(0).random((len(classes),) * 2) / 2
    (table := Table(people := np.arange(len(classes)), 1, 1)).fill(0, nearness[None], -nearness.T)
    assert selection.KnnVote(classes, people, n_classes, 1).leave_one_out(table, [(0,)]) == pytest.approx(1)
