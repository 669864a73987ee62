import re

import numpy as np
import pytest
import yaml
from exports import MARKERS, markers, people_in
from helpers import brainkin, read_rows, write_rows

from brainkin.config.reading import parse_config
from brainkin.discovery.init import config_for
from brainkin.discovery.table_init import config_for_table
from brainkin.errors import InputError
from brainkin.studies.checking import read_inputs

LAYOUTS = {
    "FreeSurfer": ["subjects/{id}/mri/norm.mgz", "subjects/{id}/mri/aseg.mgz", None, "subjects/fsaverage/mri/norm.mgz"],
    "FastSurfer": ["{id}/mri/orig_nu.mgz", "{id}/mri/aparc.DKTatlas+aseg.deep.mgz", "{id}/mri/mask.mgz"],
    "FSL FIRST": ["{id}_T1_brain.nii.gz", "{id}_all_fast_firstseg.nii.gz", None, "{id}_all_fast_origsegs.nii.gz"],
    "neurite-OASIS": ["OASIS_{id}/norm.nii.gz", "OASIS_{id}/seg35.nii.gz", None, "OASIS_{id}/aligned_seg35.nii.gz"],
    "BIDS": [
        "sub-{id}/ses-1/anat/sub-{id}_ses-1_T1w.nii.gz",
        "derivatives/seg/sub-{id}/ses-1/anat/sub-{id}_ses-1_desc-aseg_dseg.nii.gz",
        None,
    ],
}


def build(root, cohort, patterns, extra_rows=0):
    import nibabel as nib

    rows = read_rows(cohort / "participants.tsv")[:6]
    for row in rows:
        for pattern, source in zip(patterns, ("t1w", "labels", "t1w", "t1w"), strict=False):
            if pattern:
                (path := root / pattern.format(id=row["participant_id"])).parent.mkdir(parents=True, exist_ok=True)
                nib.save(nib.load(cohort / row[source]), path)
    write_rows(
        root / "participants.tsv",
        [{"participant_id": f"{at:03}", "Group": "AB"[at % 2]} for at in range(6 + extra_rows)],
    )


def sources(root, prefer=(), all_scans=False, ask=None):
    config = yaml.safe_load(config_for(root, None, prefer, all_scans, ask))
    config["mri"] |= {"k": 1, "folds": 3}
    return read_inputs(config, root.parent).sources


@pytest.mark.parametrize("extra_rows", [0, 2])
@pytest.mark.parametrize("kind", LAYOUTS)
def test_each_layout_is_recognised_and_its_files_are_found(small_cohort, tmp_path, kind, extra_rows):
    build(tmp_path, small_cohort, LAYOUTS[kind], extra_rows)
    config = config_for(tmp_path, None, (), False, None)
    assert f"A {kind} folder with 6 scans" in config
    assert yaml.safe_load(config)["mri"]["label_scheme"] in (
        "freesurfer",
        "first",
    )  # by the labels, whatever the layout
    assert sources(tmp_path)[4].files == [
        tmp_path / pattern.format(id="004") for pattern in LAYOUTS[kind][:3] if pattern
    ]


def test_several_sessions_are_never_picked_silently(small_cohort, tmp_path):
    for session in ("ses-1", "ses-2"):
        build(tmp_path, small_cohort, [pattern.replace("ses-1", session) for pattern in LAYOUTS["BIDS"][:2]])
    with pytest.raises(InputError, match="Several scans fit sub-000"):
        sources(tmp_path)
    assert all(
        "ses-2" in source.t1w.name
        for source in sources(tmp_path, prefer=["ses-2"]) + sources(tmp_path, ask=lambda *_: 1)
    )
    visits = sources(tmp_path, all_scans=True)
    assert (len(visits), len({source.person for source in visits})) == (12, 6)


def test_the_real_folders_as_they_stand(real_data, tmp_path):
    assert "A FreeSurfer folder with 1 scans" in brainkin("init", real_data / "freesurfer")
    (tmp_path / "study.yaml").write_text(brainkin("init", real_data / "neurite-oasis"))
    assert "mri: 9 rows of 9 people" in brainkin("check", tmp_path / "study.yaml")


def test_a_table_alone_gives_a_config_that_passes(tmp_path):
    rng = np.random.default_rng(0)
    rows = [
        {
            "No": at + 1,
            "Lab ID": f"s{at * 3}",
            "Converted": ("yes", "no")[at % 2],
            "code": at % 2,
            "note": f"n{at % 5}",
            "tau": rng.normal(),
            "abeta": rng.normal(),
        }
        for at in range(16)
    ]
    table = write_rows(tmp_path / "t.tsv", rows)
    assert "--outcome" in brainkin("init", table, succeeds=False)
    inputs = read_inputs(parse_config(brainkin("init", table, "--outcome", "converted"), table), tmp_path)
    study = inputs.studies["biomarkers"]
    assert (study.features, study.methods) == (["tau", "abeta"], ["auto", "logistic"])
    assert study.class_names[study.outcome.positive[0]] == "yes"


def test_what_defines_or_follows_the_diagnosis_or_keeps_the_books_is_left_out_with_its_reason(tmp_path):
    rng, table = np.random.default_rng(0), markers()
    reasons = {
        "defines": ["CDR_SB", "DX_bl"],
        "follows": ["AgeAtOnset", "on donepezil"],
        "books": ["mri_complete", "Plate"],
    }
    kept = ["SES", "Platelets", "CDR2L", "Programmed cell death 1", "Angiotensin converting enzyme", "sleep_duration"]
    kept += ["Trails B time to complete", "NfL_batch_corrected", "sleep onset latency", "Death receptor 5"]
    for name in [*kept, *(name for names in reasons.values() for name in names)]:
        table[name] = rng.integers(1, 4, 60)
    table["rating"] = np.where(table["diagnosis"] == "AD", rng.integers(1, 4, 60), 0)
    table.loc[1, "rating"] = 0
    table.to_csv(tmp_path / "t.csv", index=False)
    config = config_for_table(tmp_path / "t.csv", None)
    assert yaml.safe_load(config)["biomarkers"]["features"] == [*MARKERS, *kept]
    for word, names in (reasons | {"gives the class away": ["rating"]}).items():
        assert all(re.search(f"Left out: {name}, .*{word}", config) for name in names)


@pytest.mark.parametrize(
    ("name", "outcome", "people", "positive"),
    [
        ("craig_schapiro_csf.csv", None, 333, ["Impaired"]),
        ("ds004504_participants.tsv", None, 88, ["A", "F"]),
        ("gbsg.csv", None, 686, ["1"]),
        ("mgus2.csv", "pstat", 1384, ["1"]),
        ("oasis_cross-sectional.csv", None, 235, ["MCI", "AD"]),
        ("oasis_longitudinal.csv", None, 150, ["AD", "Converted"]),
        ("oasis_subcortical_volumes.csv", None, 199, ["MCI", "AD"]),
        ("paquid_visits.csv", "dem", 500, ["1"]),
        ("wu_adrc_neuropsych.csv", None, 115, ["D+", "D0"]),
    ],
)
def test_every_real_table_with_an_outcome_passes(real_data, name, outcome, people, positive):
    path = real_data / "tables" / name
    inputs = read_inputs(parse_config(config_for_table(path, outcome), path), path.parent)
    found = inputs.studies["biomarkers"]
    assert (people_in(inputs)[1], [found.class_names[at] for at in found.outcome.positive]) == (people, positive)
    assert not {"CDR", "agedem", "ptime", "futime", "rfstime", "death", "Visit", "Delay"} & set(found.features)


def test_adnis_five_groups_give_a_config_that_passes(tmp_path):
    markers(100).assign(diagnosis=["CN", "SMC", "EMCI", "LMCI", "AD"] * 20).to_csv(tmp_path / "t.csv", index=False)
    cohort = read_inputs(parse_config(config_for_table(tmp_path / "t.csv", None), tmp_path), tmp_path).cohorts[
        "biomarkers"
    ]
    assert dict(zip(cohort.class_names, np.bincount(cohort.classes), strict=True)) == {
        "CN": 20,
        "MCI": 40,
        "AD": 20,
        "SMC": 20,
    }
