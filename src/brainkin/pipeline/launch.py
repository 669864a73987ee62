"""Start Snakemake on a study, with the results folder as its working directory."""

import errno
import os
import re
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager, nullcontext, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from brainkin.config.loading import read_config
from brainkin.errors import InputError
from brainkin.files import write_json
from brainkin.paths import Layout, bundled
from brainkin.pipeline.jobs import DISK_FULL, INTERRUPTED, TERMINATED
from brainkin.pipeline.options import Options
from brainkin.pipeline.planning import make_plan
from brainkin.pipeline.start import inspect
from brainkin.pipeline.terminal import Display
from brainkin.progress import log
from brainkin.results import claiming
from brainkin.results.manifest import Manifest
from brainkin.studies.checking import read_inputs

SIGNS_OF_A_FULL_DISK = (os.strerror(errno.ENOSPC), os.strerror(errno.EDQUOT), DISK_FULL)
# With fewer collections of garbage, it starts a sixth sooner.
SNAKEMAKE = (
    "import gc, sys; gc.set_threshold(20_000); sys.argv[0] = 'snakemake'; import snakemake.cli as cli; cli.main()"
)
PATIENCE_SECONDS = 30  # enough to cancel a cluster's jobs
NEW_RUN = "\n---- A new run ----\n"


def launch(config: Path, out: Path, cores: str, options: list[str], *, verbose: bool = False) -> int:
    """Returns Snakemake's exit status."""
    inputs = read_inputs(read_config(config) | {"output": "."}, config.parent)
    plan = make_plan(inputs).plan
    layout = replace(plan.layout, root=out.absolute())
    passed = Options.of(options)
    with claiming.lock(layout) if layout.lock.exists() and not passed.is_dry else nullcontext():
        inspect(inputs, plan, layout, [config])
    for note in inputs.notes:
        log.warning("Note: %s", note)
    if passed.is_dry:
        with tempfile.TemporaryDirectory(prefix="brainkin-dry-run-") as scratch:
            write_json(resolved := Path(scratch, "config.json"), plan.settings)
            folder = layout.root if layout.root.exists() else Path(scratch)
            return _relay(_command(passed, folder, resolved, cores), sys.stderr.write)
    # Named by content: jobs on a cluster read it late, and a second run must not change it under them.
    write_json(resolved := layout.resolved_config, plan.settings)
    command, started = _command(passed, layout.root, resolved, cores), resolved.stat().st_mtime
    verbose = verbose or passed.shows
    status = _relay(command, sys.stderr.write) if verbose else _relay_calmly(command, Display(plan), layout.run_log)
    if status:
        _repeat_problems(layout, started)
        if not verbose:
            raise InputError(_cause(layout.run_log))
    elif current := _current_results(layout):
        if current == layout.report and layout.first_lines.exists():
            click.echo(layout.first_lines.read_text(encoding="utf-8"))
        click.echo(f"Results: {current}")
    return status


def _command(options: Options, folder: Path, config: Path, cores: str) -> list[str | Path]:
    command: list[str | Path] = [sys.executable, "-P", "-c", SNAKEMAKE, *options.words]
    command += ["--snakefile", bundled("workflow/Snakefile"), "--workflow-profile", bundled("profiles/default")]
    return [*command, "--directory", folder, "--configfile", config, "--cores", cores]


def _relay_calmly(command: list[str | Path], display: Display, path: Path) -> int:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("ab", buffering=0) as file, closing(display):
        file.write(NEW_RUN.encode())

        def show(passage: str) -> None:
            with suppress(OSError):  # On a full disk, the log fails too.
                file.write(passage.encode())
            display.read(passage)

        return _relay(command, show)


def _cause(path: Path) -> str:
    """Of a failure that no job explained."""
    said = path.read_text("utf-8", "replace").rpartition(NEW_RUN)[2].splitlines()
    starts = [
        at
        for at, line in enumerate(said)
        if re.match(r"((?!RuleException)\w*(Error|Exception)\b|snakemake: error|This is a fault)", line)
    ]
    if starts and said[starts[0]].startswith("Error: "):
        return "\n".join(said[starts[0] :]).removeprefix("Error: ")
    lines = said[starts[0] : starts[0] + 2] if starts else said[-2:]
    return "\n".join([*(line[:300] for line in lines if not line.startswith("Traceback")), f"The whole log is {path}"])


def _relay(command: list[str | Path], show: Callable[[str], Any]) -> int:
    """Show what Snakemake says, until Ctrl-C or a full disk makes all its processes complain at once."""
    stopped: list[str] = []

    def interrupt(*_: Any) -> None:
        # Ctrl-C reaches Snakemake from the terminal, and it needs time to cancel its jobs.
        stopped.append(INTERRUPTED)
        _see_that_it_stops(process)

    def terminate(*_: Any) -> None:
        stopped.append(TERMINATED)
        process.terminate()
        _see_that_it_stops(process)

    process = subprocess.Popen(command, stderr=subprocess.PIPE, text=True, errors="replace")
    with _handling({signal.SIGINT: interrupt, signal.SIGTERM: terminate}), process:
        for passage in _passages(process.stderr or ()):
            if any(sign in passage for sign in SIGNS_OF_A_FULL_DISK):
                stopped.append(DISK_FULL)
            if not stopped:
                show(passage)
            elif INTERRUPTED in stopped and passage.startswith(("Execute ", "Finished jobid")):
                process.send_signal(signal.SIGINT)  # It can miss the first while it starts a job.
    if process.returncode and stopped:
        raise InputError(stopped[0])
    return process.returncode


def _see_that_it_stops(process: subprocess.Popen[str]) -> None:
    """A signal that comes while Snakemake starts a job can leave it waiting for ever, and in silence."""
    for turn, how in enumerate((signal.SIGINT, signal.SIGKILL), 1):
        timer = threading.Timer(turn * PATIENCE_SECONDS, process.send_signal, [how])
        timer.daemon = True
        timer.start()


@contextmanager
def _handling(handlers: dict[int, Callable]) -> Iterator[None]:
    """The caller may be a notebook, which needs its own handlers back. Only the main thread can set any."""
    is_main = threading.current_thread() is threading.main_thread()
    before = {number: signal.signal(number, handler) for number, handler in handlers.items() if is_main}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def _passages(lines: Iterable[str]) -> Iterator[str]:
    """Single lines, but a traceback whole, since only its last line says what it is about."""
    held = ""
    for line in lines:
        held += line
        if not (held.startswith("Traceback") and (held == line or line[0].isspace())):
            yield held
            held = ""
    yield held


def _repeat_problems(layout: Layout, since: float) -> None:
    """Those of all the failed jobs together, where they cannot be missed."""
    is_of_this_run = layout.problems.exists() and layout.problems.stat().st_mtime >= since
    if is_of_this_run and (problems := layout.problems.read_text(encoding="utf-8").splitlines()):
        raise InputError(*problems)


def _current_results(layout: Layout) -> Path | None:
    manifest = Manifest.read(layout)
    if not manifest.contents.files or manifest.outdated:
        return None
    return layout.report if layout.report.exists() and manifest.is_current(layout.report) else layout.root
