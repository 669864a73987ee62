"""One real scan, saved in the ways that tools save it."""

import nibabel as nib
import numpy as np
import pytest
from nibabel.affines import from_matvec
from nibabel.processing import resample_from_to
from scipy import ndimage
from scipy.spatial.transform import Rotation

from brainkin.config.settings import Mri, Registration
from brainkin.errors import InputError
from brainkin.mri.images.grid import template_crop
from brainkin.mri.images.volume import Structures
from brainkin.mri.pairs.routes import masks_on, register_pair
from brainkin.mri.pairs.scan_pairs import Pairs, gather
from brainkin.mri.preparation import resampling
from brainkin.mri.preparation.agreement import same_heads, sketches_of
from brainkin.mri.preparation.cache import PreparedScans, ScanCache, record_of
from brainkin.mri.preparation.checking import read_checked
from brainkin.mri.registration.engines import load_engine
from brainkin.mri.similarity.measures import measure_pair
from brainkin.mri.sources import Source

pytestmark = pytest.mark.xdist_group("resaved")
MRI = Mri(label_scheme="neuromorphometrics")
PITCH = from_matvec(Rotation.from_euler("x", -60, degrees=True).as_matrix())
TILT = from_matvec(Rotation.from_euler("xyz", [12, -7, 9], degrees=True).as_matrix(), [5, -20, 30])


def load(real_data, name):
    return [nib.load(real_data / f"miccai2012/{name}_{kind}.nii.gz") for kind in ("SS", "glm")]


def changed(image, change=lambda data: data, affine=None, **options):
    return nib.Nifti1Image(change(np.asarray(image.dataobj)), image.affine if affine is None else affine, **options)


def reordered(image, axes):
    return image.as_reoriented(
        nib.orientations.ornt_transform(nib.io_orientation(image.affine), nib.orientations.axcodes2ornt(axes))
    )


def regridded(image, sides, order):
    shape = np.ceil(np.divide(image.shape, sides)).astype(int)
    return resample_from_to(
        changed(image, np.float32), (tuple(shape), image.affine @ np.diag([*sides, 1])), order=order
    )


def with_strays(data):
    data = data.astype(np.float32)
    data.flat[np.random.default_rng(0).choice(data.size, 300)] = 1e7
    return data


def big_endian(image):
    return changed(image, header=image.header.as_byteswapped(">"))


def with_forms(image, qform, sform):
    copy = changed(image)
    copy.set_qform(qform, code=int(qform is not None), update_affine=False)
    copy.set_sform(sform, code=int(sform is not None), update_affine=False)
    return nib.Nifti1Image(copy.dataobj, None, copy.header)


def read(folder, images, suffix=".nii"):
    paths = [folder / f"{name}{suffix}" for name in ("t1w", "labels")]
    for image, path in zip(images, paths, strict=True):
        nib.save(image, path)
    checked = read_checked(Source("scan", *paths), MRI)
    return checked.brain, checked.structures.labels


def prepare(image, labels, to_grid=None):
    return resampling.prepare(image, Structures.of(labels, MRI.scheme), MRI, to_grid)


def cached(folder, scans, people):
    entries = []
    for name, scan, person in zip("abc", scans, people, strict=False):
        scan.save(folder / f"{name}.npz")
        entries.append(record_of(scan, Source(name, folder / name, person=person), f"{name}.npz", {}))
    return entries


def divergences(first, second):
    box, fields = register_pair(first, second, load_engine("native"))
    return measure_pair((masks_on(first, box), masks_on(second, box)), fields, np.ones(3))[:, :3].mean(axis=0)


@pytest.fixture(scope="module")
def original(real_data, tmp_path_factory):
    return read(tmp_path_factory.mktemp("original"), load(real_data, 1003))


@pytest.fixture(scope="module")
def prepared(real_data, original, tmp_path_factory):
    return prepare(*original), prepare(*read(tmp_path_factory.mktemp("other"), load(real_data, 1009)))


LOSSLESS = {
    "axis order": (lambda t1w, labels: (reordered(t1w, "PIR"), reordered(labels, "SLA")), ".nii.gz"),
    "mgz": (lambda *images: [nib.MGHImage.from_image(reordered(image, "LIA")) for image in images], ".mgz"),
    "4D": (lambda *images: [changed(image, lambda data: data[..., None]) for image in images], ".nii"),
    "big-endian": (lambda *images: [big_endian(image) for image in images], ".nii"),
    "float labels": (lambda t1w, labels: (t1w, changed(labels, np.float64)), ".nii"),
    "scaled labels": (lambda t1w, labels: (t1w, changed(labels, np.float32, dtype=np.int16)), ".nii"),
    "NaN background": (
        lambda *images: [changed(image, lambda d: np.where(d == 0, np.nan, d)) for image in images],
        ".nii",
    ),
    "qform alone": (lambda *images: [with_forms(image, image.affine, None) for image in images], ".nii"),
}
LOSSY = {
    "intensity scale": (lambda t1w, labels: (changed(t1w, lambda data: data / 1913.0), labels), 0.01),
    "oblique": (lambda *images: [changed(image, affine=TILT @ image.affine) for image in images], 0.01),
    "labels on another grid": (lambda t1w, labels: (t1w, regridded(labels, (0.8, 0.8, 0.8), 0)), 0.03),
    "pitched by 60°": (lambda *images: [changed(image, affine=PITCH @ image.affine) for image in images], 0.02),
    "in metres": (
        lambda *images: [changed(image, affine=np.diag([1e-3] * 3 + [1]) @ image.affine) for image in images],
        0.01,
    ),
    "z-scores of the brain": (
        lambda t1w, labels: (changed(t1w, lambda d: (d - d[d > 0].mean()) / d[d > 0].std() * (d > 0)), labels),
        0.02,
    ),
    "z-scores of all": (lambda t1w, labels: (changed(t1w, lambda d: (d - d.mean()) / d.std()), labels), 0.01),
    "stray bright voxels": (lambda t1w, labels: (changed(t1w, with_strays), labels), 0.01),
    "anisotropic": (
        lambda t1w, labels: (regridded(t1w, (1.2, 0.94, 0.94), 1), regridded(labels, (1.2, 0.94, 0.94), 0)),
        0.08,
    ),
}


@pytest.mark.parametrize("form", LOSSLESS)
def test_lossless_forms_read_identically(real_data, original, tmp_path, form):
    change, suffix = LOSSLESS[form]
    for found, expected in zip(read(tmp_path, change(*load(real_data, 1003)), suffix), original, strict=True):
        np.testing.assert_array_equal(found.data, expected.data)
        np.testing.assert_allclose(found.affine, expected.affine, atol=1e-4)


def test_another_orientation_gives_identical_divergences(real_data, prepared, tmp_path):
    again = prepare(*read(tmp_path, [reordered(image, "IPL") for image in load(real_data, 1003)]))
    np.testing.assert_array_equal(divergences(again, prepared[1]), divergences(*prepared))


@pytest.mark.parametrize("form", LOSSY)
def test_other_forms_agree_and_are_known_as_the_same_scan(real_data, prepared, tmp_path, form):
    change, tolerance = LOSSY[form]
    again = prepare(*read(tmp_path, change(*load(real_data, 1003))))
    gaps = np.abs(divergences(again, prepared[1]) / divergences(*prepared) - 1)
    assert gaps.mean() < tolerance
    assert gaps.max() < 3 * tolerance
    scans, cache = (again, *prepared), ScanCache(MRI, tmp_path)
    sketches = sketches_of(cached(tmp_path, scans, "xyz"), cache)
    assert [(pair.first.id, pair.second.id, pair.is_copy) for pair in same_heads(sketches, np.arange(3))] == [
        ("a", "b", True)
    ]
    assert same_heads(sketches, np.array([0, 0, 1])) == []


AMBIGUOUS = {
    "Analyze": lambda t1w, labels: (nib.AnalyzeImage(np.asarray(t1w.dataobj), t1w.affine), labels),
    "conflict": lambda t1w, labels: (with_forms(t1w, np.diag([-1, 1, 1, 1]) @ t1w.affine, t1w.affine), labels),
    "neither a qform nor an sform": lambda t1w, labels: (with_forms(t1w, None, None), labels),
    "interpolated": lambda t1w, labels: (t1w, regridded(labels, (1.1, 1.1, 1.1), 1)),
    "swapped": lambda *images: [changed(image, lambda data: data[::-1]) for image in images],
    "too coarse: its voxels": lambda t1w, labels: (regridded(t1w, (1, 1, 3), 1), labels),
    "resampled from thick slices": lambda t1w, labels: (
        resample_from_to(regridded(changed(t1w, lambda d: ndimage.uniform_filter1d(d, 5)), (1, 1, 5), 1), t1w, order=1),
        labels,
    ),
    "cut off at the top": lambda t1w, labels: (
        changed(t1w, lambda d: d * (np.arange(d.shape[2]) < np.argwhere(d)[:, 2].max() - 30)),
        labels,
    ),
    "another contrast": lambda t1w, labels: (changed(t1w, lambda d: (d.max() + 1.0 - d) * (d > 0)), labels),
    "too noisy or ghosted": lambda t1w, labels: (
        changed(
            t1w,
            lambda d: (
                np.abs(d + 0.5 * np.roll(d, 40, 1) + np.random.default_rng(0).normal(0, 0.4 * d[d > 0].mean(), d.shape))
                * (d > 0)
            ),
        ),
        labels,
    ),
    "complex numbers": lambda t1w, labels: (changed(t1w, np.complex64), labels),
    "single 3D volume": lambda t1w, labels: (changed(t1w, lambda data: np.stack([data, data], -1)), labels),
}


@pytest.mark.parametrize("cause", AMBIGUOUS)
def test_ambiguous_forms_are_refused_by_cause(real_data, tmp_path, cause):
    with pytest.raises(InputError, match=cause):
        read(tmp_path, AMBIGUOUS[cause](*load(real_data, 1003)), ".img" if cause == "Analyze" else ".nii")


def test_another_persons_labels_are_refused(real_data):
    first, second = (real_data / f"neurite-oasis/OASIS_OAS1_000{number}_MR1" for number in (4, 5))
    scan, mri = first / "aligned_norm.nii.gz", Mri(label_scheme="neurite")
    read_checked(Source("own", scan, first / "aligned_seg35.nii.gz"), mri)
    with pytest.raises(InputError, match="another person's"):
        read_checked(Source("mixed", scan, second / "aligned_seg35.nii.gz"), mri)


def test_a_scheme_whose_numbers_all_exist_but_mark_other_organs_is_refused(real_data):
    files = [real_data / f"miccai2012/1000_{kind}.nii.gz" for kind in ("SS", "glm")]
    with pytest.raises(InputError, match=r"mm apart.*fit `label_scheme: neuromorphometrics`"):
        read_checked(Source("scan", *files), Mri(label_scheme="lpba40"))


@pytest.mark.parametrize("route", ["direct", "template"])
def test_the_crop_grows_for_a_structure_that_would_be_cut(original, prepared, tmp_path, route):
    mri, structures = (
        MRI.model_copy(update={"margin": 2, "registration": Registration(route=route)}),
        Structures.of(original[1], MRI.scheme),
    )
    usual, lifted = (
        resampling.prepare(original[0], structures, mri, from_matvec(np.eye(3), [0, 0, mm]) @ prepared[0].to_grid)
        for mm in (0, 8)
    )
    assert prepared[0].region == template_crop(8, 1)
    assert np.count_nonzero(lifted.labels_on(template_crop(2, 1))) < np.count_nonzero(lifted.labels_on(lifted.region))
    np.testing.assert_allclose(lifted.volumes, usual.volumes, rtol=0.002)
    found = gather(
        Pairs(
            PreparedScans(ScanCache(mri, tmp_path), cached(tmp_path, (lifted, usual), "xx")), mri.registration, tmp_path
        )
    )
    assert found.registered_dice[0, 1] > 0.85


def test_a_structure_at_the_edge_of_the_widest_crop_is_an_error(real_data, tmp_path):
    image, labels = read(tmp_path, load(real_data, 1003))
    x, y, z = np.argwhere(labels.data == 37).mean(axis=0).astype(int)
    labels.data[x, y, z : z + 45] = 37
    with pytest.raises(InputError, match="edge touches left_caudate"):
        prepare(image, labels)
