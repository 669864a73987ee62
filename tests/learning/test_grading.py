from dataclasses import replace

import numpy as np
import pytest
from scipy.special import softmax
from sklearn.kernel_ridge import KernelRidge

from brainkin.learning import grading
from brainkin.learning.data import Training
from brainkin.learning.grading import Anatomy, Grader
from brainkin.learning.resemblance import Patches

GRID = (5, 5, 4)


def cohort(n=90, effect=12, seed=0):
    """Three unordered classes, each of which shows in a place of its own. The last third is held out."""
    classes, rng = np.arange(n) % 3, np.random.default_rng(seed)
    view = rng.normal(0, 10, (n, np.prod(GRID), 16))
    view[np.arange(n), 10 + 30 * classes] += effect
    train, anatomy = np.arange(2 * n // 3), Anatomy(np.ones(GRID, bool), np.ones((1, np.prod(GRID)), bool))
    grader = Grader((view.astype(np.int8),), anatomy, train, Training(classes[train], train, 3), 0)
    return grader, np.arange(len(train), n), classes


def test_votes_and_products_follow_their_formulas():
    (view,) = cohort()[0].views
    library, queries, weights = np.arange(60), np.arange(60, 63), np.random.default_rng(1).random(100)
    z = (view - view[library].mean(axis=0)) / np.sqrt(
        16 * (view[library].var(axis=0) + 0.1 * view[library].var(axis=0).mean())
    )
    distances = ((z[queries, None] - z[library]) ** 2).sum(axis=3)
    votes = softmax(-distances / (np.sort(distances, axis=1)[:, 9:10] / 2), axis=1)
    patches = Patches((view,), library)
    found = patches.weighted(queries, weights[None])
    np.testing.assert_allclose(found.votes[0], votes @ weights, rtol=1e-3)
    products = np.einsum("qpv,lpv,p->ql", z, z[library], weights, optimize=True)
    np.testing.assert_allclose(found.products[0], products[queries], atol=1e-3)
    np.testing.assert_allclose(patches.library_products(weights), products[library], atol=1e-3)


def test_the_ridge_is_scikit_learns():
    grader, test, classes = cohort()
    only_ridge = replace(grader.calibrate(), gains=[0, 1], is_focal=False)
    patches, weights = Patches(grader.views, grader.train), grader.place_weights[0]
    known = patches.library_products(weights)
    peer = KernelRidge(known.diagonal().mean(), kernel="precomputed").fit(known, 3 * np.eye(3)[classes[:60]] - 1)
    expected = peer.predict(patches.weighted(test, weights[None]).products[0])
    np.testing.assert_allclose(grader.scores(only_ridge, test), expected, atol=1e-4)


def test_unordered_classes_are_found_and_the_map_is_the_prediction():
    grader, test, classes = cohort()
    choice = grader.calibrate()
    found, likeness = grader.predict(choice, test), grader.likeness(choice, test)
    assert np.mean(found.classes == classes[test]) > 0.9
    np.testing.assert_allclose(softmax(likeness.sum(axis=2), axis=1), found.values, atol=1e-4)
    assert [likeness[classes[test] == c, c].mean(axis=0).argmax() for c in range(3)] == [10, 40, 70]
    assert found.neighbours == np.argsort(-grader.pulls(choice, test), axis=1, kind="stable")[:, :10].tolist()
    is_own = classes[found.neighbours] == found.classes[:, None]
    assert np.mean(np.greater(found.contributions, 0) == is_own) > 0.95


@pytest.mark.parametrize(("n_places", "effect", "is_focal"), [(3, 5, True), (1000, 1, False)])
def test_the_training_people_choose_a_focus_that_suits_the_effect(n_places, effect, is_focal):
    rng, rows = np.random.default_rng(0), np.arange(260)
    view = rng.normal(0, 10, (260, 1000, 8))
    view[rows % 2 == 1, :n_places] += effect
    regions = np.array([np.arange(1000) < size for size in (1000, 40)])
    anatomy, training = Anatomy(np.ones((10, 10, 10), bool), regions), Training(rows[:60] % 2, rows[:60], 2)
    grader = Grader((view.astype(np.int8),), anatomy, rows[:60], training, 0)
    choice = grader.calibrate()
    assert choice.is_focal == is_focal
    assert np.mean(grader.predict(choice, rows[60:]).classes == rows[60:] % 2) > 0.75


def test_noise_scores_at_chance():
    rights = []
    for seed in range(20):
        grader, test, classes = cohort(effect=0, seed=seed)
        rights += list(grader.predict(grader.calibrate(), test).classes == classes[test])
    assert np.mean(rights) == pytest.approx(1 / 3, abs=0.05)


def test_a_persons_other_visits_play_no_part_in_their_inner_score():
    grader, _, classes = cohort(effect=0)
    twice = replace(grader, train=np.tile(grader.train, 2), training=grader.training.rows(np.tile(grader.train, 2)))
    assert np.mean(np.argmax(twice.calibrate().training_scores, axis=1) == np.tile(classes[:60], 2)) < 0.5


def test_a_large_training_set_is_sampled_with_its_rare_class_whole(monkeypatch):
    monkeypatch.setattr(grading, "LIBRARY_ROWS", 30)
    grader, test, _ = cohort()
    grader = replace(grader, training=Training((np.arange(60) % 10 == 0) * 1, grader.train, 2))
    assert np.bincount(grader.training.classes[grader.library]).tolist() == [24, 6]
    assert set(np.concatenate(grader.predict(grader.calibrate(), test).neighbours)) <= set(grader.library)
