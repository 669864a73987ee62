import numpy as np
import pytest
from helpers import design_of
from scipy.stats import binomtest
from sklearn import metrics as reference

from brainkin.config.settings import Settings
from brainkin.evaluation.design import p_value, permuted
from brainkin.evaluation.out_of_fold import FoldResult, OutOfFold, Votes
from brainkin.features.measurements import Pairwise
from brainkin.learning import metrics
from brainkin.methods.classifier import Experiment
from brainkin.methods.registry import find_method
from brainkin.outcomes.classes import uncertainty
from brainkin.outcomes.classes.estimates import performance
from brainkin.studies.cross_validation import cross_validate


def outcome_of(design, predicted):
    return OutOfFold(design, [FoldResult(0, 0, list(range(len(predicted))), Votes(predicted, np.eye(3)[predicted]))])


def test_metrics_match_scikit_learn():
    rng = np.random.default_rng(0)
    true, predicted, scores = rng.integers(0, 3, 90), rng.integers(0, 3, 90), rng.integers(0, 5, 90)
    confusion = metrics.confusion_matrix(true, predicted, 3)
    np.testing.assert_array_equal(confusion, reference.confusion_matrix(true, predicted))
    assert metrics.balanced_accuracy(confusion) == pytest.approx(reference.balanced_accuracy_score(true, predicted))
    assert metrics.specificity(confusion)[1] == pytest.approx(reference.recall_score(true != 1, predicted != 1))
    assert metrics.auc(scores, true == 2) == pytest.approx(reference.roc_auc_score(true == 2, scores))
    np.testing.assert_allclose(uncertainty.wilson_interval(0.9, 20), binomtest(18, 20).proportion_ci(method="wilson"))


def test_intervals_count_people_and_not_visits():
    classes = np.arange(300) % 3
    predicted = np.where(np.arange(300) < 210, classes, (classes + 1) % 3)
    once = uncertainty.intervals(outcome_of(design_of(classes), predicted)).balanced_accuracy
    thrice = outcome_of(design_of(classes.repeat(3), np.arange(300).repeat(3)), predicted.repeat(3))
    assert 1 < np.ptp(once) / np.ptp(binomtest(210, 300).proportion_ci(method="wilson")) < 1.5
    np.testing.assert_allclose(uncertainty.intervals(thrice).balanced_accuracy, once)
    assert 0 < np.ptp(uncertainty.paired_difference(thrice, thrice).interval) < 0.02


def test_twenty_right_of_twenty_is_not_certainty():
    classes = np.arange(21) % 3
    assert uncertainty.intervals(outcome_of(design_of(classes), classes)).balanced_accuracy[0] < 0.85


@pytest.mark.parametrize("separation", [0, 2, 3.7])
def test_intervals_hold_the_truth(separation):
    """Simulated, with 30 people. The truth is the mean over cohorts. The bounds allow for there being only 300."""
    classes, found = np.arange(30) % 3, []
    classifier = find_method("mri", "knn").build(Settings(simulate={}, mri={"k": 5}))
    for seed in range(300):
        values = np.random.default_rng(seed).normal(size=(4, 30)) + separation * np.eye(4, 3)[:, classes]
        distances = Pairwise(np.arange(30), list("abcd"), np.abs(values[:, :, None] - values[:, None]))
        result = cross_validate(Experiment(classifier, [distances]), design_of(classes, seed=seed))
        found.append((performance(result).balanced_accuracy, *uncertainty.intervals(result).balanced_accuracy))
    scores, lows, highs = np.transpose(found)
    assert 0.92 < np.mean((lows <= scores.mean()) & (scores.mean() <= highs)) < 0.99


def test_permutations_move_whole_people():
    people = np.repeat(np.arange(30), np.arange(30) % 2 + 1)
    design = design_of(people % 3, people)
    shuffled = permuted(design, 0, 1)
    assert np.bincount(shuffled.classes).tolist() == np.bincount(design.classes).tolist()
    assert len(set(zip(people, shuffled.classes, strict=True))) == 30
    assert np.mean(shuffled.classes == design.classes) < 0.7
    assert p_value(0.5, [0.4, 0.5, 0.3]) == 0.5
