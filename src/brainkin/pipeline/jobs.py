"""What every rule's script shares: its log, and errors without tracebacks."""

import logging
import resource
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from brainkin.common.progress import log
from brainkin.errors import InputError, is_full_disk

GO_ON = "Finished work is kept: run the same command to go on."
DISK_FULL = "The disk is full. Finished work is kept: free some space, and run the same command."
INTERRUPTED = f"Interrupted. {GO_ON}"
TERMINATED = f"Told to stop (SIGTERM), as by `kill` or a time limit. {GO_ON}"
KILLED = f"A job was killed before it could say why. If that was for want of memory, try fewer `--cores`. {GO_ON}"
PROBLEMS = ".problems"  # the ending of a file beside the log of a failed job, which `brainkin run` repeats


def plain_error(error: BaseException) -> InputError | None:
    """The error as a user should see it, or None if it is a fault in brainkin."""
    if is_full_disk(error):
        return InputError(DISK_FULL)
    if isinstance(error, KeyboardInterrupt):
        return InputError(INTERRUPTED)
    return error if isinstance(error, InputError) else None


@contextmanager
def job(log_file: str | Path) -> Iterator[None]:
    """Log to the terminal and to the file."""
    handlers: list[logging.Handler] = [logging.StreamHandler()]
    handlers[0].setLevel(logging.INFO)
    log.setLevel(logging.DEBUG)
    log.addHandler(handlers[0])
    logging.raiseExceptions = False  # On a full disk, the log fails too.
    problems = Path(log_file).with_suffix(PROBLEMS)
    try:
        problems.write_text(KILLED, encoding="utf-8")
        handlers.append(logging.FileHandler(log_file, "w", encoding="utf-8"))
        log.addHandler(handlers[1])
        yield
        problems.unlink()
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
        log.debug("Took %.1f s of CPU time, and up to %d MB.", time.process_time(), peak)
    except (Exception, KeyboardInterrupt) as error:
        plain = plain_error(error)
        said = plain or InputError(f"This is a fault in brainkin. Please report it, with {Path(log_file).absolute()}")
        log.error("Error: %s", said, exc_info=not plain)
        with suppress(OSError):
            problems.write_text("\n".join(said.problems), encoding="utf-8")
        sys.exit(1)
    finally:
        for handler in handlers:
            log.removeHandler(handler)
            with suppress(OSError):
                handler.close()
