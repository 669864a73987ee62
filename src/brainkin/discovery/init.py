"""Write a commented config for a recognised folder."""

import json
from collections import Counter
from pathlib import Path

from brainkin.cohort import repeats
from brainkin.common.wording import listed
from brainkin.config.reading import parse_config
from brainkin.config.settings import Columns
from brainkin.discovery import fitting
from brainkin.discovery.layouts import Ask, Folder, one_each, recognise
from brainkin.discovery.participants import NAMES, People, find_people, given_people, session_facts, stem_of
from brainkin.errors import InputError
from brainkin.learning.folds import fewest_in_training
from brainkin.mri.images.loading import is_unfetched, read_labels
from brainkin.mri.preparation.plausibility import fitting_schemes
from brainkin.mri.sources import Source
from brainkin.studies.mri import merged_problems
from brainkin.tables import cells as text

LISTED_COLUMNS = ("scan", "subject", "session", "person", "t1w", "labels", "mask")
USUAL_K = USUAL_FOLDS = 10
NOT_FETCHED = "not fetched; run datalad get, and remove this line"


def config_for(root: Path, table: Path | None, prefer: tuple[str, ...], all_scans: bool, ask: Ask | None) -> str:
    """Scans are found by patterns over the user's table where that is possible, and are otherwise listed."""
    root = root.absolute()
    folder, facts = recognise(root), session_facts(root)
    people = given_people(table, folder.scans) if table else find_people(root, folder.scans)
    has_visits = bool(people and people.has_visits) or any("session_class" in cells for cells in facts.values())
    scans = folder.scans if all_scans else one_each(root, folder.scans, prefer, ask, by_visit=has_visits and not prefer)
    roles = people.roles if people else {}
    lines = [f"folder: {_quoted(root)} # Relative paths start here."]
    if people and not facts and not folder.incomplete and (patterns := _patterns(root, scans, people)):
        lines.append(f"participants: {_quoted(people.path)}")
        roles["id"] = next(iter(people.keys.values())).column
        ids = [people.row_of(scan)[0].removeprefix(next(iter(people.keys.values())).prefix) for scan in scans]
    else:
        rows, patterns = _rows(root, scans, people, facts), {key: f"{{{key}}}" for key in scans[0].files_by_kind}
        ids = [row["scan"] for row in rows]
        lines += ["participants: # One row for each scan.", *map(_row, rows)]
        lines += [*(_row({"scan": name, "person": name}) for name in folder.incomplete), *_join(people)]
        roles |= {"id": "scan", "person": "person"}
        roles |= {role: f"session_{role}" for role in ("class", "age") if any(f"session_{role}" in row for row in rows)}
    left_out = {name: NOT_FETCHED for name, scan in zip(ids, scans, strict=True) if any(map(is_unfetched, scan.files))}
    if left_out := left_out | folder.incomplete:
        lines += ["exclude:", *(f"  {_quoted(name)}: {_quoted(reason)}" for name, reason in left_out.items())]
    lines += _columns(roles, people)
    mri = _mri(folder, scans, patterns)
    sizes, to_do = _sizes("\n".join([*lines, *mri]), has_class="class" in roles, has_labels=bool(scans[0].labels))
    if (merged := list(merged_problems(scans))[:1]) and to_do:
        raise InputError(*merged)
    title = f"# A {folder.kind} folder with {len(scans)} scans. config/README.md explains every key."
    return fitting.with_tasks(title, to_do + merged, [*lines, "", *mri, *sizes])


def _quoted(value: object) -> str:
    return json.dumps(str(value), ensure_ascii=False)


def _row(cells: dict[str, str]) -> str:
    return "  - {" + ", ".join(f"{key}: {_quoted(value)}" for key, value in cells.items()) + "}"


def _relative_files(root: Path, scan: Source) -> dict[str, str]:
    return {kind: str(path.relative_to(root)) for kind, path in scan.files_by_kind.items()}


def _patterns(root: Path, scans: list[Source], people: People) -> dict[str, str] | None:
    """The paths as patterns over the id column, if each row is one person with one scan, and all follow the same."""
    if len(people.keys) > 1 or len({scan.person for scan in scans}) < len(scans):
        return None
    if sorted(people.rows) != sorted(map(people.row_of, scans)):
        return None
    (key,) = people.keys.values()
    each = [
        {
            kind: path.replace(people.row_of(scan)[0], f"{key.prefix}{{{key.column}}}")
            for kind, path in _relative_files(root, scan).items()
        }
        for scan in scans
    ]
    return each[0] if all(patterns == each[0] for patterns in each) else None


def _rows(
    root: Path, scans: list[Source], people: People | None, facts: dict[str, dict[str, str]]
) -> list[dict[str, str]]:
    keys, person_of = people.keys if people else {}, _people_by_row(people) if people else {}
    counts, seen, rows = Counter(scan.id for scan in scans), Counter[str](), []
    for scan in scans:
        seen[scan.id] += 1
        person = person_of.get(people.row_of(scan)) if people else None
        row = {
            "scan": f"{scan.id}_{seen[scan.id]}" if counts[scan.id] > 1 else scan.id,
            "person": person or stem_of(scan),
        }
        row |= {_listed_key(name): NAMES[name](scan).removeprefix(key.prefix) for name, key in keys.items()}
        rows.append(row | facts.get(scan.id, {}) | _relative_files(root, scan))
    return rows


def _listed_key(name: str) -> str:
    """A scan's own id may have gained a number, and so cannot join it to the table."""
    return "visit" if name == "scan" else name


def _people_by_row(people: People) -> dict[tuple[str, ...], str]:
    """Where the table knows which rows are one person's."""
    table, first = people.table, next(iter(people.keys.values())).column
    if "person" in people.roles:
        return dict(zip(people.rows, table[people.roles["person"]].cells, strict=True))
    if len(people.keys) > 1 or len(set(people.rows)) < len(people.rows):
        return {}
    columns = Columns.model_validate(people.roles)
    found = repeats.find_people(table, table[first], columns, [*columns.model_dump().values(), "t1w", "labels"], [])
    return dict(zip(people.rows, found.people.cells, strict=True)) if found and found.is_certain else {}


def _join(people: People | None) -> list[str]:
    if not people:
        return [
            "# No table names these subjects. Add yours:",
            "# join: [{file: people.tsv, keys: {person: participant_id}}]",
        ]
    keys = ", ".join(f"{_listed_key(name)}: {_quoted(key.column)}" for name, key in people.keys.items())
    lines = ["join:", f"  - file: {_quoted(people.path)}", f"    keys: {{{keys}}}"]
    kept = [
        column.name for column in people.table.columns if text.canonical(column.name) not in (*LISTED_COLUMNS, "visit")
    ]
    if len(kept) < len(people.table.columns):
        lines.append(f"    columns: [{', '.join(map(_quoted, kept))}]")
    return lines


def _columns(roles: dict[str, str], people: People | None) -> list[str]:
    lines = ["columns:", *(f"  {role}: {_quoted(name)}" for role, name in roles.items() if role != "class")]
    lines.append(f"  class: {_quoted(roles.get('class', 'diagnosis'))} # The column to predict. Check it.")
    column = roles.get("class", "")
    if people and column in people.table and (codings := fitting.class_codings(people.table[column])):
        return [*lines, f"classes: {json.dumps(codings, ensure_ascii=False)} # Check them."]
    return [
        *lines,
        "# For codes other than the usual spellings of CN, MCI and AD:",
        "# classes: {CN: [0], MCI: [0.5], AD: [1, 2]}",
    ]


def _mri(folder: Folder, scans: list[Source], patterns: dict[str, str]) -> list[str]:
    lines = ["mri:", *(f"  {kind}: {_quoted(pattern)}" for kind, pattern in patterns.items())]
    if not scans[0].labels:
        return [*lines, "  labels: none # None were found. `auto` needs none; for the other methods, see `segment`."]
    sample = next((scan.labels for scan in scans if scan.labels and not is_unfetched(scan.labels)), None)
    fits = fitting_schemes(read_labels(sample)) if sample else []
    return [*lines, f"  label_scheme: {fits[0] if fits and folder.scheme not in fits else folder.scheme}"]


def _sizes(config: str, *, has_class: bool, has_labels: bool) -> tuple[list[str], list[str]]:
    """The lines that set k and the folds, and what the user must do."""
    stop = ["  methods: [] # The run stops at the divergences. Remove this line to classify."] * has_labels
    resume = ", and remove `mri.methods`." if has_labels else "."
    if not has_class:
        return stop, [f"to classify, name the column to predict in `columns.class`{resume}"]
    cohort, problems = fitting.read_people(parse_config(config, Path("the config")))
    if problems or cohort is None:
        return [], problems
    sizes = fitting.class_sizes(cohort)
    if len(sizes) < 2 or min(sizes.values()) < fitting.LEAST_IN_A_CLASS:
        found = listed([f"{name} has {size}" for name, size in sizes.items()] or ["there are none"])
        return stop, [
            f"to classify, each of two or more classes needs {fitting.LEAST_IN_A_CLASS} people, but {found}. "
            f"Add people, merge classes under `classes` or drop one with `select`{resume}"
        ]
    guess, asked = ({}, []) if "\nclasses:" in config else fitting.guessed_disease(cohort)
    folds = min(USUAL_FOLDS, smallest := min(sizes.values()))
    lines = [f"  k: {min(USUAL_K, 2 * fewest_in_training(smallest, folds) - 1)} # Neighbours."] * has_labels
    return [*lines, f"  folds: {folds} # At most the smallest class's size.", *fitting.as_lines(guess, "\n")], asked
