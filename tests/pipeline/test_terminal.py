import re
import sys
from pathlib import Path

from brainkin.pipeline.planning import make_plan
from brainkin.pipeline.terminal import Display
from brainkin.studies.checking import read_inputs

EVENTS = [{"planned": {"classify": 2, "summarise": 1, "all": 1, "total": 4}}, *2 * [{"finished": "classify"}]]


def test_the_bar_follows_the_stages_on_one_line(capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    config = {"simulate": {}, "biomarkers": {"features": ["TAU"], "methods": ["logistic"]}}
    display = Display(plan := make_plan(read_inputs(config, Path())).plan, plan.layout)
    for event in EVENTS:
        display.read(event)
    shown = capsys.readouterr().err
    assert "\n" not in shown
    assert list(dict.fromkeys(re.findall(r"K([\w ]+?) +\[[#.]+\] (\d+)%", shown))) == [
        ("Classifying", "0"),
        ("Classifying", "33"),
        ("Writing the results", "67"),
    ]
