import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import ndimage

from brainkin.schemes import MEASURES
from brainkin.similarity import kernels
from brainkin.similarity.masks import Masks, centred_dice
from brainkin.similarity.measures import measure_pair

SHAPE = (30, 26, 22)


def box_mask(start=(6, 5, 4), size=(14, 12, 10)):
    labels = np.zeros(SHAPE, np.uint8)
    labels[tuple(slice(at, at + side) for at, side in zip(start, size, strict=True))] = 1
    return Masks(labels, 1)


def measured(field, spacing, name):
    field = np.asarray(field, np.float32)
    return measure_pair((box_mask(), box_mask()), (field, field), np.array(spacing))[0, MEASURES.index(name), 0]


def millimetres(spacing):
    return np.indices(SHAPE) * np.reshape(spacing, (3, 1, 1, 1))


@pytest.mark.parametrize("spacing", [(1.0, 1.0, 1.0), (0.8, 1.3, 2.5)])
class TestClosedForms:
    def test_affine_field(self, spacing):
        matrix = np.array([[0.1, -0.2, 0.05], [0.0, 0.3, 0.1], [-0.15, 0.02, -0.1]])
        field, volume = np.tensordot(matrix, millimetres(spacing), 1) + 2, 14 * 12 * 10 * np.prod(spacing)
        assert measured(field, spacing, "diffusion") == pytest.approx((matrix**2).sum() * volume, rel=1e-4)
        assert measured(field, spacing, "curvature") == pytest.approx(0, abs=1e-4)

    def test_quadratic_field(self, spacing):
        x, y, z = millimetres(spacing)
        field, inside = [0.01 * (x**2 + 2 * z**2), 0.02 * x * y, -0.03 * y**2], box_mask().labels > 0
        gradient = (0.02 * x) ** 2 + (0.04 * z) ** 2 + (0.02 * y) ** 2 + (0.02 * x) ** 2 + (0.06 * y) ** 2
        curvature = (0.06**2 + 0.06**2) * inside.sum() * np.prod(spacing)
        assert measured(field, spacing, "curvature") == pytest.approx(curvature, rel=1e-3)
        assert measured(field, spacing, "diffusion") == pytest.approx(
            gradient[inside].sum() * np.prod(spacing), rel=1e-4
        )

    def test_sine_field(self, spacing):
        _, _, z = millimetres(spacing)
        wave, volume = 2 * np.pi / (20 * spacing[2]), 14 * 12 * 10 * np.prod(spacing)
        field = [np.sin(wave * z), 0 * z, 0 * z]
        assert measured(field, spacing, "diffusion") == pytest.approx(wave**2 * volume / 2, rel=0.04)
        assert measured(field, spacing, "curvature") == pytest.approx(wave**4 * volume / 2, rel=0.02)

    def test_a_mirror_folds_every_voxel(self, spacing):
        x, _, _ = millimetres(spacing)
        assert measured([-2 * x, 0 * x, 0 * x], spacing, "folded_voxels") == 14 * 12 * 10


def test_overlap_ignores_position_and_matches_nested_boxes():
    assert centred_dice(box_mask(), box_mask(start=(1, 9, 7))) == pytest.approx(1)
    # The centroids differ by half a voxel in x.
    small, large = box_mask(size=(7, 6, 6)), box_mask(start=(2, 3, 9))
    assert centred_dice(small, large) == pytest.approx(2 * 252 / (252 + 1680))
    assert centred_dice(large, small) == pytest.approx(centred_dice(small, large))


def test_registered_dice_matches_resampling():
    grid = np.indices((50, 50, 50), np.float32)
    centre = np.reshape([24.3, 23.6, 24.9], (3, 1, 1, 1))
    fields = [(scale * (grid - centre)).astype(np.float32) for scale in (0.17, 1 / 1.17 - 1)]
    masks = [
        Masks((((grid - centre - shift) ** 2).sum(0) < r**2).astype(np.uint8), 1) for r, shift in ((14, 0), (18, 2))
    ]
    warped = ndimage.map_coordinates(masks[1].labels, grid + fields[0], order=0)
    expected = 2 * (warped & masks[0].labels).sum() / (warped.sum() + masks[0].labels.sum())
    assert measure_pair(masks, fields, np.ones(3))[0, MEASURES.index("registered_dice"), 0] == pytest.approx(
        expected, abs=0.01
    )


def test_kernels_follow_their_formulas():
    gamma = np.random.default_rng(0).uniform(0.1, 0.6, (12, 12)) * (1 - np.eye(12))
    off = gamma[~np.eye(12, dtype=bool)]
    assert kernels.published_gaussian(gamma)[2, 5] == pytest.approx(
        np.exp(-((gamma[2, 5] + gamma[5, 2]) ** 2) / off.var())
    )
    assert kernels.published_overlap(gamma)[2, 5] == pytest.approx(
        (1 - gamma[2, 5] - (1 - off).min()) / (1 - (1 - off).min())
    )
    d = (gamma + gamma.T) / 2
    sigma = [np.sort(np.delete(d[i], i))[6] for i in (2, 5)]
    assert kernels.local_scaling(gamma)[2, 5] == pytest.approx(np.exp(-(d[2, 5] ** 2) / np.prod(sigma)))


@given(st.integers(2, 12).flatmap(lambda n: arrays(float, (n, n), elements=st.sampled_from([0, 1e-9, 0.3, 1, 7, 1e6]))))
def test_kernels_are_affinities_whatever_the_order(gamma):
    np.fill_diagonal(gamma, 0)
    for kernel in (kernels.local_scaling, kernels.published_gaussian):
        affinity = kernel(gamma)
        assert ((affinity >= 0) & (affinity <= 1)).all()
        assert (np.diag(affinity) == 1).all()
        np.testing.assert_allclose(affinity, affinity.T)
        np.testing.assert_allclose(kernel(gamma[::-1, ::-1])[::-1, ::-1], affinity, atol=1e-9)
