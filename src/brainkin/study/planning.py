"""What the Snakefile needs to know before any job runs."""

import fcntl
import sys
from pathlib import Path
from typing import IO, Any

from brainkin.config.reading import read_config
from brainkin.errors import InputError
from brainkin.inputs.checked import Inputs
from brainkin.inputs.reading import read_inputs
from brainkin.layout import Layout, bundled

PYTHON = sys.executable
PERMUTATIONS_PER_BATCH = 20

_locks: list[IO] = []


def load(config: dict[str, Any], files: list[Path], overrides: dict[str, Any]) -> Inputs:
    """Check the study, and replace `config` by its resolved settings. The demo stands in when there is no config."""
    from snakemake.utils import update_config

    content: dict[str, Any] = {}
    folder = Path.cwd()
    try:
        if not files and not {"participants", "simulate"} & set(config):
            files, overrides = [bundled("config/config.yaml")], dict(config)
        # The files are read again because Snakemake's YAML would turn the id 0012 into 10.
        for path in files:
            update_config(content, read_config(path))
            folder = path.absolute().parent
        update_config(content, overrides if files else config)
        inputs = read_inputs(content, folder)
    except InputError as error:
        sys.exit(f"Error: {error}")
    config.clear()
    config.update(inputs.settings.model_dump(mode="json"))
    return inputs


def lock(layout: Layout) -> None:
    """Hold the results folder until this process ends. The system frees it however that happens."""
    layout.lock.parent.mkdir(parents=True, exist_ok=True)
    _locks.append(layout.lock.open("w"))
    try:
        fcntl.flock(_locks[-1], fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        sys.exit(f"Error: another run is using {layout.root.absolute()}. Wait for it, or choose another folder.")
    layout.problems.unlink(missing_ok=True)


def targets(inputs: Inputs) -> list[Path]:
    layout = inputs.layout
    if not inputs.methods:
        return [layout.divergences, layout.summary]
    return [layout.summary, layout.model, layout.report]  # The report needs all the others.


def fold_files(inputs: Inputs, study: str, only: tuple[str, str] | None = None) -> list[Path]:
    section = inputs.section(study)
    return [
        inputs.layout.fold(study, method, subset, repeat, fold)
        for method, subset in ([only] if only else inputs.experiments(study))
        for repeat in range(section.repeats)
        for fold in range(section.folds)
    ]


def null_files(inputs: Inputs, study: str, method: str) -> list[Path]:
    """Batches are named by the permutations that they hold, so asking for more keeps those already done."""
    total = inputs.settings.permutations_of(method)
    starts = range(0, total, PERMUTATIONS_PER_BATCH)
    return [inputs.layout.null_scores(study, method, at, min(at + PERMUTATIONS_PER_BATCH, total)) for at in starts]


def result_files(inputs: Inputs) -> list[Path]:
    """Every fold and permutation of every study."""
    files = []
    for study, methods in inputs.methods.items():
        files += fold_files(inputs, study)
        files += [path for method in methods for path in null_files(inputs, study, method)]
    return files
