"""Both ready-made ADNI configs, on made-up rows in ADNI's formats."""

import csv
import json
from collections import Counter

import numpy as np
import pytest
from helpers import brainkin, read_rows, write_config

from brainkin.common.paths import bundled
from brainkin.config.reading import read_config
from brainkin.studies.checking import read_inputs

DIAGNOSES = ("CN", "MCI", "Dementia")


def write_csv(path, rows):
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, rows[0], quoting=csv.QUOTE_ALL)
        writer.writeheader()
        writer.writerows(rows)


@pytest.fixture
def adni(tmp_path):
    rng, merge, csf, battery = np.random.default_rng(0), [], [], []
    for rid in range(1, 151):
        severity = rid % 3
        for visit in ("bl", "m06", "m12"):
            scores = {name: round(rng.normal(20 - 2 * severity, 3)) for name in ("ADAS11", "LDELTOTAL", "MOCA", "MMSE")}
            person = {"RID": rid, "PTID": f"011_S_{rid:04}", "COLPROT": "ADNI2", "VISCODE": visit, "AGE": 70 + rid % 13}
            person |= {
                "PTGENDER": ("Male", "Female")[rid % 2],
                "DX_bl": "SMC",
                "DX": "" if visit == "m06" else DIAGNOSES[severity],
            }
            merge.append(person | scores | {"ABETA": ">1700", "TAU": "<80", "PTAU": "<8"})
            battery.append(
                {"RID": rid, "VISCODE": "v03", "VISCODE2": visit, "AVDELTOT": -1 if rid == 7 else rng.integers(5, 16)}
            )
        for batch in ("UPENNBIOMK5", "MEDIAN"):
            csf.append(
                {"RID": rid, "VISCODE": "bl", "BATCH": batch}
                | {name: rng.integers(20, 250) for name in ("ABETA", "TAU", "PTAU")}
            )
    for name, rows in (("ADNIMERGE", merge), ("UPENNBIOMK_MASTER", csf), ("NEUROBAT", battery)):
        write_csv(tmp_path / f"{name}_02Jan2027.csv", rows)
    return tmp_path


def test_the_biomarker_config(adni):
    config = read_config(bundled("config/adni-biomarkers.yaml"))
    assert read_inputs(config, adni).panels["biomarkers"].features.values[:, 5].max() < 250  # AlzBio3, and not Elecsys
    config["biomarkers"] |= {"methods": ["smote_knn"], "folds": 2, "repeats": 1}
    brainkin("run", write_config(adni / "study.yaml", **config), "--out", adni / "out", "summary.json")
    assert json.loads((adni / "out/summary.json").read_text())["biomarkers"]["smote_knn"]["n"] == 149
    assert ["7", "biomarkers", "missing AVDELTOT (smote_knn only)"] in [
        list(row.values()) for row in read_rows(adni / "out/excluded.tsv")
    ]


def test_the_mri_config(adni, small_cohort):
    import nibabel as nib

    for rid in range(1, 141):
        (folder := adni / f"freesurfer/011_S_{rid:04}_m12/mri").mkdir(parents=True)
        for name, source in (("norm", ""), ("aseg", "-labels")):
            (folder / f"{name}.mgz").touch()
            if rid <= 12:
                nib.save(
                    nib.MGHImage.from_image(nib.load(small_cohort / f"scan{rid - 1}{source}.nii.gz")),
                    folder / f"{name}.mgz",
                )
    config = read_config(bundled("config/adni-mri.yaml"))
    drawn, other = (read_inputs(config | {"seed": seed}, adni).cohorts["mri"] for seed in (0, 1))
    assert sorted(Counter(zip(drawn.classes, drawn.sex, strict=True)).values()) == [20] * 6
    assert set(drawn.ids) != set(other.ids)
    # The run itself takes the twelve small crops.
    config["select"]["RID"] = {"max": 12}
    config["mri"] |= {
        "align": "centre",
        "voxel_size": 3,
        "k": 3,
        "folds": 2,
        "methods": ["volumes"],
        "draw": {"per_class": 4, "balance": "PTGENDER"},
    }
    brainkin("run", write_config(adni / "study.yaml", **config), "--out", adni / "out", "summary.json")
    assert {
        method: found["n"] for method, found in json.loads((adni / "out/summary.json").read_text())["mri"].items()
    } == {"volumes": 12, "age_sex": 12}
