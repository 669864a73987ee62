from dataclasses import replace

import numpy as np
import pytest
from helpers import design_of
from scipy.special import softmax
from sklearn.neighbors import KNeighborsClassifier

from brainkin.config.settings import Settings
from brainkin.features.measurements import Panel
from brainkin.learning.explanation import Explanation, by_pulls, by_votes
from brainkin.methods.classifier import Experiment
from brainkin.methods.registry import find_method
from brainkin.papers.mri.selection import KnnVote
from brainkin.studies.cross_validation import run_fold


def test_the_first_ten_are_named_even_when_they_disagree():
    classes, parts = np.repeat([0, 1], [12, 40]), np.repeat([0.4 / 12, 0.6 / 40], [12, 40])
    found = by_votes(np.array([1]), np.array([[0.4, 0.6]]), [(np.arange(52), parts)], classes)
    why = Explanation(found.neighbours[0], found.weights[0], found.contributions[0], 0.2)
    assert why.neighbours == list(range(10))
    np.testing.assert_allclose(why.contributions, -0.4 / 12)
    assert why.remainder == pytest.approx(0.6 - 2 * 0.4 / 12)
    assert why.disagrees(1, classes)
    assert not replace(why, contributions=why.weights).disagrees(0, classes)


def test_ten_voters_are_scikit_learns_and_leave_no_remainder():
    rng = np.random.default_rng(1)
    points, classes = rng.normal(size=(80, 3)), rng.integers(0, 3, 60)
    distance = np.linalg.norm(points[60:, None] - points[:60], axis=2)
    found = KnnVote(classes, np.arange(60), 3, 7, balanced=False).predict(-distance, distance)
    peer = KNeighborsClassifier(10).fit(points[:60], classes)
    assert found.neighbours == peer.kneighbors(points[60:], return_distance=False).tolist()
    largest = found.values.max(axis=1)
    np.testing.assert_allclose(np.sum(found.contributions, axis=1), largest - (1 - largest) / 2)


def test_a_pulls_contribution_is_in_proportion_to_what_its_absence_costs_the_logits():
    rng, classes = np.random.default_rng(0), np.arange(10) % 3
    pulls, effects = rng.normal(size=(1, 10)), rng.normal(size=(10, 3))
    found = by_pulls(softmax(pulls @ effects, axis=1), pulls, effects, np.arange(10), classes)
    (winner,), (shares,) = found.classes, found.values

    def lead(values):
        return values[winner] - np.delete(values, winner).mean()

    whole = lead(pulls[0] @ effects)
    costs = [whole - lead(np.delete(pulls[0], row) @ np.delete(effects, row, 0)) for row in found.neighbours[0]]
    assert found.neighbours[0] == np.argsort(-pulls[0]).tolist()
    np.testing.assert_allclose(found.contributions[0], np.multiply(costs, lead(shares) / whole))
    assert sum(found.contributions[0]) == pytest.approx(lead(shares))


@pytest.mark.parametrize("name", ["auto", "smote_knn"])
def test_real_people_hold_the_votes_and_some_of_them_disagree(name):
    classes = np.repeat([0, 1], [110, 40])
    values = np.random.default_rng(0).normal(size=(150, 3)) + 0.5 * classes[:, None]
    classifier = find_method("biomarkers", name).build(Settings(simulate={}, biomarkers={"features": []}))
    experiment = Experiment(classifier, [Panel.of_numbers(np.arange(150), list("abc"), values)])
    votes = run_fold(experiment, design_of(classes, folds=2), 0, 0).votes
    each = [votes.explanation(at) for at in range(75)]
    for why, predicted, shares in zip(each, votes.predicted, votes.values, strict=True):
        assert len(set(why.neighbours)) == 10
        assert (np.bincount(classes[why.neighbours], why.weights, 3) <= np.add(shares, 1e-9)).all()
        assert all(np.where(classes[why.neighbours] == predicted, 1, -1) * why.contributions >= 0)
    assert any(why.disagrees(predicted, classes) for why, predicted in zip(each, votes.predicted, strict=True))
