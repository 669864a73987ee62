"""Progress and time left, as whole lines, since several jobs share one terminal or write to a log."""

import logging
import time
from collections.abc import Iterable, Iterator
from typing import TypeVar

INTERVAL_SECONDS = 20

Item = TypeVar("Item")

log = logging.getLogger("brainkin")


class Progress:
    def __init__(self, what: str, total: int, done: int = 0) -> None:
        self._what, self._total, self._done_before = what, total, done
        self._start = self._shown = time.monotonic()

    @property
    def is_due(self) -> bool:
        return time.monotonic() - self._shown >= INTERVAL_SECONDS

    def update(self, done: int) -> None:
        if self.is_due and done > self._done_before:
            self._shown = time.monotonic()
            left = (self._shown - self._start) * max(self._total - done, 0) / (done - self._done_before)
            log.info("%s: %s of %s, about %s left", self._what, f"{done:,}", f"{self._total:,}", duration(left))


def tracked(what: str, items: Iterable[Item], total: int) -> Iterator[Item]:
    progress = Progress(what, total)
    for done, item in enumerate(items, start=1):
        yield item
        progress.update(done)


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"
