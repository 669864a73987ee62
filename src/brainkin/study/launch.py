"""Start Snakemake on a study, with the results folder as its working directory."""

import itertools
import signal
import subprocess
import sys
from pathlib import Path

from brainkin.config.reading import read_config
from brainkin.errors import InputError
from brainkin.files import digest, write_json
from brainkin.inputs.checked import Inputs
from brainkin.inputs.reading import read_inputs
from brainkin.layout import Layout, bundled
from brainkin.progress import log


def launch(config: Path, out: Path, cores: str, options: list[str]) -> int:
    """Returns Snakemake's exit status."""
    inputs = read_inputs(read_config(config) | {"output": "."}, config.parent)
    layout = Layout(out.absolute())
    _refuse_to_overwrite(inputs, layout)
    for note in inputs.notes:
        log.warning("Note: %s", note)
    resolved = inputs.settings.model_dump(mode="json")
    # Named by content: jobs on a cluster read it late, and a second run must not change it under them.
    resolved_file = layout.resolved_configs / f"{digest(resolved)[:12]}.json"
    write_json(resolved_file, resolved)
    command: list[str | Path] = [sys.executable, "-m", "snakemake", *_with_our_profiles(options)]
    command += ["--snakefile", bundled("workflow/Snakefile"), "--workflow-profile", bundled("profiles/default")]
    command += ["--directory", layout.root, "--configfile", resolved_file, "--cores", cores]
    status = _wait_for(command)
    if status and layout.problems.exists() and layout.problems.stat().st_mtime >= resolved_file.stat().st_mtime:
        raise InputError(*layout.problems.read_text(encoding="utf-8").splitlines())
    if not status and layout.summary.exists():
        log.info("Results: %s", layout.report if inputs.methods and layout.report.exists() else layout.root)
    return status


def _with_our_profiles(options: list[str]) -> list[str]:
    """A profile that is not a folder here may be one of ours, such as `slurm`."""
    options = options.copy()
    for at, (option, value) in enumerate(itertools.pairwise(options), start=1):
        ours = bundled("profiles") / Path(value).name
        if option == "--profile" and ours.is_dir() and not Path(value).exists():
            options[at] = str(ours)
    return options


def _refuse_to_overwrite(inputs: Inputs, layout: Layout) -> None:
    """Snakemake deletes outputs before it makes them, so none may be a file of the user's."""
    if layout.resolved_configs.exists() or layout.lock.exists():
        return
    outputs = [layout.summary, layout.excluded, layout.provenance, layout.report, layout.model]
    outputs += map(layout.predictions, inputs.methods)
    if taken := [path.name for path in outputs if path.exists()]:
        raise InputError(f"{layout.root} holds {', '.join(taken)}, which brainkin did not write. Choose another --out.")


def _wait_for(command: list[str | Path]) -> int:
    with subprocess.Popen(command) as process:
        # Ctrl-C reaches Snakemake from the terminal, and it needs time to cancel its jobs.
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        signal.signal(signal.SIGTERM, lambda *_: process.terminate())
        return process.wait()
