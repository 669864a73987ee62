"""A scan's image files, and how a table's row names them."""

import glob
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from brainkin.config.settings import PLACEHOLDER
from brainkin.errors import InputError
from brainkin.tables.cells import identity
from brainkin.tables.reading import read_table
from brainkin.tables.table import Table

MAX_ATLASES = 100


@dataclass(frozen=True)
class Source:
    id: str
    t1w: Path
    labels: Path | None = None
    mask: Path | None = None
    person: str = ""
    is_confirmed: bool = False  # by the user, so that checks of its quality are skipped

    @property
    def files_by_kind(self) -> dict[str, Path]:
        return {kind: path for kind in ("t1w", "labels", "mask") if (path := getattr(self, kind))}

    @property
    def files(self) -> list[Path]:
        return list(self.files_by_kind.values())


def merged_sessions(t1w: Path) -> str:
    """How the scan was made from several visits, by fMRIPrep or by FreeSurfer's longitudinal stream, if it was."""
    subject = t1w.parent.parent
    if t1w.parent.name == "anat" and "desc-preproc" in t1w.name and "_ses-" not in t1w.name:
        sessions = sorted({path.parents[1].name for path in subject.glob("ses-*/anat/*from-orig_to-T1w*")})
        return f"merged from several sessions ({', '.join(sessions)})" * (len(sessions) > 1)
    return "a longitudinal base, merged from several sessions" * (
        t1w.parent.name == "mri" and any(subject.glob("base-tps*"))
    )


def find_atlases(path: Path) -> list[Source]:
    """Paths start at the table. Its optional person or participant_id column says whose each atlas is."""
    table = read_table(path, ("t1w", "labels"))
    if len(table) > MAX_ATLASES:
        raise InputError(f"{path} lists {len(table)} atlases, past the limit of {MAX_ATLASES}. Keep a varied few.")
    located = partial(locate, table=table, folders=[path.parent])
    people = next((table[name].cells for name in ("person", "participant_id") if name in table), [""] * len(table))
    return [
        Source(f"the atlas in {place}", located("{t1w}", row), located("{labels}", row), person=identity(person))
        for row, (place, person) in enumerate(zip(table["t1w"].places, people, strict=True))
    ]


def locate(pattern: str, row: int, table: Table, folders: list[Path]) -> Path:
    """The file in the first folder that has it. A * in the pattern is a wildcard; one in a cell is not."""
    parts = PLACEHOLDER.split(pattern)
    parts[1::2] = [table[name].cells[row] for name in parts[1::2]]
    parts = [part.replace("\\", "/") for part in parts]
    paths = [folder / Path("".join(parts)).expanduser() for folder in folders]
    if "*" not in pattern:
        return next((path for path in paths if path.exists()), paths[0])
    query = "".join(
        glob.escape(part) if at % 2 else "*".join(map(glob.escape, part.split("*"))) for at, part in enumerate(parts)
    )
    for folder in folders:
        found = sorted(glob.glob(str(Path(glob.escape(str(folder))) / Path(query).expanduser())))  # noqa: PTH207
        if len(found) > 1:
            raise InputError(f"several files fit {pattern}: {', '.join(found[:4])}. Narrow the pattern to one.")
        if found:
            return Path(found[0])
    return paths[0]
