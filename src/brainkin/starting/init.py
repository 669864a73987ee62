"""Write a commented config for a recognised folder."""

import json
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from brainkin.cohort import cells as text
from brainkin.cohort.reading import read_table
from brainkin.cohort.table import Table
from brainkin.errors import InputError
from brainkin.imaging.plausibility import fitting_schemes
from brainkin.imaging.volume import read_labels
from brainkin.starting.folders import Folder, Found, recognise

USUAL_COLUMNS = {
    "class": ("diagnosis", "dx", "group", "cdr"),
    "person": ("person",),
    "age": ("age",),
    "sex": ("sex", "gender", "m/f", "ptgender"),
}
PREFIXES = ("", "sub-", "OASIS_")

# Given a subject and their scans' paths, the position of the one to use.
Ask = Callable[[str, list[str]], int]


@dataclass(frozen=True)
class People:
    """A table that names the subjects, as `prefix` plus the cell in `column`."""

    path: Path
    table: Table
    column: str
    prefix: str

    @property
    def subjects(self) -> list[str]:
        return [self.prefix + cell for cell in self.table[self.column].cells]


def config_for(root: Path, table: Path | None, prefer: tuple[str, ...], all_scans: bool, ask: Ask | None) -> str:
    root = root.absolute()
    folder = recognise(root)
    scans = folder.scans if all_scans else _one_each(root, folder.scans, prefer, ask)
    people = _find_people(root, table, {scan.subject for scan in scans})
    patterns = (
        _patterns(root, scans, people)
        if people and sorted(people.subjects) == sorted(s.subject for s in scans)
        else None
    )
    roles = (
        {
            role: next((people.table[n].name for n in names if n in people.table), "")
            for role, names in USUAL_COLUMNS.items()
        }
        if people
        else {}
    )
    lines = [f"# A {folder.kind} folder with {len(scans)} scans. config/README.md explains every key."]
    lines += [f"folder: {_quoted(root)} # Relative paths start here."]
    if people and patterns:
        lines += [f"participants: {_quoted(people.path)}"]
        roles["id"] = people.column
    else:
        lines += _listed(root, scans, people)
        patterns = {key: f"{{{key}}}" for key in _files(scans[0])}
        roles |= {"id": "scan", "person": roles.get("person") or "subject"}
    lines += ["columns:", *(f"  {role}: {_quoted(name)}" for role, name in roles.items() if name and role != "class")]
    lines += [f"  class: {_quoted(roles.get('class') or 'diagnosis')} # The column to predict. Check it."]
    lines += [
        "# For codes other than the usual spellings of CN, MCI and AD:",
        "# classes: {CN: [0], MCI: [0.5], AD: [1, 2]}",
    ]
    lines += ["", "mri:", *(f"  {key}: {_quoted(pattern)}" for key, pattern in patterns.items())]
    if not scans[0].labels:
        lines += [
            "  # No labels were found. Name a table of labelled scans, with t1w and labels columns, or a `command`."
        ]
        lines += ["  segment: {atlases: atlases.tsv}"]
    lines += [
        f"  label_scheme: {_scheme(folder, scans[0])}",
        "  k: 10 # Neighbours.",
        "  folds: 10 # At most the smallest class's size.",
    ]
    if not people:
        lines += [
            "  methods: [] # With no classes, the run stops at the divergences. Remove this once you join a table."
        ]
    return "\n".join(lines)


def _quoted(value: object) -> str:
    return json.dumps(str(value), ensure_ascii=False)


def _files(scan: Found) -> dict[str, Path]:
    return {key: path for key, path in (("t1w", scan.t1w), ("labels", scan.labels), ("mask", scan.mask)) if path}


def _one_each(root: Path, scans: list[Found], prefer: tuple[str, ...], ask: Ask | None) -> list[Found]:
    def shown(scan: Found) -> str:
        return " with ".join(str(path.relative_to(root)) for path in (scan.t1w, scan.labels) if path)

    by_subject, chosen, problems = defaultdict(list), [], []
    for scan in scans:
        by_subject[scan.subject].append(scan)
    for subject, options in by_subject.items():
        for part in prefer:
            options = [scan for scan in options if part in shown(scan)] or options
        if len(options) > 1 and not ask:
            problems.append(f"Several scans fit {subject}: {'; '.join(map(shown, options))}.")
        chosen.append(options[ask(subject, list(map(shown, options))) if ask and len(options) > 1 else 0])
    if problems:
        advice = "Which? Give --prefer with a part of the path, such as ses-01, or --all-scans to keep each as a visit."
        raise InputError(*problems[:10], advice)
    return chosen


def _find_people(root: Path, table: Path | None, subjects: set[str]) -> People | None:
    """The table and column that name the most subjects."""
    paths = (
        [table.absolute()] if table else sorted(p for kind in ("tsv", "csv", "xlsx") for p in root.glob(f"*.{kind}"))
    )
    paths = [path for path in paths if path.stem == "participants"] or paths
    best = {}
    for path in paths:
        with suppress(*[InputError] * (not table)):
            read = read_table(
                path, ["participant_id", "id", "subject", *(name for names in USUAL_COLUMNS.values() for name in names)]
            )
            options = [People(path, read, column.name, prefix) for column in read.columns for prefix in PREFIXES]
            best[path] = max(options, key=lambda people: len(subjects & set(people.subjects)))
    fitting = [people for people in best.values() if subjects & set(people.subjects)]
    if len(fitting) > 1:
        raise InputError(
            f"Several tables name these subjects: {', '.join(p.path.name for p in fitting)}. Give --participants."
        )
    if table and not fitting:
        raise InputError(f"No column of {table} names the subjects, such as {min(subjects)}.")
    return fitting[0] if fitting else None


def _patterns(root: Path, scans: list[Found], people: People) -> dict[str, str] | None:
    """The paths as patterns over the id column, if everyone's follow the same."""
    placeholder = f"{people.prefix}{{{people.column}}}"
    each = [
        {key: str(path.relative_to(root)).replace(s.subject, placeholder) for key, path in _files(s).items()}
        for s in scans
    ]
    return each[0] if all(patterns == each[0] for patterns in each) else None


def _listed(root: Path, scans: list[Found], people: People | None) -> list[str]:
    lines, visits = ["participants: # One row for each scan."], defaultdict(list)
    for scan in scans:
        visits[scan.subject].append(scan)
    for subject, own in visits.items():
        for number, scan in enumerate(own, start=1):
            row = {
                "scan": f"{subject}_{number}" if len(own) > 1 else subject,
                "subject": subject.removeprefix(people.prefix if people else ""),
            }
            row |= {key: str(path.relative_to(root)) for key, path in _files(scan).items()}
            lines.append("  - {" + ", ".join(f"{key}: {_quoted(value)}" for key, value in row.items()) + "}")
    if not people:
        return [
            *lines,
            "# No table names these subjects. Add yours:",
            "# join: [{file: people.tsv, keys: {subject: participant_id}}]",
        ]
    lines += ["join:", f"  - file: {_quoted(people.path)}", f"    keys: {{subject: {_quoted(people.column)}}}"]
    kept = [
        c.name for c in people.table.columns if text.fold(c.name) not in ("scan", "subject", "t1w", "labels", "mask")
    ]
    return lines + [f"    columns: [{', '.join(map(_quoted, kept))}]"] * (len(kept) < len(people.table.columns))


def _scheme(folder: Folder, scan: Found) -> str:
    fitting = fitting_schemes(read_labels(scan.labels)) if scan.labels else []
    return fitting[0] if fitting and folder.scheme not in fitting else folder.scheme
