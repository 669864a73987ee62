import numpy as np
import pytest
from helpers import needs_ants, template_crops
from scipy import ndimage

from brainkin.mri.registration.engines import load_engine


def known_pair(shape):
    """Two images, and the field in voxels from the first to the second."""
    source = template_crops()[0].data[::2, ::2, ::2]
    second = source[tuple(slice(4, 4 + side) for side in shape)]
    x, y, z = grid = np.indices(shape)
    field = np.array([0.9 * np.sin(y / 9), 0.7 * np.cos(z / 8), -0.8 * np.sin(x / 10)])
    return (
        np.clip(ndimage.map_coordinates(source, grid + field + 4), 0, 255).astype(np.uint8),
        second.astype(np.uint8),
        field,
    )


@pytest.mark.parametrize(
    ("engine", "shape"),
    [("native", (40, 40, 32)), ("native", (37, 43, 35)), pytest.param("ants", (32, 32, 30), marks=needs_ants)],
)
def test_engines_recover_a_known_field_in_millimetres(engine, shape):
    first, second, truth = known_pair(shape)
    forward, backward = load_engine(engine)(first, second, 2.0)
    inner = np.s_[:, 6:-6, 6:-6, 6:-6]
    assert (
        np.linalg.norm((forward - 2 * truth)[inner], axis=0).mean()
        < 0.3 * np.linalg.norm(2 * truth[inner], axis=0).mean()
    )
    back = [ndimage.map_coordinates(part, np.indices(shape) + forward / 2, order=1) for part in backward]
    assert np.linalg.norm((forward + back)[inner], axis=0).mean() < 0.1


def test_native_is_symmetric_and_repeatable():
    first, second, _ = known_pair((37, 43, 35))
    register = load_engine("native")
    fields = register(first, second, 1.0)
    np.testing.assert_array_equal(register(first, second, 1.0), fields)
    np.testing.assert_allclose(register(second, first, 1.0)[::-1], fields, atol=1e-3)


@pytest.mark.parametrize("shape", [(40, 40, 32), (5, 3, 9)])
def test_native_leaves_identical_and_blank_images_alone(shape):
    for image in (known_pair(shape)[0], np.zeros(shape, np.uint8)):
        assert np.abs(load_engine("native")(image, image, 1.0)).max() < 0.02


def test_native_ignores_brightness_and_contrast():
    first, second, _ = known_pair((40, 40, 32))
    plain, dimmed = (
        load_engine("native")(first, image, 1.0)[0] for image in (second, (second * 0.6 + 40).astype(np.uint8))
    )
    assert np.abs(plain - dimmed).mean() < 0.1
