"""Files that a command writes outside a results folder. As there, only what brainkin left unchanged is replaced."""

import glob
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from brainkin.common.files import read_record, write_json
from brainkin.common.wording import first_few
from brainkin.errors import InputError
from brainkin.results.manifest import Contents, MadeFile


@dataclass(frozen=True)
class OwnFiles:
    """A set that is replaced as one, so that no file of an earlier call stays beside the new ones."""

    folder: Path
    pattern: str
    record: Path
    option: str  # that named them

    @classmethod
    def file(cls, path: Path, option: str) -> OwnFiles:
        return cls(path.parent, glob.escape(path.name), path.with_name(f".{path.name}.made-by-brainkin.json"), option)

    @classmethod
    def of_kind(cls, folder: Path, suffix: str, option: str) -> OwnFiles:
        return cls(folder, f"*.{suffix}", folder / f".{suffix}.made-by-brainkin.json", option)

    def replaceable(self) -> list[Path]:
        """All that are there now, if none is the user's."""
        made = read_record(self.record, Contents).files if self.record.exists() else {}
        present, problems = sorted(self.folder.glob(self.pattern)), []
        for path in present:
            if path.name not in made or not made[path.name].is_at(path):
                whose = (
                    "has been changed since brainkin wrote it" if path.name in made else "is not known to be brainkin's"
                )
                problems.append(f"{path} {whose}. Move or delete it, or choose another {self.option}.")
        if problems:
            raise InputError(*first_few(problems, str(self.folder)))
        return present

    @contextmanager
    def replacing(self) -> Iterator[Path]:
        """Yield an empty folder, whose files take the place of the old ones if the block succeeds."""
        self.folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".unpublished-", dir=self.folder) as scratch:
            yield Path(scratch)
            staged = sorted(Path(scratch).iterdir())
            for path in self.replaceable():
                path.unlink()
            write_json(self.record, Contents(files={path.name: MadeFile.of(path, "") for path in staged}))
            for path in staged:
                shutil.move(path, self.folder / path.name)
