import numpy as np
import pytest
import statsmodels.api as sm
from scipy.linalg import orth

from brainkin.learning.max_t import max_t_test


def t_by_least_squares(design, values):
    """Of the first column's slope."""
    slopes, squares = np.linalg.lstsq(design, values)[:2]
    return slopes[0] / np.sqrt(squares / np.subtract(*design.shape) * np.linalg.inv(design.T @ design)[0, 0])


@pytest.mark.parametrize("n_confounds", [0, 3])
def test_it_agrees_with_one_regression_for_each_permutation(n_confounds):
    rng, tested = np.random.default_rng(0), np.arange(40) % 2 * 1.0
    covariates = rng.normal(size=(40, n_confounds)) + tested[:, None] / 2
    values = rng.normal(size=(40, 4500)) + covariates.sum(axis=1, keepdims=True)
    values[:, ::100] += np.outer(tested, np.linspace(0.5, 2.5, 45))
    t, p = max_t_test(tested, values, orth(covariates - covariates.mean(axis=0)), 2000, 0)
    design = np.column_stack([tested, np.ones(40), covariates])
    np.testing.assert_allclose(t[:50], [sm.OLS(own, design).fit().tvalues[0] for own in values.T[:50]], atol=1e-6)
    residuals = values - design[:, 1:] @ np.linalg.lstsq(design[:, 1:], values)[0]
    largest = [np.abs(t_by_least_squares(design, rng.permutation(residuals))).max() for _ in range(2000)]
    np.testing.assert_allclose(p, np.mean(np.abs(t)[:, None] <= largest, axis=1), atol=0.04)
    assert 10 < np.count_nonzero(p < 0.05) < 45
