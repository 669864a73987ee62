"""Shading is removed before a scan is judged, aligned or measured."""

import numpy as np
import pytest
from altered_scans import SHAPES_OF_SHADING, ShadingTrial, shaded
from helpers import needs_ants, template
from scipy import ndimage

from brainkin.config.settings import Mri
from brainkin.mri.antspy.calls import call
from brainkin.mri.images.loading import read_labels, read_volume
from brainkin.mri.images.volume import Volume
from brainkin.mri.preparation import intensities
from brainkin.mri.preparation.checking import read_checked
from brainkin.mri.sources import Source

pytestmark = pytest.mark.xdist_group("shading")
CEREBRAL_WHITE_MATTER = range(81, 89)  # in IXI's labels


def log_ratio(first, second):
    return np.log(first.data[second.data > 0] / second.data[second.data > 0])


@pytest.mark.parametrize("shape", SHAPES_OF_SHADING)
def test_a_known_field_comes_off(shape):
    brain = template()[0]
    assert log_ratio(shaded(brain, shape), brain).std() > 0.12
    assert log_ratio(intensities.corrected(shaded(brain, shape)), intensities.corrected(brain)).std() < 0.02


def test_a_small_crop_is_left_as_it_is_and_a_slab_is_corrected_in_its_plane():
    brain = template()[0]
    crop, slab = brain.cut(np.s_[60:110, 60:110, 60:110]), brain.cut(np.s_[0:, 100:108, 0:])
    assert intensities.corrected(crop) is crop
    sloping = Volume(slab.data * np.linspace(0.6, 1.4, len(slab.data), dtype=np.float32)[:, None, None], slab.affine)
    assert log_ratio(intensities.corrected(sloping), intensities.corrected(slab)).std() < 0.02


@pytest.mark.parametrize("is_on", [True, False])
def test_a_setting_turns_it_off_but_a_shaded_scan_still_passes(real_data, is_on):
    path = real_data / "ixi/t1/IXI603_T1w.nii.gz"
    brain = read_checked(Source("x", path), Mri(labels="none", correct_shading=is_on)).brain
    assert np.array_equal(brain.data, read_volume(path).data) != is_on


@needs_ants
@pytest.mark.parametrize("name", ["IXI014", "IXI448"])
def test_white_matter_ends_as_even_as_after_n4(real_data, name):
    brain = read_volume(real_data / f"ixi/t1/{name}_T1w.nii.gz")
    labels = read_labels(real_data / f"ixi/labels/{name}_dseg.nii.gz")
    is_white = ndimage.binary_erosion(np.isin(labels.data, CEREBRAL_WHITE_MATTER))
    by_n4 = call("n4", {"image": brain, "mask": Volume(brain.data > 0, brain.affine)}, shrink_factor=3)["corrected"]
    before, theirs, ours = (
        np.log(own[is_white]).std() for own in (brain.data, by_n4, intensities.corrected(brain).data)
    )
    assert ours < min(theirs, before / 2)


@pytest.fixture(scope="module")
def trial(real_data, tmp_path_factory):
    return ShadingTrial(real_data / "miccai2012", tmp_path_factory.mktemp("scans"))


@pytest.mark.parametrize("shape", SHAPES_OF_SHADING)
def test_a_field_of_forty_percent_moves_a_scan_less_than_its_rescan_does(trial, shape):
    shares = trial.shares_of_the_rescans_change(1003, 1023, shape)
    assert max(shares.values()) < 0.5, shares
