"""Folders as the longitudinal stream, fMRIPrep, Clinica and DataLad leave them. The config must pass `check`."""

import shutil

import nibabel as nib
import numpy as np
import pytest
from helpers import write_rows

from brainkin.config.reading import parse_config, parse_settings
from brainkin.discovery.init import config_for
from brainkin.errors import InputError, Problems
from brainkin.mri.images.loading import read_volume
from brainkin.studies.checking import read_inputs


@pytest.fixture
def recon(small_cohort):
    def write(folder):
        (folder / "mri").mkdir(parents=True)
        for name, ending in (("norm", ""), ("aseg", "-labels")):
            nib.save(nib.load(small_cohort / f"scan0{ending}.nii.gz"), folder / f"mri/{name}.mgz")

    return write


def started(root, table=None, all_scans=False):
    """Every folder holds the same scan, so the scans themselves are not opened."""
    text = config_for(root, table, (), all_scans, None)
    return text, read_inputs(parse_config(text, root), root)


def visits_and_people(inputs):
    return len(inputs.sources), len({source.person for source in inputs.sources})


@pytest.mark.parametrize("by", ["visit", "person", None])
def test_the_longitudinal_stream_gives_visits_and_never_a_base(recon, tmp_path, by):
    visits = {f"scan{at}x": f"base{at // 2}" for at in range(14)}
    for visit, base in visits.items():
        for name in (visit, f"{visit}.long.{base}"):
            recon(tmp_path / name)
    for base in set(visits.values()):
        recon(tmp_path / base)
        (tmp_path / base / "base-tps").write_text("\n".join(visit for visit in visits if visits[visit] == base))
    if by:
        rows = {visit if by == "visit" else base: "AB"[int(base[4:]) % 2] for visit, base in visits.items()}
        write_rows(tmp_path / "people.tsv", [{"fsid": name, "diagnosis": group} for name, group in rows.items()])
    text, inputs = started(tmp_path)
    assert visits_and_people(inputs) == (14, 7)
    assert {source.t1w.parents[1].name for source in inputs.sources} == set(visits)
    assert ("k: 3" in text and "folds: 3" in text) if by else "To do" in text


def test_a_visit_without_a_folder_and_a_folder_without_a_scan_are_listed(recon, tmp_path):
    rows = [{"Subject ID": f"p{at // 2}", "MRI ID": f"x{at * 7}", "Group": "AB"[at // 2 % 2]} for at in range(16)]
    write_rows(tmp_path / "people.tsv", rows)
    for row in rows[1:]:
        recon(tmp_path / row["MRI ID"])
    (tmp_path / "x105/mri/aseg.mgz").unlink()
    _, inputs = started(tmp_path)
    assert visits_and_people(inputs) == (14, 8)
    reasons = {row.id: row.reason for row in inputs.excluded}
    assert reasons == {
        "x0": "in people.tsv, but without a scan",
        "x105": "excluded in the config: its folder lacks the scan or the labels",
    }


def test_files_that_are_not_fetched_are_named(recon, tmp_path):
    for name in ("sub-01", "sub-02", "sub-03"):
        recon(tmp_path / name)
    (tmp_path / "sub-03/mri/norm.mgz").unlink()
    (tmp_path / "sub-03/mri/norm.mgz").symlink_to("../../.git/annex/objects/norm.mgz")
    (row,) = started(tmp_path)[1].excluded
    assert (row.id, "not fetched" in row.reason) == ("sub-03", True)
    with pytest.raises(InputError, match="has not been fetched"):
        read_volume(tmp_path / "sub-03/mri/norm.mgz")


def test_fmripreps_tissue_map_is_never_taken_for_the_labels(recon, small_cohort, tmp_path):
    root, scan = tmp_path / "derivatives/fmriprep", nib.load(small_cohort / "scan0.nii.gz")
    for name in ("sub-01", "sub-02"):
        (root / name / "anat").mkdir(parents=True)
        nib.save(scan, root / name / f"anat/{name}_desc-preproc_T1w.nii.gz")
        tissues = np.digitize(scan.get_fdata(), [1, 200, 350]).astype(np.int16)
        nib.save(nib.Nifti1Image(tissues, scan.affine), root / name / f"anat/{name}_dseg.nii.gz")
    assert "labels: none" in config_for(tmp_path, None, (), False, None)
    for name in ("sub-01", "sub-02"):
        recon(root / "sourcedata/freesurfer" / name)
    assert all("sourcedata/freesurfer" in str(source.labels) for source in started(tmp_path)[1].sources)


@pytest.mark.parametrize("place", ["subjects/{sub}/{ses}/t1/freesurfer_cross_sectional/{sub}_{ses}", "{sub}_{ses}"])
@pytest.mark.parametrize("one_table", [True, False])
def test_each_session_gets_its_own_diagnosis(recon, tmp_path, place, one_table):
    rows = [
        {
            "participant_id": f"sub-{at // 2:02}",
            "session_id": f"ses-M{24 * (at % 2):03}",
            "diagnosis": "AD" if at > 6 else "CN",
        }
        for at in range(14)
    ]
    for row in rows:
        subject = row["participant_id"]
        recon(tmp_path / place.format(sub=subject, ses=row["session_id"]))
        if not one_table:
            write_rows(
                tmp_path / subject / f"{subject}_sessions.tsv",
                [own for own in rows if own["participant_id"] == subject],
            )
    _, inputs = started(tmp_path, write_rows(tmp_path / "visits.tsv", rows) if one_table else None, all_scans=one_table)
    assert visits_and_people(inputs) == (14, 7)
    assert inputs.cohorts["mri"].classes.tolist() == [0] * 7 + [1] * 7


def test_one_fold_is_refused(tmp_path):
    problems = Problems()
    parse_settings({"participants": "a.tsv", "mri": {"folds": 1}}, tmp_path, problems)
    assert "`mri.folds` is 1" in problems.found[0]


@pytest.mark.parametrize(
    ("t1w", "labels"), [("t1/{}_T1w.nii.gz", "labels/{}_dseg.nii.gz"), ("{}/t1.nii.gz", "{}/aseg.nii.gz")]
)
def test_labels_in_a_plain_folder_are_taken_if_everyone_has_them(small_cohort, tmp_path, t1w, labels):
    for at in range(3):
        for pattern, ending in ((t1w, ""), (labels, "-labels")):
            (path := tmp_path / pattern.format(f"p{at}")).parent.mkdir(exist_ok=True)
            path.write_bytes((small_cohort / f"scan{at}{ending}.nii.gz").read_bytes())
    assert [source.labels for source in started(tmp_path)[1].sources] == [
        tmp_path / labels.format(f"p{at}") for at in range(3)
    ]
    path.unlink()
    assert "labels: none" in config_for(tmp_path, None, (), False, None)


def folder_of(root, small_cohort, *patterns):
    for at in range(6):
        for path in (root / pattern.format(id=f"sub-{at}") for pattern in patterns):
            path.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(small_cohort / f"scan{at}.nii.gz", path)
    return [{"participant_id": f"sub-{at}", "diagnosis": ("CN", "AD")[at % 2]} for at in range(6)]


@pytest.mark.parametrize(
    "patterns",
    [
        ["{id}_T1.nii.gz", "{id}_T1_Crop_1.nii.gz", "{id}_T1_ph.nii.gz"],
        ["{id}/mprage_Eq_1.nii.gz", "{id}/mprage.nii.gz"],
        [
            f"caps/subjects/{{id}}/ses-M000/t1_linear/{{id}}_ses-M000_space-MNI{end}_T1w.nii.gz"
            for end in ("", "_desc-Crop")
        ],
    ],
    ids=["cropped", "evened", "Clinica"],
)
def test_of_a_converters_or_a_pipelines_copies_one_is_taken(small_cohort, tmp_path, patterns):
    write_rows(tmp_path / "participants.tsv", folder_of(tmp_path, small_cohort, *patterns))
    inputs = started(tmp_path)[1]
    assert [source.t1w for source in inputs.sources] == [
        tmp_path / patterns[0].format(id=f"sub-{at}") for at in range(6)
    ]
    assert inputs.cohorts["mri"].classes.tolist() == [0, 1] * 3


def test_a_scan_that_was_merged_from_several_sessions_stands_for_none(small_cohort, tmp_path):
    t1w, transform = "{id}/anat/{id}_desc-preproc_T1w.nii.gz", "{id}/ses-N/anat/{id}_ses-N_from-orig_to-T1w_xfm.txt"
    rows = folder_of(tmp_path, small_cohort, t1w, *(transform.replace("N", number) for number in "12"))
    visits = [
        row | {"session_id": f"ses-{at}"} | ({"diagnosis": "AD"} if at == 2 else {}) for row in rows for at in (1, 2)
    ]
    write_rows(tmp_path / "sessions.tsv", visits)
    with pytest.raises(InputError, match=r"merged from several sessions \(ses-1, ses-2\)"):
        started(tmp_path)
    mri = {
        "t1w": t1w.replace("{id}", "{participant_id}"),
        "labels": "none",
        "folds": 3,
        "align": "centre",
        "voxel_size": 3,
    }
    config = {"participants": "sessions.tsv", "select": {"session_id": "ses-1"}, "mri": mri}
    with pytest.raises(InputError, match="merged from several sessions"):
        read_inputs(config, tmp_path)
    assert (
        len(read_inputs(config | {"confirmed": {"scans": [row["participant_id"] for row in rows]}}, tmp_path).sources)
        == 6
    )
