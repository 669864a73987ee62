"""Progress and time left, as whole lines, since several jobs share one terminal or write to a log."""

import logging
import math
import time
from collections.abc import Iterable, Iterator

INTERVAL_SECONDS = 20


log = logging.getLogger("brainkin")


class Progress:
    """The pace is measured from the first update, since the work before it includes loading and compiling."""

    def __init__(self, what: str, total: int) -> None:
        self._what, self._total = what, total
        self._first: tuple[float, int] | None = None
        self._shown = -math.inf

    @property
    def is_due(self) -> bool:
        return time.monotonic() - self._shown >= INTERVAL_SECONDS

    def update(self, done: int) -> None:
        if not self.is_due:
            return
        self._shown = time.monotonic()
        start, done_before = self._first = self._first or (self._shown, done)
        if done > done_before:
            left = (self._shown - start) * max(self._total - done, 0) / (done - done_before)
            log.info("%s: %s of %s, about %s left", self._what, f"{done:,}", f"{self._total:,}", duration(left))


def tracked[Item](what: str, items: Iterable[Item], total: int) -> Iterator[Item]:
    progress = Progress(what, total)
    for done, item in enumerate(items, start=1):
        yield item
        progress.update(done)


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"
