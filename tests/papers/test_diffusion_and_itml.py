import numpy as np
import pytest

from brainkin.papers.mri.diffusion import diffusion_distances, local_scaling, self_smooth
from brainkin.papers.mri.itml import learn_metric


def affinity_of(n):
    points = np.random.default_rng(0).normal(size=(n, 1, 5))
    return local_scaling(((points - points.swapaxes(0, 1)) ** 2).sum(axis=2))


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
