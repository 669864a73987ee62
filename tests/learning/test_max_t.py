import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats
from scipy.linalg import orth

from brainkin.learning.max_t import max_t_test


def test_t_is_welchs():
    is_other = np.repeat([0.0, 1.0], [30, 12])
    values = np.random.default_rng(0).normal(size=(42, 1500)) * (1 + is_other[:, None])
    expected = stats.ttest_ind(values[30:], values[:30], equal_var=False).statistic
    np.testing.assert_allclose(max_t_test(is_other, values, np.empty((42, 0)), 10, 0)[0], expected)


@pytest.mark.parametrize("n_confounds", [0, 3])
def test_with_like_groups_it_agrees_with_one_regression_for_each_permutation(n_confounds):
    rng, tested = np.random.default_rng(0), np.arange(60) % 2 * 1.0
    covariates = rng.normal(size=(60, n_confounds)) + tested[:, None] / 2
    values = rng.normal(size=(60, 1500)) + covariates.sum(axis=1, keepdims=True)
    values[:, ::40] += np.outer(tested, np.linspace(0.5, 2.5, 38))
    t, p = max_t_test(tested, values, orth(covariates - covariates.mean(axis=0)), 2000, 0)
    design = np.column_stack([tested, np.ones(60), covariates])
    np.testing.assert_allclose(t[:50], [sm.OLS(own, design).fit().tvalues[0] for own in values.T[:50]], rtol=0.02)

    def by_least_squares(values):
        slopes, squares = np.linalg.lstsq(design, values)[:2]
        return slopes[0] / np.sqrt(squares / np.subtract(*design.shape) * np.linalg.inv(design.T @ design)[0, 0])

    residuals = values - design[:, 1:] @ np.linalg.lstsq(design[:, 1:], values)[0]
    largest = [np.abs(by_least_squares(rng.permutation(residuals))).max() for _ in range(1000)]
    assert np.mean((p < 0.05) != (np.mean(np.abs(t)[:, None] <= largest, axis=1) < 0.05)) < 0.002
    assert 10 < np.count_nonzero(p < 0.05) < 38


@pytest.mark.parametrize(("spread", "skew", "n_confounds"), [(1.25, 0, 0), (1.5, 0, 2), (1.5, 1, 0), (0.6, 0, 0)])
def test_the_error_rate_holds_when_the_smaller_group_varies_otherwise(spread, skew, n_confounds):
    """The bounds are those of 200 trials at a true 5%. A pooled t gives 20 to 60%."""
    rng, is_other, found = np.random.default_rng(0), np.repeat([0.0, 1.0], [100, 25]), []
    for seed in range(200):
        covariates = rng.normal(size=(125, n_confounds)) + is_other[:, None]
        noise = rng.gamma(4, size=(125, 200)) - 4 if skew else rng.normal(size=(125, 200))
        values = noise * np.where(is_other, spread, 1)[:, None] + covariates.sum(axis=1, keepdims=True)
        found.append(max_t_test(is_other, values, orth(covariates - covariates.mean(axis=0)), 99, seed)[1].min())
    assert 0.015 <= np.mean(np.array(found) <= 0.05) <= 0.09
