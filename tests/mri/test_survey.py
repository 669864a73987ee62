"""What `run` would refuse, `check` refuses, with a picture and the line that settles it."""

import re
import shutil
from pathlib import Path

import nibabel as nib
import numpy as np
import pytest
from helpers import SCHEME, SMALL_MRI, brainkin, needs_ants, read_rows, template, write_config
from nibabel.affines import apply_affine, from_matvec
from PIL import Image
from scipy import ndimage
from scipy.spatial.transform import Rotation

from brainkin.common.schemes import SCHEMES
from brainkin.config.reading import read_config
from brainkin.errors import InputError
from brainkin.mri.images.loading import read_labels, read_volume
from brainkin.mri.images.volume import Structures, Volume
from brainkin.mri.preparation import alignment, pose
from brainkin.simulate.scans import vary
from brainkin.studies.checking import read_inputs

pytestmark = pytest.mark.xdist_group("survey")


@pytest.fixture(scope="module")
def brains(tmp_path_factory):
    """Two simulated whole brains."""
    folder = tmp_path_factory.mktemp("brains")
    for name in (0, 1):
        for volume, ending in zip(vary(*template(), 2, np.random.default_rng(name)), ("", "-labels"), strict=True):
            volume.save(folder / f"{name}{ending}.nii.gz")
    return folder


def check(folder, rows="participants.tsv", mri=SMALL_MRI, **config):
    return read_inputs({"participants": rows, "mri": mri, **config}, folder, read_scans=True)


@pytest.mark.parametrize("angles", [(-60, 0, 0), (45, 0, 0), (85, 0, 0), (30, -35, 40)])
def test_a_tilted_brain_is_aligned_like_an_upright_one(brains, angles):
    brain, tilt = (
        read_volume(brains / "0.nii.gz"),
        from_matvec(Rotation.from_euler("xyz", angles, degrees=True).as_matrix()),
    )
    between = alignment.align_to_template(brain.moved(tilt)) @ tilt @ np.linalg.inv(alignment.align_to_template(brain))
    np.testing.assert_allclose(apply_affine(between, pose.MIDDLE_MM), pose.MIDDLE_MM, atol=0.5)


def test_a_failed_alignment_never_passes(brains, monkeypatch):
    brain = read_volume(brains / "0.nii.gz")
    with pytest.raises(InputError, match="cannot be aligned"):
        alignment.align_to_template(
            Volume(np.random.default_rng(0).random(brain.data.shape) * (brain.data > 0), brain.affine)
        )
    monkeypatch.setattr(alignment, "aligned_by_ants", lambda *_: from_matvec(np.eye(3), [0, 30, 0]))
    monkeypatch.setattr(alignment, "refined", lambda *_: from_matvec(np.eye(3), [0, 30, 0]))
    for by_ants in (False, True):
        with pytest.raises(InputError, match="alignment to the template failed"):
            alignment.align_to_template(brain, by_ants=by_ants)


@needs_ants
@pytest.mark.parametrize("number", [1001, 1003, 1008])
@pytest.mark.parametrize(("rigid", "most_mm"), [(False, 0.5), (True, 1.5)])  # ANTs' seed moves its rigid fit by 1.3 mm.
def test_a_real_scans_structures_land_where_ants_puts_them(real_data, number, rigid, most_mm):
    brain = read_volume(real_data / f"miccai2012/{number}_SS.nii.gz")
    labels = read_labels(real_data / f"miccai2012/{number}_glm.nii.gz")
    centroids = [own.mean(axis=0) for own in Structures.of(labels, SCHEMES["neuromorphometrics"]).points.values()]
    ours, ants = (
        apply_affine(alignment.align_to_template(brain, rigid=rigid, by_ants=own), centroids) for own in (False, True)
    )
    assert 0 < np.linalg.norm(ours - ants, axis=1).max() < most_mm


@pytest.mark.parametrize("mode", ["nearest", "grid-constant"])
def test_resampling_gives_scipys_numbers(mode):
    data = np.random.default_rng(0).random((9, 12, 7), np.float32)
    grid = from_matvec(0.8 * Rotation.from_rotvec([0.2, -0.3, 0.1]).as_matrix(), [-2.3, -1.1, -3])
    expected = ndimage.affine_transform(data, grid, output_shape=(18, 20, 16), order=1, mode=mode)
    np.testing.assert_array_equal(Volume(data, np.eye(4)).resampled(grid, (18, 20, 16), mode=mode).data, expected)


def test_check_finds_a_structure_outside_the_crop(brains, tmp_path):
    for name in (0, 1):
        labels = nib.load(brains / f"{name}-labels.nii.gz")
        data = np.asarray(labels.dataobj).copy()
        x, y, z = np.array(data.shape) // 2
        data[x - 2 : x + 2, y - 2 : y + 2, z + 24 : z + 28] = 99
        nib.save(nib.Nifti1Image(data, labels.affine), tmp_path / f"{name}.nii.gz")
    mri = {
        "t1w": f"{brains}/{{participant_id}}.nii.gz",
        "labels": "{participant_id}.nii.gz",
        "methods": [],
        "voxel_size": 2,
    }
    rows = [{"participant_id": name} for name in "01"]
    check(tmp_path, rows, mri)
    with pytest.raises(InputError, match="edge touches vertex"):
        check(tmp_path, rows, mri | {"label_scheme": SCHEME | {"vertex": 99}, "check_label_fit": False})


def test_a_refused_scan_gets_a_picture_and_can_be_excluded_or_confirmed(small_cohort, tmp_path):
    folder = shutil.copytree(small_cohort, tmp_path / "data")
    scan = read_volume(folder / "scan4.nii.gz")
    Volume((scan.data.max() + 1 - scan.data) * (scan.data > 0), scan.affine).save(folder / "scan4.nii.gz")
    study = {"participants": "participants.tsv", "mri": SMALL_MRI | {"methods": ["volumes"], "folds": 3}}
    run = ["run", write_config(folder / "study.yaml", **study), "--out", folder / "out", "summary.json"]
    for printed in (brainkin("check", run[1], succeeds=False), brainkin(*run, succeeds=False)):
        assert "004: it has another contrast" in printed
        assert "`exclude: {004: REASON}`" in printed
        assert np.asarray(Image.open(picture := re.findall(r"See (.*?\.png)", printed)[-1])).std() > 20
    check(folder, confirmed={"scans": ["004"]})
    write_config(folder / "study.yaml", **study, exclude={"004": "T2"})
    brainkin(*run)
    assert [list(row.values())[:3] for row in read_rows(folder / "out/excluded.tsv")] == [
        ["004", "mri", "excluded in the config: T2"]
    ]
    assert not Path(picture).exists()


def test_one_coarser_scan_among_fine_ones_is_refused(small_cohort, tmp_path):
    folder = shutil.copytree(small_cohort, tmp_path / "data")
    scan = read_volume(folder / "scan2.nii.gz")
    Volume(scan.data[:, :, ::2], scan.affine @ np.diag([1, 1, 2, 1])).save(folder / "scan2.nii.gz")
    with pytest.raises(InputError, match="002: it is too coarse"):
        check(folder, mri=SMALL_MRI | {"check_label_fit": False})


def test_a_scan_with_no_row_is_listed(small_cohort):
    rows = [{"participant_id": f"scan{at}"} for at in range(11)]
    mri = SMALL_MRI | {"t1w": "{participant_id}.nii.gz", "labels": "{participant_id}-labels.nii.gz", "methods": []}
    assert [(row.id, row.reason) for row in check(small_cohort, rows, mri).excluded] == [
        ("scan11", "has a scan, but no row in the table")
    ]


def test_a_rescan_under_another_id_is_refused_unless_they_are_twins(real_data):
    rows = [
        {
            "participant_id": name,
            "diagnosis": ("CN", "AD")[at % 2],
            "t1w": f"{name}_SS.nii.gz",
            "labels": f"{name}_glm.nii.gz",
        }
        for at, name in enumerate(["1000", "1001", "1002", "1006", "1003", "1023"])
    ]
    folder, mri = (
        real_data / "miccai2012",
        {"label_scheme": "neuromorphometrics", "methods": ["knn"], "k": 1, "folds": 3},
    )
    with pytest.raises(InputError, match=r"^1003 and 1023 are as alike.*different_people: \[\[1003, 1023\]\]"):
        check(folder, rows, mri)
    check(folder, rows, mri, confirmed={"different_people": [["1003", "1023"]]})
    check(folder, rows, mri | {"methods": []})


def test_no_real_slice_is_refused(real_data):
    config = read_config(real_data / "oasis1-slices/study.yaml")
    assert len(read_inputs(config, real_data / "oasis1-slices", read_scans=True).sources) == 197
    everyone = config | {"select": {}, "classes": None, "columns": {"class": "sex"}, "clinical": {"positive": ["M"]}}
    assert len(read_inputs(everyone, real_data / "oasis1-slices", read_scans=True).sources) == 414


@pytest.mark.parametrize("side", [0.75, 1, 1.5, 2])
def test_shrinking_a_brain_leaves_it_in_its_place(side):
    ball = Volume(np.exp(-((np.indices((41, 41, 41)) - 20.0) ** 2).sum(axis=0) / 50), np.diag([side] * 3 + [1.0]))
    small = pose.shrunk(ball)
    np.testing.assert_allclose(np.average(small.points(), 0, small.data.ravel()), 20 * side, atol=0.01)
