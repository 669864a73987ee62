"""The one way in which a job writes a file that users read."""

import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from brainkin.errors import InputError
from brainkin.paths import RESULTS, Layout
from brainkin.results.manifest import MadeFile, Manifest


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
