"""Scans with a skull, and scans without labels."""

import sys

import nibabel as nib
import numpy as np
import pytest
from helpers import SMALL_MRI, brainkin, needs_ants, write_config, write_rows
from scipy import ndimage

from brainkin.config.settings import Mri
from brainkin.errors import InputError
from brainkin.mri.antspy.calls import call
from brainkin.mri.images.loading import read_labels, read_volume
from brainkin.mri.images.volume import Volume
from brainkin.mri.preparation import extraction
from brainkin.mri.preparation.cache import ScanCache
from brainkin.mri.preparation.checking import read_checked
from brainkin.mri.preparation.labelling import labels_from_command
from brainkin.mri.sources import Source, find_atlases


def dice(first, second):
    return 2 * (first & second).sum() / (first.sum() + second.sum())


@pytest.fixture
def subject(real_data):
    return real_data / "freesurfer/OAS1_0001_MR1/mri"


@pytest.mark.parametrize("scale", [0.9, 1.0, 1.2])
def test_heads_are_told_from_brains_at_any_size(subject, scale, monkeypatch):
    monkeypatch.setattr(extraction, "find_spec", lambda _: True)
    head, brain = (read_volume(subject / f"{name}.mgz").moved(np.diag([scale] * 3 + [1])) for name in ("orig", "norm"))
    assert extraction.needs_stripping(head, has_mask=False)
    assert not extraction.needs_stripping(brain, has_mask=False)


def test_a_whole_head_is_refused_without_a_way_to_strip_it(subject, monkeypatch):
    monkeypatch.setattr(extraction, "find_spec", lambda _: None)
    files = subject / "orig.mgz", subject / "aseg.mgz"
    with pytest.raises(InputError, match="whole head"):
        read_checked(Source("x", *files), Mri())
    brain = read_checked(Source("x", *files, mask=subject / "brain.mgz"), Mri()).brain
    assert dice(brain.data > 0, read_volume(subject / "brain.mgz").data > 0) > 0.999


@pytest.mark.strip
def test_a_whole_head_is_stripped(subject):
    brain, expected = read_checked(Source("x", subject / "orig.mgz"), Mri()).brain, read_volume(subject / "brain.mgz")
    found = Volume(brain.data > 0, brain.affine).resampled(expected.affine, expected.data.shape).data > 0.5
    assert dice(found, expected.data > 0) > 0.93


@needs_ants
@pytest.mark.strip
def test_a_head_can_still_be_corrected_by_n4_as_older_models_need(real_data):
    source = Source("x", real_data / "ixi/heads/IXI014_T1w.nii.gz")
    plain, by_n4 = (read_checked(source, Mri(correct_shading=how)).brain for how in (False, "heads"))
    inside = plain.data > 0
    options = {"shrink_factor": 4, "convergence": {"iters": [30, 30, 30], "tol": 1e-5}}
    by_ants = call("n4", {"image": plain, "mask": Volume(inside, plain.affine)}, **options)["corrected"]
    assert np.log(by_n4.data[inside] / by_ants[inside]).std() < 1e-4
    assert np.log(by_n4.data[inside] / plain.data[inside]).std() > 0.05


@pytest.mark.parametrize("margin", [8, 2])  # At 2, the structures near the crop's edge, and it has to grow.
def test_fused_labels_match_the_manual_ones_on_the_scans_own_grid(real_data, tmp_path, margin):
    table = real_data / "miccai2012/participants.tsv"
    mri = Mri(label_scheme="neuromorphometrics", segment={"atlases": table}, margin=margin)
    target, *others = find_atlases(table)[:6]
    atlases = ScanCache(mri, tmp_path).of_atlases().add_all([target, *others])
    cache = ScanCache(mri, tmp_path, atlases)
    path = cache.made_labels(cache.add(Source("x", target.t1w)).file)
    made, manual = nib.load(path), nib.load(target.labels)
    np.testing.assert_allclose(made.affine, manual.affine)
    # Well under 1, since the scan's own atlas must be left out.
    assert 0.86 < np.mean([dice(made.get_fdata() == n, manual.get_fdata() == n) for (n,) in mri.scheme.values()]) < 0.93


def test_the_users_command_runs_without_a_shell_and_its_labels_are_checked(small_cohort, tmp_path):
    rows = []
    for number, name in enumerate(("a b", "$(touch pwned);", "empty")):
        (tmp_path / f"{name}.nii.gz").write_bytes((small_cohort / f"scan{number}.nii.gz").read_bytes())
        labels = read_labels(small_cohort / f"scan{number}-labels.nii.gz")
        labels.data[ndimage.binary_dilation(labels.data == 17) & (name == "empty")] = 0
        labels.save(tmp_path / f"{name}.nii.gz.made.nii.gz")
        rows.append({"participant_id": name, "t1w": f"{name}.nii.gz"})
    copy = f"'{sys.executable}' -c 'import shutil, sys; shutil.copy(*sys.argv[1:])' {{t1w}}.made.nii.gz {{labels}}"
    mri = SMALL_MRI | {"methods": [], "segment": {"command": copy}}
    config = write_config(tmp_path / "study.yaml", participants=write_rows(tmp_path / "people.tsv", rows).name, mri=mri)
    assert "empty: the labels that were made: left_hippocampus (label 17) is empty" in brainkin(
        "run", config, "--out", tmp_path / "out", succeeds=False
    )
    assert len(list(tmp_path.glob("out/mri/labels/*.nii.gz"))) == 2
    assert not list(tmp_path.rglob("pwned"))
    with pytest.raises(InputError, match="cannot start no-such-program"):
        labels_from_command("no-such-program {t1w} {labels}", tmp_path)
