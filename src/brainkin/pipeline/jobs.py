"""What every job shares: its log, and errors without tracebacks."""

import logging
import pkgutil
import resource
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from brainkin.errors import InputError
from brainkin.files import is_full_disk
from brainkin.progress import log
from brainkin.results.plan import Plan
from brainkin.results.publishing import publishing
from brainkin.results.stored import Stored

DISK_FULL = "The disk is full. Finished work is kept: free some space, and run the same command."
INTERRUPTED = "Interrupted. Finished work is kept: run the same command to go on."
TERMINATED = (
    "Told to stop (SIGTERM), as by `kill` or a time limit. Finished work is kept: run the same command to go on."
)


def killed_by(number: int) -> str:
    """Of the signals, only SIGKILL is how the system answers a want of memory."""
    said = {signal.SIGINT: INTERRUPTED, signal.SIGTERM: TERMINATED}.get(signal.Signals(number))
    advice = " The usual cause is too little memory: try fewer `--cores`." * (number == signal.SIGKILL)
    return said or f"A job was killed by signal {number}.{advice}"


def plain_error(error: BaseException) -> InputError | None:
    """The error as a user should see it, or None if it is a fault in brainkin."""
    if is_full_disk(error):
        return InputError(DISK_FULL)
    if isinstance(error, KeyboardInterrupt):
        return InputError(INTERRUPTED)
    return error if isinstance(error, InputError) else None


def record(error: InputError, problems: Path) -> None:
    """For `brainkin run` to repeat at its end."""
    with suppress(OSError):
        problems.parent.mkdir(parents=True, exist_ok=True)
        with problems.open("a", encoding="utf-8") as file:
            file.writelines(f"{problem}\n" for problem in error.problems)


@contextmanager
def logged(path: str | Path, problems: Path) -> Iterator[None]:
    """Log to the terminal and to a file. A user's mistake also goes to `problems`."""
    handlers: list[logging.Handler] = [logging.StreamHandler()]
    started = time.process_time()
    handlers[0].setLevel(logging.INFO)
    log.setLevel(logging.DEBUG)
    log.addHandler(handlers[0])
    logging.raiseExceptions = False  # On a full disk, the log fails too.
    try:
        handlers.append(logging.FileHandler(path, "w", encoding="utf-8"))
        log.addHandler(handlers[1])
        yield
        seconds, peak = time.process_time() - started, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
        log.debug("Took %.1f s of CPU time, in a process that has used up to %d MB.", seconds, peak)
    except (Exception, KeyboardInterrupt) as error:
        if plain := plain_error(error):
            log.error("Error: %s", plain)
            record(plain, problems)
        else:
            log.exception("This is a fault in brainkin. Please report it, with this log.")
        sys.exit(1)
    finally:
        for handler in handlers:
            log.removeHandler(handler)
            with suppress(OSError):
                handler.close()


def run_job(name: str, plan: Plan, log_path: str, *arguments: Any, publishes: bool) -> None:
    """Jobs go by name, so that Snakemake's own process loads none of their libraries."""
    with logged(log_path, plan.layout.problems):
        job = pkgutil.resolve_name("brainkin.{}:{}".format(*name.rsplit(".", 1)))
        if publishes:
            with publishing(plan.layout) as new:
                job(Stored(plan), new, *arguments)
        else:
            job(Stored(plan), *arguments)
