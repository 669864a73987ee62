"""Whole-brain maps, against planted truth and real rescans."""

from dataclasses import replace

import numpy as np
import pytest
from helpers import design_of, template
from scipy import ndimage, stats

from brainkin.common.schemes import SCHEMES
from brainkin.config.settings import Mri
from brainkin.evaluation import group_maps
from brainkin.evaluation.group_maps import compare_classes
from brainkin.features import maps
from brainkin.features.measurements import BrainMaps
from brainkin.methods.classifier import Experiment
from brainkin.methods.grading import GradedBrains
from brainkin.mri.images.grid import Box
from brainkin.mri.maps.mapping import log_jacobian, map_brain, space_of
from brainkin.mri.maps.space import KINDS, Space, in_whole_places
from brainkin.mri.preparation.cache import PreparedScans, ScanCache
from brainkin.mri.preparation.resampling import whole_brain
from brainkin.mri.sources import Source
from brainkin.simulate.scans import Effect, plant

pytestmark = pytest.mark.xdist_group("maps")
UNLABELLED = Mri(labels="none")


def test_the_jacobian_of_a_linear_map_is_its_determinant():
    matrix = np.eye(3) + np.random.default_rng(0).normal(0, 0.1, (3, 3))
    field = np.tensordot(matrix - np.eye(3), np.indices((5, 6, 7)), 1)
    np.testing.assert_allclose(log_jacobian(field), np.log(np.linalg.det(matrix)))


@pytest.fixture(scope="module")
def space():
    brain = whole_brain(template()[0], UNLABELLED)
    box = in_whole_places(brain.extent, brain.voxel_size)
    return Space(brain.image_on(box), box, brain.voxel_size)


def images_of(image, space):
    found = map_brain(whole_brain(image, UNLABELLED).image_on(space.box), space)
    return {kind.name: space.image_of(found[kind.name], kind.step)[0] / kind.scale for kind in KINDS}


def test_planted_atrophy_shows_as_lost_volume_and_grey_matter_and_shading_does_not(space):
    image, labels = template()
    clean = images_of(image, space)
    shrunk = images_of(plant(image, labels, SCHEMES["freesurfer"], Effect("atrophy", 0.3))[0], space)
    inside = replace(labels, data=np.isin(labels.data, (17, 53))).resampled(space.affine(), space.box.shape).data > 0.5
    assert 0.65 < shrunk["grey_matter"][inside].sum() / clean["grey_matter"][inside].sum() < 0.85
    assert np.exp(shrunk["volume"][inside[::2, ::2, ::2]]).mean() < 0.92
    assert np.abs(shrunk["volume"][ndimage.distance_transform_edt(~inside[::2, ::2, ::2]) > 8]).mean() < 0.01
    ramp = np.linspace(5, 8, len(image.data), dtype=np.float32)[:, None, None]
    shaded = images_of(replace(image, data=image.data * ramp), space)
    halves = [[half.sum() for half in np.split(own["grey_matter"], 2)] for own in (shaded, clean)]
    np.testing.assert_allclose(*halves, rtol=0.04)


def noise_maps(n, seed):
    space, rng = (
        Space(np.full((24, 24, 16), 200, np.uint8), Box((0, 0, 0), (24, 24, 16)), 2.0),
        np.random.default_rng(seed),
    )
    values = {
        kind.name: rng.integers(-20, 20, (n, 144, kind.channels * (4 // kind.step) ** 3), np.int8) for kind in KINDS
    }
    return BrainMaps(np.arange(n), [], space, values, np.ones(n), np.zeros((0, 144), bool))


def test_the_group_map_finds_the_planted_place_with_welchs_t():
    brains, classes = noise_maps(30, 0), np.arange(30) % 3
    planted = np.zeros((1, 24, 24, 16), np.int8)
    planted[0, 4:8, 14:18, 6:10] = -15
    brains.values["grey_matter"][classes == 2] += brains.space.patches(planted)
    found = compare_classes(brains, design_of(classes), 0)
    significant = found.of_kind(2, "grey_matter", "significant")
    assert np.linalg.norm(significant.points(significant.data < 0) - [11, 31, 15], axis=1).max() < 12
    assert not found.of_kind(1, "grey_matter", "significant").data.any()
    grid = group_maps.Grid.of(brains.space)
    samples = np.array([grid.sampled(brains, row) for row in range(30)])
    expected = stats.ttest_ind(samples[classes == 2], samples[classes == 0], equal_var=False).statistic
    np.testing.assert_allclose(found.t[1][grid.is_tissue], expected, atol=1e-2)


def test_a_real_rescan_scores_like_its_first_scan(real_data, tmp_path):
    files = sorted(real_data.glob("miccai2012/*_SS.nii.gz"))
    cache = ScanCache(UNLABELLED.preparation, tmp_path, keeps_brains=True)
    prepared = PreparedScans(cache, cache.add_all([Source(file.name[:4], file) for file in files]))
    brains = maps.gather(prepared, space_of(prepared), tmp_path)
    assert brains.fits.min() > 0.85
    test = np.array([prepared.ids.index(name) for name in ("1003", "1023", "1004", "1024")])
    train, experiment = np.setdiff1d(np.arange(24), test), Experiment(GradedBrains(0), [brains])
    fold = experiment.fold(train, design_of(np.arange(24) % 3).training(train), test)
    maps_of = experiment.classifier.likeness(experiment.choose(fold), fold).reshape(4, -1)
    alike = np.corrcoef(maps_of)
    assert min(alike[0, 1], alike[2, 3]) > 0.7 > 0.3 > alike[:2, 2:].max()
