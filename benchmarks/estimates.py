"""What `brainkin check` expects a run to take, beside what it takes. Scans with no diagnosis get made-up classes."""

import common  # isort: skip

import argparse
import shutil
from collections.abc import Iterable
from pathlib import Path

import biomarker_accuracy

from brainkin.config.reading import read_config
from brainkin.studies.checking import read_inputs

FEW = {"k": 3, "folds": 3}


def listed(scans: Iterable[tuple[Path, Path]], **mri: object) -> dict:
    rows = [
        {"participant_id": f"s{at}", "diagnosis": ("CN", "AD")[at % 2], "t1w": str(t1w), "labels": str(labels)}
        for at, (t1w, labels) in enumerate(scans)
    ]
    return {"participants": rows, "mri": mri}


def studies() -> dict[str, dict]:
    miccai = list({own.person: (own.t1w, own.labels) for own in common.miccai_sources().values()}.values())
    neurite = [
        (own / "aligned_norm.nii.gz", own / "aligned_seg35.nii.gz")
        for own in common.real_data("neurite-oasis").iterdir()
    ]
    images = sorted(common.real_data("hippocampus-crops/images").iterdir())
    crops = [(own, own.parents[1] / "labels" / own.name) for own in images]
    cropped = {"label_scheme": {"hippocampus": [1, 2]}, "align": "centre"}
    slabs = read_config(common.real_data("oasis1-slices/study.yaml")) | {
        "folder": str(common.real_data("oasis1-slices"))
    }
    return {
        "9 whole scans": listed(neurite, label_scheme="neurite", **FEW),
        "22 whole scans, by the template route": listed(
            miccai, label_scheme="neuromorphometrics", registration={"route": "template"}, **FEW
        ),
        "22 whole scans, with no labels": listed(miccai, labels="none", **FEW),
        "50 crops": listed(crops[:50], **cropped),
        "130 crops, with `methods: [auto]`": listed(crops, methods=["auto"], **cropped),
        "75 slabs": slabs | {"select": {"age": {"min": 80}}},
        "197 slabs, with no labels": slabs | {"mri": slabs["mri"] | {"labels": "none"}},
        "The CSF table": biomarker_accuracy.studies()["CSF"] | {"folder": str(common.real_data("tables"))},
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="?", default="", help="Only the studies whose names hold this.")
    words, rows = parser.parse_args().words, []
    for at, (name, config) in enumerate(studies().items()):
        if words in name:
            shutil.rmtree(out := common.CACHE / f"estimates-{at}", ignore_errors=True)
            work = read_inputs(config, out, read_scans=True).workload
            seconds, megabytes = common.run_study(config, out)["cpu"], common.disk_megabytes(out)
            rows.append([name, round(work.seconds()), round(seconds), round(work.disk_bytes() / 1e6), megabytes])
    common.print_table(["Study", "CPU s, expected", "Taken", "Disk MB, expected", "Taken"], rows)


if __name__ == "__main__":
    main()
