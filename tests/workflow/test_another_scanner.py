"""IXI's scans, which have the shading of a 3 T scanner, from `init` to a result."""

import json

import pytest
import yaml
from helpers import brainkin, read_rows, write_config

from brainkin.studies.checking import read_inputs

CLASSES = {"younger": {"max": 45}, "older": {"min": 55}}


@pytest.fixture
def config(real_data):
    config = yaml.safe_load(brainkin("init", real_data / "ixi", "--prefer", "t1/"))
    config["columns"]["class"] = "age"
    return config


def test_every_stripped_scan_passes_with_its_labels(config, real_data):
    inputs = read_inputs(config, real_data, read_scans=True)
    assert len(inputs.sources) == 91
    assert all(source.labels for source in inputs.sources)
    assert [note for note in inputs.notes if "IXI256, IXI438 have the other hemisphere's numbers" in note]


@pytest.mark.strip
def test_every_whole_head_passes(real_data):
    rows = [{"participant_id": path.name, "t1w": str(path)} for path in (real_data / "ixi/heads").iterdir()]
    rows = [row | {"diagnosis": ("CN", "AD")[at % 2]} for at, row in enumerate(rows)]
    inputs = read_inputs({"participants": rows, "mri": {"labels": "none", "folds": 4}}, real_data, read_scans=True)
    assert (len(inputs.sources), inputs.scan_size.stripped_share) == (16, 1)


def test_a_study_tells_younger_people_from_older(config, real_data, tmp_path):
    """Of every second person."""
    config["exclude"] = {
        row["participant_id"]: "to be quick" for row in read_rows(real_data / "ixi/participants.tsv")[::2]
    }
    config["mri"] |= {"methods": ["auto", "sso"], "voxel_size": 2, "k": 5, "folds": 5}
    path = write_config(tmp_path / "study.yaml", **config, classes=CLASSES)
    brainkin("run", path, "--out", tmp_path / "out", "--cores", 2, "summary.json")
    found = json.loads((tmp_path / "out/summary.json").read_text())["mri"]
    assert found["auto"]["auc"] > 0.85
    assert found["sso"]["auc"] > 0.7
