import json

import pytest

from brainkin.common.files import write_text
from brainkin.common.paths import RESULTS, SCANS, Layout
from brainkin.errors import InputError
from brainkin.results import claiming
from brainkin.results.claiming import publishing
from brainkin.results.manifest import Manifest


def started(root, inputs=(), **keys):
    layout = Layout(root, {RESULTS: "r1", SCANS: "s1"} | keys)
    with claiming.lock(layout):
        claiming.claim(claiming.inspect(layout, [layout.summary], list(inputs)))
    return layout


def publish_labels(layout, text):
    with publishing(layout, SCANS) as staged:
        write_text(staged(layout.made_labels("a")), text)


def publish_summary(layout):
    with publishing(layout) as staged:
        write_text(staged(layout.summary), layout.keys[RESULTS])


def test_files_that_were_replaced_under_another_key_need_renewal(tmp_path):
    publish_labels(first := started(tmp_path), "first")
    assert not claiming.needs_renewal(Manifest.read(first))
    publish_labels(started(tmp_path, scans="s2"), "second")
    assert claiming.needs_renewal(Manifest.read(started(tmp_path)))


def test_a_job_that_fails_publishes_nothing_and_clears_nothing(tmp_path):
    publish_summary(started(tmp_path))
    with pytest.raises(ArithmeticError), publishing(started(tmp_path, results="r2")) as staged:
        write_text(staged(tmp_path / "summary.json"), "half")
        raise ArithmeticError
    assert (tmp_path / "summary.json").read_text() == "r1"


def test_a_result_that_becomes_an_input_is_never_removed(tmp_path):
    first = started(tmp_path)
    publish_labels(first, "labels")
    publish_summary(started(tmp_path, [first.made_labels("a")], scans="s2"))
    assert first.made_labels("a").exists()
    assert not first.work(SCANS).exists()


def test_a_file_that_appears_during_a_run_is_not_replaced(tmp_path):
    layout = started(tmp_path)
    layout.summary.write_text("mine")
    with pytest.raises(InputError, match="is not brainkin's"):
        publish_summary(layout)
    assert layout.summary.read_text() == "mine"


def test_an_input_inside_a_working_folder_is_refused(tmp_path):
    table = started(tmp_path).work(SCANS) / "people.tsv"
    write_text(table, "")
    with pytest.raises(InputError, match="holds an input"):
        started(tmp_path, [table])


@pytest.mark.parametrize("name", ["../elsewhere", "/elsewhere", "."])
def test_a_manifest_cannot_name_anything_outside_its_folder(tmp_path, name):
    Layout(tmp_path).manifest.write_text(json.dumps({"scratch": [name]}))
    with pytest.raises(InputError, match="damaged"):
        started(tmp_path)


def test_what_a_killed_job_left_of_the_manifest_is_cleared(tmp_path):
    layout = Layout(tmp_path, {"results": "0"})
    for name in (f".partial-{'0a' * 16}-{layout.manifest.name}", ".partial-notes.txt"):
        (tmp_path / name).write_text("{")
    claiming.claim(Manifest.read(layout))
    assert sorted(path.name for path in tmp_path.iterdir()) == [".partial-notes.txt", layout.manifest.name]
