"""Covariates and sites: what adjustment removes, what it keeps, and that no test class takes part."""

from dataclasses import replace

import numpy as np
import pytest
import statsmodels.api as sm
from helpers import design_of, headline_extras

from brainkin.config.settings import Settings
from brainkin.evaluation.design import BY_SITE
from brainkin.features.measurements import BrainMaps, Pairwise, Panel
from brainkin.learning.adjustment import Adjustment
from brainkin.learning.data import Features, Training
from brainkin.methods.classifier import Experiment
from brainkin.methods.registry import all_methods
from brainkin.mri.images.grid import Box
from brainkin.mri.maps.space import KINDS, Space
from brainkin.outcomes.classes import confounds
from brainkin.outcomes.classes.estimates import performance
from brainkin.studies.cross_validation import cross_validate, run_fold

SETTINGS = Settings(simulate={}, mri={"k": 5}, biomarkers={"features": []})
SPACE = Space(np.full((12, 12, 8), 200, np.uint8), Box((0, 0, 0), (12, 12, 8)), 2.0)
METHODS = {f"{method.study}-{method.name}": method for method in all_methods()}


def study(name, n=90, by_age=0.0, by_class=0.0, seed=0):
    """Age differs by class. Every kind of measurement holds noise, with the given effects."""
    rng, rows = np.random.default_rng(seed), np.arange(n)
    design, age = design_of(rows % 3, folds=3), rng.normal(size=n) + rows % 3
    signal = by_age * age + by_class * design.classes
    values = rng.normal(size=(n, 3)) + signal[:, None]
    patches = {
        kind.name: (8 * rng.normal(size=(n, 18, 64)) + 2 * signal[:, None, None]).astype(np.int8) for kind in KINDS
    }
    panel, covariates = Panel.of_numbers(rows, list("abc"), values), Panel.of_numbers(rows, ["age"], age[:, None])
    data = {
        "divergences": Pairwise(
            rows, list("xyz"), np.abs(values.T[:, :, None] - values.T[:, None]) + 0.1 * (1 - np.eye(n))
        ),
        "maps": BrainMaps(rows, [], SPACE, patches, np.ones(n), np.zeros((0, 18), bool)),
        "covariates": covariates,
    }
    method = METHODS[name]
    experiment = Experiment(
        method.build(SETTINGS), [data.get(own, panel) for own in method.needs], covariates=covariates
    )
    return experiment if method.is_adjusted else replace(experiment, covariates=None), replace(design, age=10 * age)


def auc(experiment, design):
    return performance(cross_validate(experiment, design)).auc


def test_slopes_lie_between_the_two_regressions_by_the_classes_f():
    rng, classes = np.random.default_rng(0), np.arange(80) % 2
    covariates = rng.normal(size=(80, 2)) + classes[:, None]
    values = rng.normal(size=80) + covariates @ [0.4, 0.1] + classes
    train = np.arange(60)
    fit = sm.OLS(values[train], np.column_stack([covariates, np.eye(2)[classes]])[train]).fit()
    plain = sm.OLS(values[train], sm.add_constant(covariates[train], prepend=False)).fit().params[:2]
    slopes = plain + (fit.params[:2] - plain) * (1 - 1 / fit.f_test([0, 0, 1, -1]).fvalue)
    adjustment = Adjustment.of(Features.plain(covariates), train, Training(classes[train], train, 2))
    expected = values - (covariates - covariates[train].mean(axis=0)) @ slopes
    np.testing.assert_allclose(adjustment.of_columns(values[:, None])[train, 0], expected[train])
    assert not adjustment.of_columns(covariates).any()


@pytest.mark.parametrize("name", METHODS)
def test_a_test_persons_class_changes_nothing_of_theirs(name):
    experiment, design = study(name, 54, 1, 1)
    design = replace(design, site=np.array(list("AB")).repeat(27), site_folds=np.arange(54) // 27)
    extras = headline_extras(experiment.covariates)
    for repeat in (0, BY_SITE):
        flipped = design.classes.copy()
        test = design.split(repeat, 0)[1]
        flipped[test] = (flipped[test] + 1) % 3
        first, second = (
            run_fold(experiment, own, repeat, 0, extras) for own in (design, replace(design, classes=flipped))
        )
        assert first.votes == second.votes
        assert replace(first.extras, losses=None) == replace(second.extras, losses=None)


@pytest.mark.parametrize("name", ["mri-auto", "mri-knn", "biomarkers-logistic", "biomarkers-smote_knn", "fused-auto"])
def test_adjusted_noise_has_no_advantage_over_the_covariate(name):
    assert auc(*study(name)) < 0.62 < auc(*study("mri-covariates"))


@pytest.mark.parametrize("name", ["mri-auto", "biomarkers-logistic"])
def test_adjustment_removes_the_covariate_and_keeps_the_disease(name):
    confounded, design = study(name, 240, by_age=2)
    plain = cross_validate(replace(confounded, covariates=None), design)
    assert performance(plain).auc > 0.72
    assert confounds.at_like_age(plain).auc < 0.6
    assert auc(confounded, design) < 0.62
    assert auc(*study(name, 240, by_age=2, by_class=1)) > 0.8


def test_a_site_that_training_never_saw_is_not_shifted():
    site, rows = np.repeat([0, 1, 2], [90, 20, 40]), np.arange(150)
    values = np.random.default_rng(0).normal(size=(150, 1)) + np.array([[3], [-3], [0]])[site]
    covariates, train = Features(np.eye(3)[site], np.zeros(3, int)), rows[site < 2]
    adjusted = Adjustment.of(covariates, train, Training(train % 2, train, 2)).of_columns(values)
    np.testing.assert_array_equal(adjusted[site == 2], values[site == 2])
    assert adjusted[site == 0].mean() == pytest.approx(adjusted[site == 1].mean(), abs=0.01)


def test_a_wide_panel_is_not_handed_the_covariate():
    experiment, design = study("biomarkers-logistic", 150)
    values = np.random.default_rng(1).normal(size=(150, 1000)) + 0.05 * design.age[:, None]
    assert auc(replace(experiment, measurements=[Panel.of_numbers(design.ids, ["x"] * 1000, values)]), design) < 0.6
