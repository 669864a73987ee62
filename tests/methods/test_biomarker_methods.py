from dataclasses import replace

import numpy as np
import pytest
from helpers import design_of
from scipy import stats

from brainkin.config.settings import Settings
from brainkin.features.measurements import Panel
from brainkin.learning.discriminant import RIDGE, Scatter
from brainkin.learning.scaling import normal_scores
from brainkin.methods.classifier import Experiment
from brainkin.methods.registry import methods_of
from brainkin.outcomes.classes.estimates import performance
from brainkin.papers import search
from brainkin.papers.biomarkers.methods import SampledKnn
from brainkin.studies.cross_validation import cross_validate, run_fold

every_method = pytest.mark.parametrize("method", methods_of("biomarkers"))


def cohort(sizes=(40, 90, 30), effects=(1.5, 1, 0)):
    classes = np.repeat(np.arange(len(sizes)), sizes)
    return np.random.default_rng(0).normal(size=(len(classes), len(effects))) + np.outer(classes, effects), classes


def experiment_of(method, values):
    names = [f"f{at}" for at in range(values.shape[1])]
    classifier = methods_of("biomarkers")[method].build(Settings(simulate={}, biomarkers={"features": names}))
    return Experiment(classifier, [Panel.of_numbers(np.arange(len(values)), names, values)])


@every_method
def test_pure_noise_scores_one_third(method):
    values, classes = cohort(sizes=(156, 401, 102), effects=(0, 0, 0))
    standard_error = np.sqrt(sum(2 / 9 / size for size in (156, 401, 102))) / 3
    found = cross_validate(experiment_of(method, values), design_of(classes))
    assert abs(performance(found).balanced_accuracy - 1 / 3) < 3 * standard_error


@every_method
def test_signal_is_found_despite_missing_values(method):
    values, classes = cohort(effects=(3, 0))
    values[::10, 1] = np.nan
    found = performance(cross_validate(experiment_of(method, values), design_of(classes)))
    assert found.balanced_accuracy > 0.8
    assert found.n == (144 if method == "smote_knn" else 160)


@every_method
def test_a_prediction_uses_nothing_of_the_other_test_rows(method):
    values, classes = cohort(effects=(1, 1))
    design = design_of(classes)
    before, others = run_fold(experiment_of(method, values), design, 0, 0), design.split(0, 0)[1][1:]
    values[others] *= 1000
    design.classes[others] = 0
    after = run_fold(experiment_of(method, values), design, 0, 0)
    assert (after.votes.values[0], after.choice) == (before.votes.values[0], before.choice)


def test_the_python_estimator_predicts_as_a_fold_does():
    from brainkin.api import SmoteKnnClassifier

    values, classes = cohort()
    design = design_of(classes)
    result, (train, test) = run_fold(experiment_of("smote_knn", values), design, 0, 0), design.split(0, 0)
    features = [int(name[1:]) for name in result.choice.features]
    estimator = SmoteKnnClassifier(k=result.choice.k).fit(values[train][:, features], classes[train])
    np.testing.assert_array_equal(estimator.predict_proba(values[test][:, features]), result.votes.values)


@pytest.mark.parametrize(("rows", "columns"), [(60, 8), (30, 80)])
def test_the_discriminant_equals_that_of_the_whole_covariance(rows, columns):
    rng, classes = np.random.default_rng(0), np.arange(rows) % 3
    points = rng.normal(size=(rows, columns)) @ rng.normal(size=(columns, columns)) + classes[:, None]
    means = np.array([points[classes == number].mean(axis=0) for number in range(3)])
    within = np.cov(points - means[classes], rowvar=False, bias=True) + RIDGE * np.eye(columns)
    within, means = 0.8 * within + 0.2 * np.diag(np.diag(within)), means - means.mean(axis=0)
    scatter, order = Scatter.of(points, classes).shrunk(0.2), []
    np.testing.assert_allclose(scatter.projection(), np.linalg.solve(within, means.T), atol=1e-10)

    def separation(column):
        own = [*order, column]
        return np.trace(means[:, own] @ np.linalg.solve(within[np.ix_(own, own)], means[:, own].T))

    for _ in range(5):
        order.append(max(set(range(columns)) - set(order), key=separation))
    assert scatter.stepwise_order(np.arange(columns), 5) == order


def test_normal_scores_follow_the_mean_ranks_of_tied_values():
    values = np.random.default_rng(0).integers(0, 6, (40, 3)) * 1.0
    expected = stats.zscore(stats.norm.ppf((stats.rankdata(values, axis=0) - 0.5) / 40))
    np.testing.assert_allclose(normal_scores(values)(values), expected, atol=1e-12)


def test_a_wide_panel_is_screened_inside_the_folds(monkeypatch):
    monkeypatch.setattr(search, "SCREENED", 12)
    values, design = np.random.default_rng(0).normal(size=(60, 2_100)), design_of(np.arange(60) % 2, folds=3)
    design = replace(design, class_names=design.class_names[:2])

    def found():
        panel = Panel.of_numbers(design.ids, list(map(str, range(2_100))), values)
        return cross_validate(Experiment(SampledKnn("smote", False, 0), [panel]), design)

    assert performance(found()).balanced_accuracy < 0.65
    values[:, 2_050] += 4 * design.classes
    assert all("2050" in fold.choice.features for fold in found().folds)
