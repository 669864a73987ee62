import os

import numpy as np
import pytest
from helpers import SMALL_MRI, brainkin, needs_ants, write_config

from brainkin.mri.antspy.calls import call
from brainkin.mri.images.volume import Volume


@pytest.mark.parametrize("mri", [{"aligner": "ants"}, {"registration": {"engine": "ants"}}])
def test_without_it_a_study_stops_with_the_command_that_makes_it(small_cohort, tmp_path, mri):
    table = str(small_cohort / "participants.tsv")
    config = write_config(tmp_path / "study.yaml", participants=table, mri=SMALL_MRI | mri)
    for words in (["check", config], ["run", config, "--out", tmp_path / "out"]):
        printed = brainkin(*words, env=os.environ | {"BRAINKIN_ANTS": str(tmp_path / "absent")}, succeeds=False)
        assert "`brainkin install-ants`" in printed
    assert not (tmp_path / "out").exists()


def test_it_is_never_made_over_other_files(tmp_path):
    (tmp_path / "thesis.txt").write_text("mine")
    assert "holds other files" in brainkin(
        "install-ants", env=os.environ | {"BRAINKIN_ANTS": str(tmp_path)}, succeeds=False
    )
    assert (tmp_path / "thesis.txt").read_text() == "mine"


def test_the_lack_of_an_older_python_is_named(tmp_path):
    env = os.environ | {"BRAINKIN_ANTS": str(tmp_path / "ants"), "PATH": str(tmp_path)}
    assert "needs Python 3.11 to 3.13" in brainkin("install-ants", env=env, succeeds=False)
    assert list(tmp_path.iterdir()) == []


@needs_ants
def test_a_failed_call_costs_no_later_one():
    ball = np.exp(-((np.indices((24, 24, 24)) - 12.0) ** 2).sum(axis=0) / 30)
    images = {"fixed": Volume(ball, np.eye(4)), "moving": Volume(np.roll(ball, 2, axis=0), np.eye(4))}
    with pytest.raises(RuntimeError, match="ANTs failed"):
        call("register", images, type_of_transform="no such kind")
    shift = call("register", images, type_of_transform="Translation")["linear"][:3, 3]
    np.testing.assert_allclose(shift, [2, 0, 0], atol=0.3)
