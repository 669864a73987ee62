"""The list of what brainkin made in a results folder. Nothing else there is ever replaced or removed."""

import fcntl
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Annotated

from pydantic import AfterValidator

from brainkin.common.files import file_digest, read_record, write_json
from brainkin.common.paths import Layout
from brainkin.errors import InputError

FORMAT_VERSION = 1


def _inside(name: str) -> str:
    path = PurePosixPath(name)
    if path.is_absolute() or ".." in path.parts or not path.parts:
        raise ValueError("the path leaves the results folder")
    return name


Name = Annotated[str, AfterValidator(_inside)]  # a path from the results folder


@dataclass(frozen=True)
class MadeFile:
    key: str  # of the step that made it; the file is out of date once no step has that key
    sha256: str
    size: int
    mtime_ns: int

    @classmethod
    def of(cls, path: Path, key: str) -> MadeFile:
        return cls(key, file_digest(path), path.stat().st_size, path.stat().st_mtime_ns)

    def is_at(self, path: Path) -> bool:
        if not path.is_file() or path.stat().st_size != self.size:
            return False
        return path.stat().st_mtime_ns == self.mtime_ns or file_digest(path) == self.sha256


@dataclass
class Contents:
    format_version: int = FORMAT_VERSION
    files: dict[Name, MadeFile] = field(default_factory=dict)
    scratch: list[Name] = field(default_factory=list)  # the steps' folders of work and of logs


@dataclass
class Manifest:
    layout: Layout
    contents: Contents

    @classmethod
    def read(cls, layout: Layout) -> Manifest:
        contents = read_record(layout.manifest, Contents) if layout.manifest.exists() else Contents()
        if contents.format_version > FORMAT_VERSION:
            raise InputError(f"{layout.root.absolute()} was written by a later brainkin. Upgrade to use it.")
        return cls(layout, contents)

    @classmethod
    @contextmanager
    def held(cls, layout: Layout) -> Iterator[Manifest]:
        """For one job at a time."""
        layout.manifest_lock.parent.mkdir(parents=True, exist_ok=True)
        with layout.manifest_lock.open("a") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield cls.read(layout)

    def save(self) -> None:
        write_json(self.layout.manifest, self.contents)

    def name(self, path: Path) -> str:
        return path.relative_to(self.layout.root).as_posix()

    def path(self, name: str) -> Path:
        return self.layout.root / name

    def owns(self, path: Path) -> bool:
        made = self.contents.files.get(self.name(path))
        return bool(made and made.is_at(path))

    def is_current(self, path: Path) -> bool:
        made = self.contents.files.get(self.name(path))
        return bool(made and made.key in self.layout.keys.values())

    @property
    def outdated(self) -> list[Path]:
        keys = set(self.layout.keys.values())
        return [self.path(name) for name, made in self.contents.files.items() if made.key not in keys]

    def remove(self, path: Path) -> None:
        """A file that has been changed since is the user's now, and stays."""
        if self.owns(path):
            path.unlink()
        self.contents.files.pop(self.name(path), None)

    def remove_outdated(self) -> None:
        gone = self.outdated
        for path in gone:
            self.remove(path)
        for name in self.contents.scratch.copy():
            if self.path(name) not in self.layout.scratch:
                gone.append(_removed(self.path(name)))
                self.contents.scratch.remove(name)
        for folder in sorted({folder for path in gone for folder in Path(self.name(path)).parents[:-1]}, reverse=True):
            with suppress(OSError):  # It holds something.
                self.path(str(folder)).rmdir()
        self.save()

    def in_the_way(self, paths: list[Path]) -> list[str]:
        """A problem for each path that cannot be written without losing something of the user's."""
        problems = []
        for path in paths:
            if os.path.lexists(path) and not self.owns(path):
                whose = (
                    "has been changed since brainkin wrote it"
                    if self.name(path) in self.contents.files
                    else "is not brainkin's"
                )
                problems.append(f"{path.absolute()} {whose}, and the run would replace it. {ADVICE}")
        folders = {self.path(str(folder)) for path in paths for folder in Path(self.name(path)).parents[:-1]}
        blocked = sorted(folder for folder in folders if os.path.lexists(folder) and not folder.is_dir())
        return problems + [f"{path.absolute()} is a file, where the run needs a folder. {ADVICE}" for path in blocked]


ADVICE = "Move or delete it, or choose another results folder."


def _removed(path: Path) -> Path:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path, ignore_errors=True)
    else:
        path.unlink(missing_ok=True)
    return path
