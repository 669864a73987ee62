"""Orientation, mirrors and label fusion, on images that need no real data."""

import gzip

import nibabel as nib
import numpy as np
import pytest
from helpers import SCHEME, template_crops
from scipy import ndimage

from brainkin.config.settings import Preparation
from brainkin.errors import InputError
from brainkin.mri.images.grid import template_crop
from brainkin.mri.images.loading import read_volume, save_like
from brainkin.mri.images.volume import Structures
from brainkin.mri.preparation.cache import ScanCache
from brainkin.mri.preparation.checking import read_checked
from brainkin.mri.preparation.resampling import prepare
from brainkin.mri.segmentation.atlases import fuse, labels_from_atlases
from brainkin.mri.sources import Source
from brainkin.simulate.scans import vary

CROPS = Preparation(align="centre", voxel_size=3)


@pytest.fixture
def images(small_cohort):
    return [nib.load(small_cohort / f"scan0{ending}.nii.gz") for ending in ("", "-labels")]


def saved(folder, images, suffix=".nii"):
    paths = [folder / f"{name}{suffix}" for name in ("t1w", "labels")]
    for image, path in zip(images, paths, strict=True):
        nib.save(image, path)
    return Source("scan", *paths)


def reordered(image, axes):
    turn = nib.orientations.ornt_transform(nib.io_orientation(image.affine), nib.orientations.axcodes2ornt(axes))
    return image.as_reoriented(turn)


def dice(first, second):
    return 2 * (first & second).sum() / (first.sum() + second.sum())


@pytest.mark.parametrize(("axes", "suffix"), [("LAS", ".nii"), ("PIR", ".nii.gz"), ("SLA", ".nii"), ("LIA", ".mgz")])
def test_the_order_of_axes_changes_nothing(images, tmp_path, axes, suffix):
    cache = ScanCache(CROPS, tmp_path)
    upright = cache.add(saved(tmp_path, images))
    turned = cache.add(saved(tmp_path, [reordered(images[0], axes), reordered(images[1], axes[::-1])], suffix))
    assert turned.volumes == upright.volumes
    np.testing.assert_allclose(cache.load(turned).image, cache.load(upright).image, atol=1)


@pytest.mark.parametrize("suffix", ["mgh", "mgz"])
def test_an_mgh_file_with_no_valid_orientation_is_refused(tmp_path, suffix):
    image = nib.MGHImage(np.arange(64, dtype=np.float32).reshape(4, 4, 4), np.eye(4))
    nib.save(image, tmp_path / f"sound.{suffix}")
    assert read_volume(tmp_path / f"sound.{suffix}").data.shape == (4, 4, 4)
    content = bytearray(image.to_bytes())
    content[28:30] = b"\0\0"  # goodRASFlag
    (tmp_path / f"a.{suffix}").write_bytes(gzip.compress(content) if suffix == "mgz" else content)
    with pytest.raises(InputError, match="no valid orientation"):
        read_volume(tmp_path / f"a.{suffix}")


def test_a_clipped_scan_is_refused_and_a_wrapped_one_mended(tmp_path):
    image = vary(*template_crops(), 2.5, np.random.default_rng(0))[0]

    def checked(data):
        nib.save(nib.Nifti1Image(data, image.affine), tmp_path / "a.nii")
        return read_checked(Source("a", tmp_path / "a.nii"), CROPS).brain.data

    bright = np.rint(image.data * (32767 / np.quantile(image.data[image.data > 0], 0.96))).astype(np.uint16)
    np.testing.assert_array_equal(checked(bright.view(np.int16)), checked(bright))
    with pytest.raises(InputError, match=r"clipped: (19|20|21)%"):
        checked(np.minimum(bright, np.quantile(bright[bright > 0], 0.8)))


def test_left_stays_left(tmp_path):
    data = np.zeros((6, 5, 4), np.int16)
    data[0, 1, 2] = 1
    # The first axis runs from the right to the left, so that voxel lies furthest to the right.
    nib.save(nib.Nifti1Image(data, nib.affines.from_matvec(np.diag([-2, 1, 1]), [5, 0, 0])), tmp_path / "a.nii")
    volume = read_volume(tmp_path / "a.nii")
    assert np.argwhere(volume.data).tolist() == [[5, 1, 2]]
    assert volume.points(volume.data > 0).tolist() == [[5, 1, 2]]
    save_like(volume, tmp_path / "a.nii", tmp_path / "b.nii")
    np.testing.assert_array_equal(nib.load(tmp_path / "b.nii").get_fdata(), data)


def test_a_mirrored_scan_is_refused(images, tmp_path):
    mirrored = [nib.Nifti1Image(np.asarray(image.dataobj)[::-1], image.affine) for image in images]
    with pytest.raises(InputError, match="left and right hippocampus are swapped"):
        read_checked(saved(tmp_path, mirrored), CROPS)


def test_forms_that_mirror_each_other_are_refused(images, tmp_path):
    scan = nib.Nifti1Image(np.asarray(images[0].dataobj), images[0].affine)
    scan.set_qform(np.diag([-1, 1, 1, 1]) @ scan.affine, code=1, update_affine=False)
    with pytest.raises(InputError, match="conflict"):
        read_checked(saved(tmp_path, [nib.Nifti1Image(scan.dataobj, None, scan.header), images[1]]), CROPS)


def test_fusion_follows_the_one_atlas_that_looks_like_the_target():
    """Four atlases share one mistake, so a majority vote would make it too."""
    rng, distance = np.random.default_rng(0), np.linalg.norm(np.indices((40, 40, 40)) - 20, axis=0)

    def picture(ball):
        return ndimage.gaussian_filter(60 + 100.0 * ball, 0.7) + rng.normal(0, 2, ball.shape)

    truth, balls = distance < 6, [distance < radius for radius in (6, 12, 12, 12, 12)]
    images = np.array([picture(ball) for ball in balls], np.float32)
    shares = fuse(picture(truth), images, np.array(balls, np.uint8), 2)
    np.testing.assert_allclose(shares.sum(axis=0), 1, atol=1e-5)
    assert dice(shares.argmax(axis=0) == 1, truth) > 2 * dice(balls[1], truth)
    assert shares[1][truth].min() > 0.5


def test_fused_labels_beat_those_of_any_one_unregistered_atlas():
    def person(seed):
        return vary(*template_crops(), 1.5, np.random.default_rng(seed))

    def centred(image, labels):
        shift = Structures.of(template_crops()[1], SCHEME).all_points.mean(axis=0) - Structures.of(
            labels, SCHEME
        ).all_points.mean(axis=0)
        return [volume.moved(nib.affines.from_matvec(np.eye(3), shift)) for volume in (image, labels)]

    (target, truth), *others = (centred(*person(seed)) for seed in range(4))
    atlases = [prepare(image, Structures.of(labels, SCHEME), Preparation(), np.eye(4)) for image, labels in others]
    made = labels_from_atlases(target, atlases, template_crop(8, 1), SCHEME)
    scores = [dice(made.data == number, truth.data == number) for (number,) in SCHEME.values()]
    plain = [labels.at(truth.points(), order=0).reshape(truth.data.shape) for _, labels in others]
    assert min(scores) > 0.75
    assert np.mean(scores) > 0.1 + max(
        np.mean([dice(own == n, truth.data == n) for (n,) in SCHEME.values()]) for own in plain
    )
