"""Each figure, against scikit-learn, statsmodels or a closed form."""

from dataclasses import replace

import numpy as np
import pytest
import statsmodels.api as sm
from helpers import design_of
from scipy.special import logit, softmax
from sklearn import metrics
from statsmodels.stats.proportion import proportion_confint

from brainkin.evaluation.out_of_fold import FoldResult, OutOfFold, Votes
from brainkin.outcomes.classes import confounds, estimates, uncertainty
from brainkin.outcomes.classes.clinical import Question, clinical_figures, roc_curve
from brainkin.outcomes.classes.headline import Extras, threshold

N = 300
RNG = np.random.default_rng(0)
CLASSES, SITES = RNG.choice(3, N, p=[0.5, 0.3, 0.2]), RNG.choice(list("ABC"), N, p=[0.5, 0.3, 0.2])
SHARES, OTHERS = (softmax(RNG.normal(size=(N, 3)) + gap * np.eye(3)[CLASSES], axis=1).round(2) for gap in (1, 0.5))
ILL, SCORES = CLASSES > 0, SHARES[:, 1:].sum(axis=1)
OUTCOME = Question([1, 2], [0.5, 0.3, 0.2], ("sensitivity", 0.9), 0.1)


def found(shares=SHARES):
    fold = FoldResult(0, 0, list(range(N)), Votes(shares.argmax(axis=1), shares), extras=Extras(0.6))
    return OutOfFold(replace(design_of(CLASSES), site=SITES), [fold], is_external=True)


def placements(scores, is_positive):
    wins = (scores[is_positive, None] > scores[~is_positive]) + (scores[is_positive, None] == scores[~is_positive]) / 2
    return wins.mean(axis=1), wins.mean(axis=0)


def test_auc_and_its_variance_are_delongs():
    share = estimates.auc(found(), SCORES, ILL)
    assert share.value == pytest.approx(metrics.roc_auc_score(ILL, SCORES))
    assert (share.influence**2).sum() == pytest.approx(sum(own.var() / len(own) for own in placements(SCORES, ILL)))
    np.testing.assert_allclose(roc_curve(SCORES, ILL), metrics.roc_curve(ILL, SCORES, drop_intermediate=False)[:2])


def test_a_paired_difference_has_its_n_and_scikit_learns_value():
    gap = uncertainty.paired_difference(found(), found(OTHERS).only(np.arange(N) < 200))
    balanced = [metrics.balanced_accuracy_score(CLASSES[:200], own[:200].argmax(axis=1)) for own in (SHARES, OTHERS)]
    aucs = [metrics.roc_auc_score(np.eye(3)[CLASSES[:200]], own[:200]) for own in (SHARES, OTHERS)]
    assert (gap.n, gap.mean, gap.auc.value) == pytest.approx((200, np.subtract(*balanced), np.subtract(*aucs)))


def test_within_sites_is_a_weighted_mean_of_each_sites_own():
    rows = [site == SITES for site in "ABC"]
    aucs = [
        np.average(
            [metrics.roc_auc_score(CLASSES[own] == c, SHARES[own, c]) for own in rows],
            weights=[(CLASSES[own] == c).sum() * (CLASSES[own] != c).sum() for own in rows],
        )
        for c in range(3)
    ]
    balanced = [metrics.balanced_accuracy_score(CLASSES[own], SHARES[own].argmax(axis=1)) for own in rows]
    within = confounds.within_sites(found())
    assert within.auc == pytest.approx(np.mean(aucs))
    assert within.balanced_accuracy == pytest.approx(
        np.average(balanced, weights=[1 / (1 / np.bincount(CLASSES[own])).sum() for own in rows])
    )


def test_calibration_is_statsmodels():
    risks = (SHARES * OUTCOME.priors)[:, 1:].sum(axis=1) / (SHARES @ OUTCOME.priors)
    ours, logits = clinical_figures(found(), OUTCOME).calibration, logit(risks.clip(0.005, 0.995))
    assert ours.brier == pytest.approx(metrics.brier_score_loss(ILL, risks))
    assert ours.slope == pytest.approx(sm.Logit(ILL, sm.add_constant(logits)).fit(disp=0).params[1])
    robust = sm.Logit(ILL, sm.add_constant(logits)).fit(disp=0, cov_type="HC0")
    assert ours.slope_interval == pytest.approx(robust.conf_int()[1], abs=0.01)
    assert ours.intercept == pytest.approx(sm.Logit(ILL, np.ones(N), offset=logits).fit(disp=0).params[0])


def test_the_operating_point_follows_bayes_and_wilson():
    point, called = clinical_figures(found(), OUTCOME).at_threshold, SCORES >= 0.6
    weights = np.where(ILL, 0.1 / ILL.mean(), 0.9 / (1 - ILL.mean()))
    expected = [
        score(ILL, called, pos_label=side, sample_weight=weights)
        for score in (metrics.recall_score, metrics.precision_score)
        for side in (True, False)
    ]
    assert [own.value for own in (point.sensitivity, point.specificity, point.ppv, point.npv)] == pytest.approx(
        expected
    )
    assert point.sensitivity.interval == pytest.approx(
        proportion_confint(called[ILL].sum(), ILL.sum(), method="wilson")
    )


def test_a_threshold_is_the_best_that_meets_its_aim():
    false, true, cuts = metrics.roc_curve(ILL, SCORES, drop_intermediate=False)
    assert threshold(SCORES, ILL, "sensitivity", 0.9) == cuts[np.argmax(true >= 0.9)]
    assert np.mean(SCORES[ILL] >= threshold(SCORES, ILL, "specificity", 0.9)) == true[false <= 0.1].max()


def test_a_threshold_for_specificity_is_clear_of_ties_and_can_be_reached():
    votes, ill = np.array([0, 0, 0.2, 0.6, 0.6, 1, 1, 1]), np.array([0, 0, 0, 0, 1, 0, 1, 1], bool)
    assert threshold(votes, ill, "specificity", 0.8) == pytest.approx(0.8)
    assert (votes >= threshold(votes, ill, "specificity", 0.95)).tolist() == (votes == 1).tolist()


def test_figures_that_do_not_exist_are_not_given():
    apart = clinical_figures(found(np.where(ILL[:, None], [0.5, 0.3, 0.2], [0.9, 0.1, 0])), OUTCOME)
    assert (apart.calibration.slope, apart.calibration.slope_interval, apart.at_threshold.ppv) == (None, None, None)
    assert apart.at_threshold.npv.value == pytest.approx(1 - OUTCOME.prevalence)
