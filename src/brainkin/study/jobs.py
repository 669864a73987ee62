"""What every job shares: its log, and errors without tracebacks."""

import logging
import resource
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from brainkin.errors import InputError
from brainkin.files import is_full_disk
from brainkin.layout import Layout
from brainkin.progress import log
from brainkin.settings import Settings


@contextmanager
def logged(path: str | Path, layout: Layout) -> Iterator[None]:
    """Log to the terminal and to a file. A user's mistake is also kept for `brainkin run` to repeat at the end."""
    terminal = logging.StreamHandler()
    terminal.setLevel(logging.INFO)
    log.setLevel(logging.DEBUG)
    log.addHandler(terminal)
    logging.raiseExceptions = False  # On a full disk, the log fails too.
    try:
        log.addHandler(logging.FileHandler(path, "w", encoding="utf-8"))
        yield
        used = resource.getrusage(resource.RUSAGE_SELF)
        log.debug("Took %.1f s of CPU time and %d MB.", used.ru_utime + used.ru_stime, used.ru_maxrss // 1024)
    except Exception as error:
        if is_full_disk(error):
            error = InputError("The disk is full. Finished work is kept: free some space, and run the same command.")
        if not isinstance(error, InputError):
            log.exception("This is a fault in brainkin. Please report it, with this log.")
        else:
            log.error("Error: %s", error)
            with suppress(OSError), layout.problems.open("a", encoding="utf-8") as problems:
                problems.writelines(f"{problem}\n" for problem in error.problems)
        sys.exit(1)


@contextmanager
def job(snakemake: Any) -> Iterator[tuple[Settings, Layout]]:
    """The frame of a rule's script."""
    settings = Settings.model_validate(dict(snakemake.config))
    layout = Layout(Path(settings.output))
    with logged(snakemake.log[0], layout):
        yield settings, layout
