"""Find the image files of each of a cohort's rows."""

import glob
import re
from pathlib import Path

from brainkin.cohort.people import Cohort
from brainkin.config.settings import PLACEHOLDER, Mri
from brainkin.errors import Problems
from brainkin.mri.sources import Source, locate
from brainkin.tables.cells import identity

BACK_REFERENCE = r"(?:\1)"


def with_scans(cohort: Cohort, mri: Mri) -> Cohort:
    """Leave out the rows that lack a cell which the patterns need."""
    columns = cohort.table.require(mri.pattern_columns)
    blanks = [next((column.name for column in columns if not column.cells[row]), "") for row in range(len(cohort))]
    return cohort.without([f"no scan (blank {blank})" if blank else "" for blank in blanks])


def find_sources(cohort: Cohort, mri: Mri, folders: list[Path], problems: Problems) -> list[Source]:
    sources = []
    for row, (name, person) in enumerate(zip(cohort.ids.tolist(), cohort.people.tolist(), strict=True)):
        with problems.collected(name):
            files = {key: locate(pattern, row, cohort.table, folders) for key, pattern in mri.patterns.items()}
            sources.append(Source(name, files["t1w"], files.get("labels"), files.get("mask"), person))
    return sources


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
