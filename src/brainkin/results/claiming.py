"""Take a results folder for a run: refuse what would cost the user a file."""

import fcntl
import os
import time
import zipfile
from pathlib import Path
from typing import IO

from brainkin.errors import InputError
from brainkin.files import remove_partials
from brainkin.paths import Layout
from brainkin.results import folder_0_2
from brainkin.results.manifest import Manifest
from brainkin.wording import first_few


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
