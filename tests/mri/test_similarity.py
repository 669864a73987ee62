import numpy as np
import pytest
from scipy import ndimage

from brainkin.common.schemes import MEASURES
from brainkin.mri.similarity.measures import Masks, centred_dice, measure_pair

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
