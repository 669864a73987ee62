import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from brainkin.papers.mri import diffusion


def test_kernels_follow_their_formulas():
    gamma = np.random.default_rng(0).uniform(0.1, 0.6, (12, 12)) * (1 - np.eye(12))
    off = gamma[~np.eye(12, dtype=bool)]
    assert diffusion.published_gaussian(gamma)[2, 5] == pytest.approx(
        np.exp(-((gamma[2, 5] + gamma[5, 2]) ** 2) / off.var())
    )
    assert diffusion.published_overlap(gamma)[2, 5] == pytest.approx(
        (1 - gamma[2, 5] - (1 - off).min()) / (1 - (1 - off).min())
    )
    d = (gamma + gamma.T) / 2
    sigma = [np.sort(np.delete(d[i], i))[6] for i in (2, 5)]
    assert diffusion.local_scaling(gamma)[2, 5] == pytest.approx(np.exp(-(d[2, 5] ** 2) / np.prod(sigma)))


@given(st.integers(2, 12).flatmap(lambda n: arrays(float, (n, n), elements=st.sampled_from([0, 1e-9, 0.3, 1, 7, 1e6]))))
def test_kernels_are_affinities_whatever_the_order(gamma):
    np.fill_diagonal(gamma, 0)
    for kernel in (diffusion.local_scaling, diffusion.published_gaussian):
        affinity = kernel(gamma)
        assert ((affinity >= 0) & (affinity <= 1)).all()
        assert (np.diag(affinity) == 1).all()
        np.testing.assert_allclose(affinity, affinity.T)
        np.testing.assert_allclose(kernel(gamma[::-1, ::-1])[::-1, ::-1], affinity, atol=1e-9)
