"""What the Snakefile needs to know before any job runs."""

import fcntl
import math
import sys
from pathlib import Path
from typing import IO, Any

from brainkin import __version__
from brainkin.config import read_config
from brainkin.errors import InputError
from brainkin.files import digest
from brainkin.layout import Layout, bundled
from brainkin.study.inputs import Inputs, experiments, read_inputs

IMAGE_KEYS = {"label_scheme", "align", "voxel_size", "margin"}
SCANS_PER_BATCH = 20

_locks: list[IO] = []


def load(config: dict[str, Any], files: list[Path], overrides: dict[str, Any]) -> Inputs:
    """Check the study, and replace `config` by its resolved settings. The demo stands in when there is no config."""
    from snakemake.utils import update_config

    content, folder = {}, Path.cwd()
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
    path = layout / "work/lock"
    path.parent.mkdir(parents=True, exist_ok=True)
    _locks.append(path.open("w"))
    try:
        fcntl.flock(_locks[-1], fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        sys.exit(f"Error: another run is using {layout.root.absolute()}. Wait for it, or choose another folder.")
    layout.problems.unlink(missing_ok=True)


def targets(inputs: Inputs) -> list[Path]:
    layout = inputs.layout
    files = [layout.summary, layout.excluded, layout.provenance, *map(layout.predictions, inputs.settings.studies)]
    return files + [layout.divergences] * bool(inputs.settings.mri) + [layout.subsets] * inputs.settings.ranks_subsets


def scan_batches(inputs: Inputs) -> int:
    """Enough scans in a batch that importing ANTs is a small share, and an even count to keep two cores busy."""
    n = len(inputs.sources)
    return 1 if n < 6 else 2 * math.ceil(n / (2 * SCANS_PER_BATCH))


def scans_state(inputs: Inputs) -> str:
    """Changes whenever a scan may have. The ctime also catches a file that was replaced by an older one."""
    assert inputs.settings.mri
    files = [path for source in inputs.sources for path in source.files]
    stats = (
        [] if inputs.settings.simulate else [(s.st_size, s.st_mtime_ns, s.st_ctime_ns) for s in map(Path.stat, files)]
    )
    settings = inputs.settings.mri.model_dump(mode="json", include=IMAGE_KEYS)
    return digest(__version__, settings, [source.id for source in inputs.sources], files, stats)


def pairs_state(inputs: Inputs) -> str:
    assert inputs.settings.mri
    settings = inputs.settings.mri.model_dump(mode="json", include={"registration", "store"})
    return digest(__version__, settings, inputs.cohorts["mri"].people, "mri" in inputs.settings.studies)


def design_state(inputs: Inputs, study: str) -> str:
    return digest(__version__, *vars(inputs.design(study)).values())


def panel_state(inputs: Inputs) -> str:
    assert inputs.panel
    return digest(__version__, inputs.panel.names, inputs.panel.levels, *vars(inputs.panel.features).values())


def experiment_state(inputs: Inputs, study: str) -> str:
    """The settings that steer one fold's result. Adding a method redoes no other."""
    section = inputs.settings.studies[study].model_dump(mode="json", exclude={"methods", "registration", "store"})
    return digest(__version__, inputs.settings.seed, section)


def run_state(inputs: Inputs) -> str:
    excluded = [cohort.excluded for cohort in inputs.cohorts.values()]
    return digest(__version__, inputs.settings.model_dump(mode="json"), excluded, inputs.notes)


def fold_files(inputs: Inputs, study: str, only: tuple[str, str] | None = None) -> list[Path]:
    section = inputs.settings.studies[study]
    return [
        inputs.layout.fold(study, method, subset, repeat, fold)
        for method, subset in ([only] if only else experiments(inputs.settings, study))
        for repeat in range(section.repeats)
        for fold in range(section.folds)
    ]
