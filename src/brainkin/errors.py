"""The one kind of error that is shown to users without a traceback."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager


class InputError(Exception):
    """One or more mistakes in what the user gave. Each names its place, its cause and the fix."""

    def __init__(self, *problems: str) -> None:
        super().__init__(*problems)
        self.problems = list(dict.fromkeys(problems))

    def __str__(self) -> str:
        if len(self.problems) == 1:
            return self.problems[0]
        return "\n".join([f"{len(self.problems)} problems:", *(f"  - {problem}" for problem in self.problems)])


class DamagedFile(InputError):
    """A file that brainkin stored is absent, cut short or corrupt."""


class Problems:
    """Gathers mistakes, so that the user sees them all at once."""

    def __init__(self) -> None:
        self.found: list[str] = []
        self.notes: list[str] = []  # on what looked like one, but stops nothing

    def add(self, *problems: str) -> None:
        self.found += problems

    @contextmanager
    def collected(self, subject: str = "") -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self.add(*(f"{subject}: {problem}" if subject else problem for problem in error.problems))

    def raise_any(self) -> None:
        if self.found:
            raise InputError(*self.found)


def is_full_disk(error: BaseException) -> bool:
    return isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT)
