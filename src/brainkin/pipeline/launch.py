"""Start Snakemake on a study, with the results folder as its working directory."""

import json
import os
import shlex
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, nullcontext, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from brainkin.common.files import digest, write_json
from brainkin.common.paths import Layout, bundled
from brainkin.common.progress import log
from brainkin.config.reading import read_config
from brainkin.errors import InputError, is_full_disk
from brainkin.pipeline.freezing import replacement
from brainkin.pipeline.jobs import DISK_FULL, INTERRUPTED, PROBLEMS, TERMINATED
from brainkin.pipeline.options import Options
from brainkin.pipeline.planning import make_plan
from brainkin.pipeline.start import inspect
from brainkin.pipeline.terminal import Display
from brainkin.results import claiming
from brainkin.results.manifest import Manifest
from brainkin.studies.checking import read_inputs

PATIENCE_SECONDS = 30  # enough to cancel a cluster's jobs
ROOM_BYTES = 100_000  # With less than this to spare, a failure is put down to the disk.

Event = dict[str, Any]  # from the logger plugin


def launch(config: Path, out: Path, cores: str, options: list[str], *, verbose: bool = False) -> int:
    """Returns Snakemake's exit status."""
    inputs = read_inputs(read_config(config) | {"output": "."}, config.parent)
    plan, passed = (planned := make_plan(inputs)).plan, Options.of(options)
    layout, verbose = replace(plan.layout, root=out.absolute()), verbose or passed.shows
    with claiming.lock(layout) if layout.lock.exists() and not passed.is_dry else nullcontext():
        notice, _ = replacement(inspect(inputs, planned, layout, [config]), planned)
    for note in inputs.notes + ([notice] if notice and not (verbose or passed.is_dry) else []):
        log.warning("Note: %s", note)
    if passed.is_dry:
        with tempfile.TemporaryDirectory(prefix="brainkin-dry-run-") as scratch:
            write_json(resolved := Path(scratch, "config.json"), plan.settings)
            folder = layout.root if layout.root.exists() else Path(scratch)
            return _follow(_command(passed, folder, resolved, cores), sys.stderr.write)
    # Named by content: jobs on a cluster read it late, and a second run must not change it under them.
    write_json(resolved := layout.resolved_config, plan.settings)
    command, started = _command(passed, layout.root, resolved, cores), resolved.stat().st_mtime
    errors: list[str] = []
    if verbose:
        status = _follow(command, sys.stderr.write)
    else:
        status, errors = _follow_calmly(command, Display(plan, layout), layout.run_log)
    if status:
        _explain(layout, started, errors)
    elif current := _current_results(layout):
        if current == layout.report and layout.first_lines.exists():
            click.echo(layout.first_lines.read_text(encoding="utf-8"))
        click.echo(f"Results: {current}")
    return status


def _command(options: Options, folder: Path, config: Path, cores: str) -> list[str | Path]:
    command: list[str | Path] = [_python(), "-P", "-m", "snakemake", *options.words]
    command += ["--snakefile", bundled("workflow/Snakefile"), "--workflow-profile", bundled("profiles/default")]
    return [*command, "--directory", folder, "--configfile", config, "--cores", cores]


def _python() -> Path:
    """Snakemake gives the shell this path unquoted, so one that needs quotes is reached by a link that nodes share."""
    python, environment = Path(sys.executable), Path(sys.prefix)
    if shlex.quote(str(python)) != str(python) and python.is_relative_to(environment):
        link = Path.home() / ".cache/brainkin" / digest(environment)
        with suppress(OSError):
            link.parent.mkdir(parents=True, exist_ok=True)
            link.symlink_to(environment)
        return link / python.relative_to(environment) if link.exists() else python
    return python


def _follow_calmly(command: list[str | Path], display: Display, path: Path) -> tuple[int, list[str]]:
    """Returns the exit status, and the errors that Snakemake logged, or else its last line."""
    errors, last = [], [""]
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("ab", buffering=0) as file, closing(display):

        def keep(line: str) -> None:
            last[0] = line.strip() or last[0]
            with suppress(OSError):  # On a full disk, the log fails too.
                file.write(line.encode())

        def show(event: Event) -> None:
            errors.extend([event["error"]] if "error" in event else [])
            display.read(event)

        return _follow(command, keep, show), errors or last


def _follow(
    command: list[str | Path], on_line: Callable[[str], Any], on_event: Callable[[Event], None] = lambda _: None
) -> int:
    """Pass on what Snakemake says and does, until a signal to stop makes all its processes complain at once."""
    stopped: list[str] = []

    def stop(number: int, _: Any) -> None:
        # Ctrl-C reaches Snakemake from the terminal, and it needs time to cancel its jobs.
        stopped.append(INTERRUPTED if number == signal.SIGINT else TERMINATED)
        if number == signal.SIGTERM:
            process.terminate()
        _see_that_it_stops(process)

    def relay() -> None:
        for line in process.stderr or ():
            if not stopped:
                on_line(line)

    ours, theirs = os.pipe()
    command = [*command, "--logger", "brainkin", "--logger-brainkin-pipe", str(theirs)]
    process = subprocess.Popen(command, stderr=subprocess.PIPE, text=True, errors="replace", pass_fds=[theirs])
    os.close(theirs)
    with _handling(stop), process, os.fdopen(ours, encoding="utf-8") as events:
        (relaying := threading.Thread(target=relay, daemon=True)).start()
        for event in map(json.loads, events):
            if not stopped:
                on_event(event)
            elif INTERRUPTED in stopped and event.keys() & {"started", "finished"}:
                process.send_signal(signal.SIGINT)  # It can miss the first while it starts a job.
        relaying.join()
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
def _handling(stop: Callable[[int, Any], None]) -> Iterator[None]:
    """The caller may be a notebook, which needs its own handlers back. Only the main thread can set any."""
    is_main = threading.current_thread() is threading.main_thread()
    before = {number: signal.signal(number, stop) for number in (signal.SIGINT, signal.SIGTERM) if is_main}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def _explain(layout: Layout, since: float, errors: list[str]) -> None:
    """Raises the problems of all the failed jobs together, where they cannot be missed; or else Snakemake's own."""
    if _is_full(layout.root):
        raise InputError(DISK_FULL)
    files = sorted(path for step in layout.keys for path in layout.logs(step).glob(f"*{PROBLEMS}"))
    said = [path.read_text(encoding="utf-8") for path in files if path.stat().st_mtime >= since]
    if problems := [problem for own in said for problem in own.splitlines()]:
        raise InputError(*problems)
    if errors:
        raise InputError(f"{errors[0].removeprefix('Error: ')[:1000]}\nThe whole log is {layout.run_log}")


def _is_full(folder: Path) -> bool:
    """A trial finds a quota too."""
    try:
        with tempfile.TemporaryFile(dir=folder) as file:
            file.write(bytes(ROOM_BYTES))
    except OSError as error:
        return is_full_disk(error)
    return False


def _current_results(layout: Layout) -> Path | None:
    manifest = Manifest.read(layout)
    if not manifest.contents.files or manifest.outdated:
        return None
    return layout.report if layout.report.exists() and manifest.is_current(layout.report) else layout.root
