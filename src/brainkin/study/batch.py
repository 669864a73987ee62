"""Run one batch of a costly image step: `python -m brainkin.study.batch MODULE STEP RESULTS LOG BATCH`.

These rules use `shell:`, since Snakemake reruns a `script:` rule whenever the package is reinstalled.
"""

import sys
from importlib import import_module
from pathlib import Path

from brainkin.layout import Layout
from brainkin.study.jobs import logged

if __name__ == "__main__":
    module, step, results, log_file, batch = sys.argv[1:]
    layout = Layout(Path(results))
    with logged(log_file, layout):
        getattr(import_module(f"brainkin.study.{module}"), step)(layout, int(batch))
