"""Find the table that names a folder's subjects, and guess its columns."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from brainkin.cohort.stems import without_visit
from brainkin.errors import InputError
from brainkin.mri.sources import Source
from brainkin.tables.reading import read_table
from brainkin.tables.table import Table

USUAL_COLUMNS = {
    "class": ("diagnosis", "dx", "group", "cdr"),
    "person": ("person",),
    "age": ("age",),
    "sex": ("sex", "gender", "m/f", "ptgender"),
}
HEADINGS = ("participant_id", "id", "subject", "session_id", *chain(*USUAL_COLUMNS.values()))
PREFIXES = ("", "sub-", "OASIS_", "ses-")


def session_of(scan: Source) -> str:
    """What its name holds besides the person's."""
    return scan.id.removeprefix(stem_of(scan)).lstrip("_-. ")


def stem_of(scan: Source) -> str:
    if scan.person != scan.id:
        return scan.person
    stem = without_visit(scan.id.casefold())
    return scan.id[: len(stem)] if scan.id.casefold().startswith(stem) else scan.id


# The ways in which a table can name a scan.
NAMES: dict[str, Callable[[Source], str]] = {"scan": lambda scan: scan.id, "subject": stem_of, "session": session_of}


@dataclass(frozen=True)
class Key:
    """One of a scan's names is `prefix` plus the cell in `column`."""

    column: str
    prefix: str


@dataclass(frozen=True)
class People:
    """A table that names the scans: by their own names, by subject, or by subject and session."""

    path: Path
    table: Table
    keys: dict[str, Key]

    @property
    def rows(self) -> list[tuple[str, ...]]:
        columns = ([key.prefix + cell for cell in self.table[key.column].cells] for key in self.keys.values())
        return list(zip(*columns, strict=True))

    def row_of(self, scan: Source) -> tuple[str, ...]:
        return tuple(NAMES[name](scan) for name in self.keys)

    @property
    def has_visits(self) -> bool:
        return list(self.keys) != ["subject"]

    @property
    def roles(self) -> dict[str, str]:
        """The column for each role that has one of its usual names."""
        return usual_roles(self.table)


def usual_roles(table: Table) -> dict[str, str]:
    present = {role: [name for name in names if name in table] for role, names in USUAL_COLUMNS.items()}
    return {role: table[names[0]].name for role, names in present.items() if names}


def given_people(path: Path, scans: list[Source]) -> People:
    people = _best_reading(path.absolute(), scans)
    if not people:
        raise InputError(f"No column of {path} names the subjects, such as {scans[0].id}.")
    return people


def session_facts(root: Path) -> dict[str, dict[str, str]]:
    """By the scan's name, the class and age in BIDS's tables of sessions, of which each subject has one."""
    facts = {}
    for path in sorted(root.glob("sub-*/sub-*_sessions.tsv")):
        table = read_table(path, HEADINGS)
        roles = usual_roles(table)
        for row, session in enumerate(table["session_id"].cells):
            cells = {f"session_{role}": table[roles[role]].cells[row] for role in ("class", "age") if role in roles}
            facts[f"{path.parent.name}_{session}"] = cells
    return facts


def find_people(root: Path, scans: list[Source]) -> People | None:
    """Among the folder's tables. Those that cannot be read are taken to be something else."""
    paths = sorted(path for kind in ("tsv", "csv", "xlsx", "sav", "dta", "sas7bdat") for path in root.glob(f"*.{kind}"))
    fitting = []
    for path in [path for path in paths if path.stem == "participants"] or paths:
        with suppress(InputError):
            if people := _best_reading(path, scans):
                fitting.append(people)
    if len(fitting) > 1:
        names = ", ".join(people.path.name for people in fitting)
        raise InputError(f"Several tables name these subjects: {names}. Give --participants.")
    return fitting[0] if fitting else None


def _best_reading(path: Path, scans: list[Source]) -> People | None:
    """The columns and prefixes that name the most scans, if any do."""
    table = read_table(path, HEADINGS)
    counts: dict[str, int] = {}
    keys: dict[str, Key] = {}
    for name, name_of in NAMES.items():
        names = list(map(name_of, scans))
        for key in (Key(column.name, prefix) for column in table.columns for prefix in PREFIXES):
            with suppress(InputError):
                cells = {key.prefix + cell for cell in table[key.column].cells if cell}
                if (count := sum(map(cells.__contains__, names))) > counts.get(name, 0):
                    counts[name], keys[name] = count, key
    if "scan" in keys and counts["scan"] >= counts.get("subject", 0) - len(scans) // 10:
        by_person = all(scan.id == scan.person for scan in scans) and keys["scan"] == keys.get("subject")
        return People(path, table, {"subject" if by_person else "scan": keys["scan"]})
    if "subject" not in keys:
        return None
    has_sessions = 2 * counts.get("session", 0) > counts["subject"]
    return People(path, table, {name: keys[name] for name in ("subject", "session")[: 1 + has_sessions]})
