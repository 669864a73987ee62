"""Find each row's image files."""

import glob
from dataclasses import dataclass
from pathlib import Path

from brainkin.cohort.people import Cohort
from brainkin.errors import InputError, Problems
from brainkin.settings import PLACEHOLDER, Mri


@dataclass(frozen=True)
class Source:
    id: str
    t1w: Path
    labels: Path

    @property
    def files(self) -> list[Path]:
        return [self.t1w, self.labels]


def with_scans(cohort: Cohort, mri: Mri) -> Cohort:
    """Leave out the rows that lack a cell which the patterns need."""
    columns = [cohort.table[name] for pattern in mri.patterns for name in PLACEHOLDER.findall(pattern)]
    blanks = [next((column.name for column in columns if not column.cells[row]), "") for row in range(len(cohort))]
    return cohort.without([blank and f"no scan: {blank} is blank" for blank in blanks])


def find_sources(cohort: Cohort, mri: Mri, folders: list[Path], problems: Problems) -> list[Source]:
    sources = []
    for row, name in enumerate(cohort.ids.tolist()):
        with problems.collected(name):
            sources.append(Source(name, *(_locate(pattern, cohort, row, folders) for pattern in mri.patterns)))
    return sources


def _locate(pattern: str, cohort: Cohort, row: int, folders: list[Path]) -> Path:
    """The file in the first folder that has it. A * in the pattern is a wildcard; one in a cell is not."""
    parts = PLACEHOLDER.split(pattern)
    parts[1::2] = [cohort.table[name].cells[row] for name in parts[1::2]]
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
