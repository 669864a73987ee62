import shutil

import pytest
from helpers import SMALL_MRI, brainkin, jobs_run, read_rows, write_config, write_rows

from brainkin.config.reading import read_config
from brainkin.config.schema import schema_text
from brainkin.errors import InputError
from brainkin.imaging.reading import read_labels
from brainkin.imaging.volume import Volume
from brainkin.inputs.reading import read_inputs
from brainkin.layout import bundled


@pytest.fixture
def damaged(small_cohort, tmp_path):
    """Scan 2 is truncated, scan 3 has another scheme, and scan 4 lacks a structure."""
    folder = shutil.copytree(small_cohort, tmp_path / "data")
    (folder / "scan2.nii.gz").write_bytes((folder / "scan2.nii.gz").read_bytes()[:9000])
    for name, changes in (("scan3", {17: 48, 53: 47, 11: 37, 50: 36, 12: 58, 51: 57}), ("scan4", {50: 0})):
        labels = read_labels(folder / f"{name}-labels.nii.gz")
        data = labels.data.copy()
        for old, new in changes.items():
            data[labels.data == old] = new
        Volume(data, labels.affine).save(folder / f"{name}-labels.nii.gz")
    return folder


SCAN_FAULTS = [
    "scan2.nii.gz is truncated",
    "fit `label_scheme: neuromorphometrics`",
    "right_caudate (label 50) is empty",
]


@pytest.mark.parametrize("verb", ["check", "run"])
def test_every_problem_is_listed_at_once(damaged, verb):
    (damaged / "scan1.nii.gz").unlink()
    rows = read_rows(damaged / "participants.tsv")
    rows[6]["participant_id"] = "005"
    write_rows(damaged / "participants.tsv", rows)
    mri = {**SMALL_MRI, "folds": 5, "k": 9, "repaets": 2}
    config = write_config(damaged / "study.yaml", participants="participants.tsv", mri=mri)
    printed = brainkin(verb, config, succeeds=False, cwd=damaged)
    others = ["scan1.nii.gz does not exist", "id 005 is a duplicate", "Did you mean `repeats`", "for 5 folds", "k = 9"]
    assert [fault for fault in SCAN_FAULTS + others if fault not in printed] == []
    assert not (damaged / "results").exists()


def test_faults_inside_scans_stop_a_run_before_any_pair(damaged):
    config = write_config(damaged / "study.yaml", participants="participants.tsv", mri=SMALL_MRI)
    printed = brainkin("run", config, "--out", damaged / "out", succeeds=False)
    assert [fault for fault in SCAN_FAULTS if fault not in printed.rpartition("Error: 3 problems")[2]] == []
    assert jobs_run(printed, "compare") == 0


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("participants: a.tsv\nmri: {k: ten}", "`mri.k` is 'ten'"),
        ("participants: a.tsv\nmri: {methods: [ssso]}", "'sso'"),
        ("participants: a.tsv\nmri: {registration: {engin: ants}}", "Did you mean `engine`"),
        ("participants: a.tsv\nmri: {label_scheme: freesufer}", "'freesurfer'"),
        ("participants: a.tsv\nmri: {label_scheme: {a: 1, b: [1, 2]}}", "one structure only"),
        ("participants: a.tsv\nmri:\n  t1w: {t1w}", "Put quotes"),
        ("participants: a.tsv\nselect: {Age: {minimum: 3}}\nmri: {}", "Did you mean `min`"),
        ("participant: a.tsv\nmri: {}", "Did you mean `participants`"),
        ("participants: a.tsv\nseed: 1\nseed: 2", "line 3: the key `seed` appears twice"),
        ("participants: a.tsv\nmri:\n\tk: 3", "line 3"),
        ("participants: a.tsv", "give an `mri`"),
        ("mri: {}", "give either `participants`"),
        ("- a", "is not a config"),
    ],
    ids=lambda value: value[:30],
)
def test_config_mistakes_are_named(tmp_path, text, message):
    (tmp_path / "study.yaml").write_text(text)
    with pytest.raises(InputError) as error:
        read_inputs(read_config(tmp_path / "study.yaml"), tmp_path)
    assert message in str(error.value)


def test_the_published_schema_is_current_and_closed():
    assert bundled("workflow/schemas/config.schema.yaml").read_text() == schema_text()
    assert "additionalProperties: false" in schema_text()
