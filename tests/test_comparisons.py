import numpy as np
import pytest
from scipy.stats import binomtest
from sklearn import metrics as reference

from brainkin import papers
from brainkin.biomarkers.panel import Panel
from brainkin.evaluation import metrics, uncertainty
from brainkin.evaluation.design import Design
from brainkin.evaluation.outcomes import Outcome
from brainkin.learning.diffusion_maps import diffusion_distances
from brainkin.learning.features import Features
from brainkin.learning.itml import learn_metric
from brainkin.learning.sso import self_smooth
from brainkin.mri.divergences import Divergences
from brainkin.settings import Settings
from brainkin.similarity.kernels import local_scaling
from brainkin.study.experiments import cross_validate
from brainkin.study.methods import Measurements, make_classifier


def affinity_of(n):
    points = np.random.default_rng(0).normal(size=(n, 1, 5))
    return local_scaling(((points - points.swapaxes(0, 1)) ** 2).sum(axis=2))


def design_of(classes, people=None, folds=5):
    rows = np.arange(len(classes))
    return Design(rows, rows if people is None else people, classes, np.arange(3), rows, rows, rows).with_folds(
        folds, 1, 0
    )


def outcome_of(design, predicted):
    return Outcome(design, [{"repeat": 0, "rows": list(range(len(predicted))), "predicted": predicted}])


def test_published_confusion_matrices_give_the_published_rates():
    assert [np.trace(papers.MRI_CONFUSIONS[name]) for name in ("itml", "diffusion_maps", "sso")] == [60, 94, 107]
    rates = [
        metrics.two_class_rate(np.array(papers.MRI_CONFUSIONS["sso"]), *classes)
        for classes in ((0, 2, 0), (0, 2, 2), (0, 1, 1))
    ]
    assert rates == [0.9625, 0.975, 0.9125]


@pytest.mark.parametrize("t", [1, 2, 8])
def test_diffusion_distances_match_their_definition(t):
    affinity = affinity_of(20)
    walk = np.linalg.matrix_power(affinity / affinity.sum(axis=1, keepdims=True), t)
    expected = np.sqrt(((walk[:, None] - walk) ** 2 / (affinity.sum(axis=1) / affinity.sum())).sum(axis=2))
    np.testing.assert_allclose(diffusion_distances(affinity, [t])[0], expected, atol=1e-6)


def test_one_row_of_a_large_matrix_matches_the_whole_diffusion():
    affinity = affinity_of(400)
    np.testing.assert_allclose(
        self_smooth(affinity, [0.1, 0.6, 2], slice(399, None)), self_smooth(affinity, [0.1, 0.6, 2])[:, 399:], atol=1e-4
    )


def test_itml_matches_metric_learn(monkeypatch):
    from metric_learn import ITML, _util

    # Its input checks pass a keyword that scikit-learn has since renamed.
    for name in ("check_array", "check_X_y"):
        check = getattr(_util, name)
        monkeypatch.setattr(
            _util, name, lambda *args, check=check, force_all_finite=True, **options: check(*args, **options)
        )
    rng = np.random.default_rng(0)
    is_similar, bounds = np.arange(80) < 40, np.array([0.8, 9.0])
    differences = rng.normal(size=(80, 4)) * np.where(is_similar[:, None], [0.3, 1, 1, 1], [2, 1.2, 1, 1])
    pairs = np.stack([differences, 0 * differences], axis=1)
    expected = (
        ITML(tol=1e-9, max_iter=5000).fit(pairs, np.where(is_similar, 1, -1), bounds=bounds).get_mahalanobis_matrix()
    )
    np.testing.assert_allclose(learn_metric(differences, is_similar, bounds, 1e-9), expected, atol=1e-5)


def test_metrics_match_scikit_learn():
    rng = np.random.default_rng(0)
    true, predicted, scores = rng.integers(0, 3, 90), rng.integers(0, 3, 90), rng.integers(0, 5, 90)
    confusion = metrics.confusion_matrix(true, predicted, 3)
    np.testing.assert_array_equal(confusion, reference.confusion_matrix(true, predicted))
    assert metrics.balanced_accuracy(confusion) == pytest.approx(reference.balanced_accuracy_score(true, predicted))
    assert metrics.specificity(confusion)[1] == pytest.approx(reference.recall_score(true != 1, predicted != 1))
    assert metrics.auc(scores, true == 2) == pytest.approx(reference.roc_auc_score(true == 2, scores))
    np.testing.assert_allclose(uncertainty.wilson_interval(0.9, 20), binomtest(18, 20).proportion_ci(method="wilson"))


def test_intervals_resample_people_and_not_visits():
    classes = np.arange(300) % 3
    predicted = np.where(np.arange(300) < 210, classes, (classes + 1) % 3)
    once = uncertainty.intervals(outcome_of(design_of(classes), predicted))["balanced_accuracy"]
    thrice = outcome_of(design_of(classes.repeat(3), np.arange(300).repeat(3)), predicted.repeat(3))
    np.testing.assert_allclose(once, 0.7 + np.array([-1.96, 1.96]) * np.sqrt(0.21 / 300), atol=0.006)
    np.testing.assert_allclose(uncertainty.intervals(thrice)["balanced_accuracy"], once)
    np.testing.assert_array_equal(uncertainty.paired_difference(thrice, thrice)["interval"], [0, 0])


def test_permutations_move_whole_people():
    people = np.repeat(np.arange(30), np.arange(30) % 2 + 1)
    design = design_of(people % 3, people)
    shuffled = uncertainty.permuted(design, 0, 1)
    assert np.bincount(shuffled.classes).tolist() == np.bincount(design.classes).tolist()
    assert len(set(zip(people, shuffled.classes, strict=True))) == 30
    assert np.mean(shuffled.classes == design.classes) < 0.7
    assert uncertainty.p_value(0.5, [0.4, 0.5, 0.3]) == 0.5


def fused_scores(scan_signal, biomarker_signal):
    """Simulated, over four cohorts. With both signals, scans mark out one class and biomarkers another."""
    design, scores = design_of(np.arange(90) % 3), []
    for seed in range(4):
        scans, biomarkers = np.random.default_rng(seed).normal(size=(2, 90, 3))
        scans[:, 0] += np.array(scan_signal)[design.classes]
        biomarkers[:, 0] += np.array(biomarker_signal)[design.classes]
        values = np.abs(scans.T[:, :, None] - scans.T[:, None])
        divergences = Divergences(design.ids, np.array(list("abc")), values, None, None, None, None)
        data = Measurements(divergences, Panel(design.ids, list("xyz"), Features.plain(biomarkers), [""] * 3))
        classifiers = (
            make_classifier(Settings(simulate={}, mri={}), data, "fused", m, "all")
            for m in ("sso", "mri_alone", "biomarkers_alone")
        )
        scores.append([cross_validate(classifier, design).figures()["balanced_accuracy"] for classifier in classifiers])
    return np.mean(scores, axis=0)


def test_fusion_beats_two_halves_of_a_signal():
    both, scans, biomarkers = fused_scores((3, 0, 0), (0, 0, 3))
    assert both > max(scans, biomarkers) + 0.15


def test_fusion_with_noise_is_as_good_as_the_signal_alone():
    both, scans, biomarkers = fused_scores((0, 2.5, 5), (0, 0, 0))
    assert both == pytest.approx(scans, abs=2 * np.sqrt(scans * (1 - scans) / 360))
    assert biomarkers < 0.45
