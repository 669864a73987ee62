"""Take a results folder for a run, and publish in it, at no cost to any file of the user's."""

import fcntl
import os
import shutil
import tempfile
import time
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from brainkin.common.files import remove_partials
from brainkin.common.paths import RESULTS, Layout
from brainkin.common.wording import first_few
from brainkin.errors import InputError
from brainkin.results import folder_0_2
from brainkin.results.manifest import MadeFile, Manifest


def lock(layout: Layout) -> IO:
    """Hold the folder until the returned file is closed. The system does that however the process ends."""
    layout.lock.parent.mkdir(parents=True, exist_ok=True)
    file = layout.lock.open("a")
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        file.close()
        raise InputError(
            f"another run is using {layout.root.absolute()}. Wait for it, or choose another folder."
        ) from None
    return file


def inspect(layout: Layout, outputs: list[Path], inputs: list[Path]) -> Manifest:
    """The folder's manifest, if a run can write `outputs` there and leave `inputs` alone. Nothing is touched."""
    manifest = Manifest.read(layout)
    if not layout.manifest.exists():
        manifest.contents = folder_0_2.contents_of(layout.root)
    identities = {_identity(path) for path in inputs} - {None}
    problems = [
        f"{path.absolute()} is an input of this study, and the run would replace it. Choose another results folder."
        for path in outputs
        if _identity(path) in identities
    ]
    scratch = {manifest.path(name).resolve() for name in manifest.contents.scratch}
    problems += [
        f"{folder} holds an input of this study, but is a working folder that brainkin clears. Move the input."
        for folder in sorted({path.parent.resolve() for path in inputs})
        if scratch & {folder, *folder.parents}
    ]
    others = [path for path in outputs if _identity(path) not in identities and not is_wrecked(manifest, path)]
    if problems := problems + manifest.in_the_way(others):
        raise InputError(*first_few(problems, str(layout.root.absolute())))
    # A result that the user has made an input is theirs from now on.
    files = manifest.contents.files
    manifest.contents.files = {
        name: made for name, made in files.items() if _identity(manifest.path(name)) not in identities
    }
    return manifest


def needs_renewal(manifest: Manifest) -> bool:
    """Whether a result is wrong in a way that Snakemake cannot see. It sees only that one of its outputs is absent."""
    layout, listed = manifest.layout, list(map(manifest.path, manifest.contents.files))
    return bool(manifest.outdated) or any(
        is_wrecked(manifest, path)
        or path.parent == layout.refused
        or (path.is_relative_to(layout.model.root) and not manifest.owns(path))
        for path in listed
    )


def claim(manifest: Manifest) -> None:
    """Note the run's working folders, and forget the files that are lost, or that are the user's now."""
    layout = manifest.layout
    remove_partials(layout.manifest)
    for path in list(map(manifest.path, manifest.contents.files)):
        if is_wrecked(manifest, path):
            path.unlink()
        if path.parent == layout.refused or not manifest.owns(path):  # A refused scan is tried again, and may pass.
            manifest.remove(path)
    manifest.contents.scratch = sorted({*manifest.contents.scratch, *map(manifest.name, layout.scratch)})
    manifest.save()
    # After a copy from a machine whose clock is ahead, Snakemake would fail every job that reads one of these.
    now, passed_on = time.time(), (path for step in layout.keys for path in layout.work(step).rglob("*"))
    for path in (*passed_on, *map(manifest.path, manifest.contents.files)):
        if path.stat().st_mtime > now:
            os.utime(path, (now, now))


def _identity(path: Path) -> tuple[int, int] | None:
    """The same for every name of one file."""
    return (path.stat().st_dev, path.stat().st_ino) if path.is_file() else None


def is_wrecked(manifest: Manifest, path: Path) -> bool:
    """One of brainkin's files, cut short so that it holds nothing that a user could want."""
    if manifest.name(path) not in manifest.contents.files or not path.is_file():
        return False
    return not path.stat().st_size or (path.suffix == ".npz" and not zipfile.is_zipfile(path))


@contextmanager
def publishing(layout: Layout, step: str = RESULTS) -> Iterator[Callable[[str | Path], Path]]:
    """Yield a function that says where to write a file or a folder. They all move into place if the block succeeds.

    The first results of a run clear away all that is out of date, so old and new never stand side by side, and a run
    that fails earlier loses nothing.
    """
    layout.work(step).mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="unpublished-", dir=layout.work(step)) as folder:
        drafts: dict[Path, Path] = {}

        def staged(path: str | Path) -> Path:
            return drafts.setdefault(Path(path), Path(folder, f"{len(drafts)}-{Path(path).name}"))

        yield staged
        written = {
            path / file.relative_to(draft): file
            for path, draft in drafts.items()
            for file in (draft, *draft.rglob("*"))
            if file.is_file()
        }
        if written:
            with Manifest.held(layout) as manifest:
                _move_in(written, manifest, step)


def _move_in(written: dict[Path, Path], manifest: Manifest, step: str) -> None:
    # A workflow that imports this one may send an output anywhere, and then looks after it itself.
    listed = [path for path in written if path.is_relative_to(manifest.layout.root)]
    if problems := manifest.in_the_way(listed):
        raise InputError(*problems)
    if step == RESULTS:
        manifest.remove_outdated()
    # Listed before they arrive, so that a job killed at any point leaves no stray file.
    for path in listed:
        manifest.remove(path)
        manifest.contents.files[manifest.name(path)] = MadeFile.of(written[path], manifest.layout.keys[step])
    manifest.save()
    for path, draft in written.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(draft, path)
