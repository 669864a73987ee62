"""IXI's 3 T scans: how even they end beside ANTs' N4, and a study of them. Then what added shading does to a scan."""

import common  # isort: skip

import shutil
import sys
import tempfile
from pathlib import Path

import numpy as np
from scipy import ndimage

from brainkin.common.files import read_json
from brainkin.mri.antspy.calls import call
from brainkin.mri.images.loading import read_labels, read_volume
from brainkin.mri.images.volume import Volume
from brainkin.mri.preparation.intensities import corrected

sys.path.append(str(Path(__file__).parents[1] / "tests"))

from altered_scans import SHAPES_OF_SHADING, ShadingTrial

CEREBRAL_WHITE_MATTER, FIRST_OF_CORTEX = range(81, 89), 100
RESCANS = {1003: 1023, 1004: 1024}


def n4(brain: Volume) -> Volume:
    images = {"image": brain, "mask": Volume(brain.data > 0, brain.affine)}
    return Volume(call("n4", images, shrink_factor=2)["corrected"], brain.affine)


def evenness() -> None:
    """On every eighth scan from the second. Every eighth from the first served in the design."""
    ways, found = {"None": lambda brain: brain, "N4": n4, "brainkin": corrected}, {}
    for path in sorted(common.real_data("ixi/t1").iterdir())[1::8]:
        brain, labels = read_volume(path), read_labels(path.parents[1] / "labels" / path.name.replace("T1w", "dseg"))
        is_white = ndimage.binary_erosion(np.isin(labels.data, CEREBRAL_WHITE_MATTER))
        for name, way in ways.items():
            seconds, image = common.cpu_seconds(lambda: way(brain))  # noqa: B023
            white, grey = image.data[is_white], image.data[labels.data >= FIRST_OF_CORTEX]
            joint = (white.std() + grey.std()) / (white.mean() - grey.mean())
            found.setdefault(name, []).append([100 * white.std() / white.mean(), joint, seconds])
    rows = ([name, *np.median(own, axis=0).tolist()] for name, own in found.items())
    common.print_table(["Correction", "White matter's variation, %", "Joint variation", "CPU s a scan"], rows)


def added_shading() -> None:
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        trial = ShadingTrial(common.real_data("miccai2012"), Path(folder))
        for shape in SHAPES_OF_SHADING:
            shares = [trial.shares_of_the_rescans_change(*pair, shape) for pair in RESCANS.items()]
            rows.append([shape, *(max(own[name] for own in shares) for name in shares[0])])
    common.print_table(["Field of ±40%", *shares[0]], rows)


def study() -> None:
    shutil.rmtree(out := common.CACHE / "ixi", ignore_errors=True)
    config = {
        "folder": str(common.real_data("ixi")),
        "participants": "participants.tsv",
        "columns": {"class": "age"},
        "classes": {"younger": {"max": 45}, "older": {"min": 55}},
        "mri": {
            "t1w": "t1/{participant_id}_T1w.nii.gz",
            "labels": "labels/{participant_id}_dseg.nii.gz",
            "label_scheme": "neuromorphometrics",
            "repeats": 3,
        },
    }
    common.run_study(config, out)
    methods = read_json(out / "summary.json")["mri"]
    rows = ([name, own["auc"], own["balanced_accuracy"]] for name, own in methods.items())
    common.print_table(["Method", "AUC", "Balanced accuracy"], rows)


if __name__ == "__main__":
    evenness()
    added_shading()
    study()
