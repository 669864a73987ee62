import logging

from brainkin.common import progress


def test_time_left_leaves_out_a_slow_start(monkeypatch, caplog):
    clock = [0]
    monkeypatch.setattr(progress.time, "monotonic", lambda: clock[0])
    with caplog.at_level(logging.INFO, "brainkin"):
        for number in progress.tracked("Pairs", range(30), 30):
            clock[0] += 1 if number else 600
    assert caplog.messages == ["Pairs: 21 of 30, about 9 s left"]
