import sys

import pytest

from brainkin.errors import InputError
from brainkin.pipeline import launch

DEAF = """
import os, signal, time
for how in (signal.SIGINT, signal.SIGTERM):
    signal.signal(how, signal.SIG_IGN)
time.sleep(0.5)
os.kill(os.getppid(), signal.SIGTERM)
time.sleep(60)
"""


def test_a_snakemake_that_misses_its_signal_is_stopped(monkeypatch):
    monkeypatch.setattr(launch, "PATIENCE_SECONDS", 0.1)
    with pytest.raises(InputError, match="Told to stop"):
        launch._follow([sys.executable, "-c", DEAF], print)
