"""Find each row's image files."""

import glob
import re
from dataclasses import dataclass
from pathlib import Path

from brainkin.cohort.people import Cohort
from brainkin.config.settings import PLACEHOLDER, Mri
from brainkin.errors import InputError, Problems
from brainkin.tables.cells import identity
from brainkin.tables.reading import read_table
from brainkin.tables.table import Table

MAX_ATLASES = 100
BACK_REFERENCE = r"(?:\1)"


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


def with_scans(cohort: Cohort, mri: Mri) -> Cohort:
    """Leave out the rows that lack a cell which the patterns need."""
    columns = cohort.table.require(mri.pattern_columns)
    blanks = [next((column.name for column in columns if not column.cells[row]), "") for row in range(len(cohort))]
    return cohort.without([f"no scan (blank {blank})" if blank else "" for blank in blanks])


def find_sources(cohort: Cohort, mri: Mri, folders: list[Path], problems: Problems) -> list[Source]:
    sources = []
    for row, (name, person) in enumerate(zip(cohort.ids.tolist(), cohort.people.tolist(), strict=True)):
        with problems.collected(name):
            files = {key: _locate(pattern, cohort.table, row, folders) for key, pattern in mri.patterns.items()}
            sources.append(Source(name, files["t1w"], files.get("labels"), files.get("mask"), person))
    return sources


def merged_sessions(t1w: Path) -> str:
    """How the scan was made from several visits, by fMRIPrep or by FreeSurfer's longitudinal stream, if it was."""
    subject = t1w.parent.parent
    if t1w.parent.name == "anat" and "desc-preproc" in t1w.name and "_ses-" not in t1w.name:
        sessions = sorted({path.parents[1].name for path in subject.glob("ses-*/anat/*from-orig_to-T1w*")})
        return f"merged from several sessions ({', '.join(sessions)})" * (len(sessions) > 1)
    return "a longitudinal base, merged from several sessions" * (
        t1w.parent.name == "mri" and any(subject.glob("base-tps*"))
    )


def unlisted_scans(cohort: Cohort, mri: Mri, folders: list[Path]) -> list[str]:
    """The ids that the patterns find on disk, but the table lacks. Only patterns over the id alone can tell."""
    column = cohort.role_columns.get("id")
    if {cohort.table[name].name for name in mri.pattern_columns} != {column}:
        return []

    def found_by(pattern: str) -> set[str]:
        parts = PLACEHOLDER.split(pattern)[::2]
        query = "*".join(glob.escape(piece) for part in parts for piece in part.split("*"))
        first, *rest = ("[^/]*".join(map(re.escape, part.split("*"))) for part in parts)
        matcher = re.compile(f"{first}([^/]+){BACK_REFERENCE.join(rest)}")
        paths = (path for folder in set(folders) for path in glob.glob(query, root_dir=folder))  # noqa: PTH207
        return {match[1] for path in paths if (match := matcher.fullmatch(path))}

    known = set(map(identity, [*cohort.ids.tolist(), *(name for name, _ in cohort.excluded)]))
    on_disk = set.intersection(*(found_by(pattern) for pattern in mri.patterns.values() if PLACEHOLDER.search(pattern)))
    return sorted(name for name in on_disk if identity(name) not in known and not name.startswith("fsaverage"))


def find_atlases(path: Path) -> list[Source]:
    """Paths start at the table. Its optional person or participant_id column says whose each atlas is."""
    table = read_table(path, ("t1w", "labels"))
    if len(table) > MAX_ATLASES:
        raise InputError(f"{path} lists {len(table)} atlases, past the limit of {MAX_ATLASES}. Keep a varied few.")

    def locate(pattern: str, row: int) -> Path:
        return _locate(pattern, table, row, [path.parent])

    people = next((table[name].cells for name in ("person", "participant_id") if name in table), [""] * len(table))
    return [
        Source(f"the atlas in {place}", locate("{t1w}", row), locate("{labels}", row), person=identity(person))
        for row, (place, person) in enumerate(zip(table["t1w"].places, people, strict=True))
    ]


def _locate(pattern: str, table: Table, row: int, folders: list[Path]) -> Path:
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
