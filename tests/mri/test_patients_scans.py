"""What patients and other scanners bring is no reason to refuse a scan, and what is a reason is named truly."""

from dataclasses import replace

import numpy as np
import pytest
from altered_scans import LATERAL_VENTRICLES, shaded, with_thinner_cortex, with_wider_ventricles
from nibabel.affines import apply_affine
from scipy import ndimage

from brainkin.config.settings import Confirmed, Mri
from brainkin.errors import InputError, Problems
from brainkin.mri.images.loading import read_labels, read_volume
from brainkin.mri.images.volume import Volume
from brainkin.mri.preparation import intensities, pose
from brainkin.mri.preparation.agreement import survey
from brainkin.mri.preparation.cache import ScanCache
from brainkin.mri.preparation.checking import read_checked
from brainkin.mri.sources import Source

MRI = Mri(label_scheme="neuromorphometrics")
YOUNG = ("1000", "1001", "1002", "1003", "1004", "1006", "1007", "1008")
OLDEST = {
    "1128": ("miccai2012/1128_SS.nii.gz", "miccai2012/1128_glm.nii.gz"),
    "IXI448": ("ixi/t1/IXI448_T1w.nii.gz", "ixi/labels/IXI448_dseg.nii.gz"),
}


def read(real_data, name):
    return read_volume(real_data / OLDEST[name][0]), read_labels(real_data / OLDEST[name][1])


def saved(folder, image, labels=None):
    image.save(folder / "t1w.nii")
    if labels:
        labels.save(folder / "labels.nii")
    return Source("scan", folder / "t1w.nii", labels and folder / "labels.nii")


def with_fluid_over_its_labels(image, labels):
    is_ventricle = np.isin(labels.data, LATERAL_VENTRICLES)
    is_wider = (ndimage.distance_transform_edt(~is_ventricle, image.spacing) <= 4) & (image.data > 0)
    return Volume(np.where(is_wider, np.median(image.data[is_ventricle]), image.data), image.affine), labels


def with_thin_cortex_and_shading(image, labels):
    image, labels = with_wider_ventricles(image, labels, 6)
    return shaded(with_thinner_cortex(image, 1), "slope"), labels


CHANGES = {
    "ventricles of over 200 ml": lambda *scan: with_wider_ventricles(*scan, 12),
    "labels that take in fluid": with_fluid_over_its_labels,
    "thin cortex and shading": with_thin_cortex_and_shading,
}


@pytest.mark.parametrize("change", CHANGES)
@pytest.mark.parametrize("name", OLDEST)
def test_an_old_brain_with_severe_atrophy_is_aligned_as_it_was_without(real_data, tmp_path, name, change):
    cache = ScanCache(MRI, tmp_path)
    before, after = (
        cache.load(cache.add(saved(tmp_path, *scan)))
        for scan in (read(real_data, name), CHANGES[change](*read(real_data, name)))
    )
    moved = apply_affine(after.to_grid @ np.linalg.inv(before.to_grid), pose.MIDDLE_MM)
    assert np.linalg.norm(moved - pose.MIDDLE_MM, axis=1).max() < 1.5


def recontrasted(image, labels, fluid, grey, white):
    image = intensities.corrected(image)
    levels = [np.median(image.data[np.isin(labels.data, own)]) for own in ([51, 52], range(100, 208), [44, 45, 81, 82])]
    # Fluid keeps some variation, or a T2 scan would be clipped as well.
    return np.interp(image.data, [0, *levels], [1.1 * fluid, fluid, grey, white]) * (image.data > 0)


FAULTS = {
    "back to front": (lambda image, _: image.data[:, ::-1], "header's orientation is wrong"),
    "upside down": (lambda image, _: image.data[:, :, ::-1], "header's orientation is wrong"),
    "axes swapped": (lambda image, _: image.data.swapaxes(0, 1), "header's orientation is wrong"),
    "T2": (lambda *scan: recontrasted(*scan, 1, 0.5, 0.36), "another contrast"),
    "FLAIR": (lambda *scan: recontrasted(*scan, 0.2, 1, 0.8), "another contrast"),
    "no cerebellum": (
        lambda image, labels: image.data * ~np.isin(labels.data, [35, *range(38, 42), 71, 72, 73]),
        "one whole brain",
    ),
}


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("name", OLDEST)
def test_a_faulty_scan_is_refused_by_its_true_cause(real_data, tmp_path, name, fault):
    (image, labels), (change, cause) = read(real_data, name), FAULTS[fault]
    with pytest.raises(InputError, match=cause) as refusal:
        read_checked(saved(tmp_path, Volume(change(image, labels), image.affine)), Mri(labels="none"))
    assert len(refusal.value.problems) == 1


def test_labels_that_spill_over_the_midline_are_given_back_to_their_side(real_data, tmp_path):
    image, labels = read(real_data, "IXI448")
    expected = read_checked(saved(tmp_path, image, labels), MRI)
    left = np.argwhere(labels.data == 48)
    labels.data[tuple(left[len(left) // 10 :].T)] = 47
    mended = read_checked(saved(tmp_path, image, labels), MRI)
    assert (expected.sides_mended, mended.sides_mended) == (False, True)
    np.testing.assert_array_equal(mended.structures.labels.data, expected.structures.labels.data)


def test_one_patient_among_young_people_passes_the_cohorts_checks(real_data, tmp_path):
    folder = real_data / "miccai2012"
    young = [Source(name, folder / f"{name}_SS.nii.gz", folder / f"{name}_glm.nii.gz") for name in YOUNG]
    patient, problems = saved(tmp_path, *CHANGES["ventricles of over 200 ml"](*read(real_data, "1128"))), Problems()
    sources = [replace(source, person=source.id) for source in (*young, patient)]
    assert survey(sources, [], MRI, Confirmed(), problems)
    assert problems.found == []
