"""Read a study's tables, join them, and select its rows. Whoever is in a table but not in the study gets a reason."""

import itertools
import re
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from brainkin.cohort.classes import with_classes
from brainkin.cohort.people import EXCLUDED, Cohort
from brainkin.cohort.repeats import Grouping, find_people, is_belied
from brainkin.cohort.roles import blank_problems, describe, id_column, is_mostly_runs, visit_ids
from brainkin.cohort.shapes import hidden_notes, reasons_to_skip, recoded, redcap_record, renamed, shaped
from brainkin.config.settings import Join, Settings
from brainkin.errors import InputError, Problems
from brainkin.tables import cells as text
from brainkin.tables.joins import join
from brainkin.tables.purposes import EVENT, PERSON, VISIT, columns_for, is_for, why_no_measurement
from brainkin.tables.reading import HIDDEN, read_table
from brainkin.tables.reshaping import is_key, telling_rows
from brainkin.tables.table import Column, Table, listed_table


@dataclass(frozen=True)
class _Rows:
    table: Table
    ids: Column
    grouping: Grouping | None
    excluded: list[tuple[str, str]]
    awaits_grouping: bool = False  # until each visit has an id

    def take(self, rows: list[int]) -> _Rows:
        grouping = self.grouping and replace(self.grouping, people=self.grouping.people.take(rows))
        return replace(self, table=self.table.take(rows), ids=self.ids.take(rows), grouping=grouping)

    def without(self, reasons: list[str]) -> _Rows:
        kept = [row for row, reason in enumerate(reasons) if not reason]
        if not kept:
            raise InputError(f"No row of {self.table.name} is left. The first is {reasons[0]}.")
        left_out = [
            (self.ids.cells[row] or self.ids.places[row], reason) for row, reason in enumerate(reasons) if reason
        ]
        return replace(self.take(kept), excluded=self.excluded + left_out)


def read_cohort(
    settings: Settings,
    problems: Problems,
    table: Table | None = None,
    read_outcome: Callable[[Cohort, Settings, Problems], Cohort] | None = with_classes,
) -> Cohort:
    """`table` stands in for `participants`. Faults in single rows go to `problems`, so that checking can go on."""
    classify = bool(read_outcome) and settings.classifies
    whole = shaped(_participants(settings) if table is None else table, settings)
    # Before any row is dropped, so that a person is known by name even if only one of their visits is kept.
    rows = _grouped(_Rows(whole, id_column(whole, settings.columns), None, []), settings, classify)
    problems.add(*_run_problems(rows, settings) if classify else ())
    rows = rows.without(_commented_out(rows.ids))
    rows = rows.without(_excluded(rows, settings, problems))
    # Selecting first spares the joins from faults in rows that nobody uses.
    early = {name: rule for name, rule in settings.select.items() if name in whole and all(whole[name].cells)}
    rows = rows.without(reasons_to_skip(rows.table, early))
    for addition in settings.join:
        with problems.collected():
            rows = _joined(rows, whole, addition, settings, problems)
    if settings.join and not (rows.grouping and rows.grouping.is_certain):
        rows = _grouped(rows, settings, classify)
    rows = rows.without(reasons_to_skip(rows.table, settings.select))
    with problems.collected():
        rows.table.require([*settings.missing, *settings.below_limit])
    rows = _as_visits(replace(rows, table=recoded(rows.table, settings)), settings, problems, classify)
    rows = rows.take(_order(rows.table, rows.ids))
    people = rows.grouping.people if rows.grouping and rows.grouping.is_certain else None
    cohort = replace(describe(rows.table, rows.ids, people, settings, problems), excluded=rows.excluded)
    if read_outcome and classify:
        cohort = read_outcome(cohort, settings, problems)
        rows = rows.take(np.flatnonzero(np.isin(rows.ids.cells, cohort.ids)).tolist()) if len(cohort) else rows
    notes = _grouping_notes(rows, settings, problems) + hidden_notes(rows.table, "")
    return replace(cohort, notes=cohort.notes + notes)


def _participants(settings: Settings) -> Table:
    if isinstance(settings.participants, list):
        return listed_table("`participants`", settings.participants)
    assert settings.participants
    return read_table(settings.participants, settings.column_names)


def _grouped(rows: _Rows, settings: Settings, classify: bool) -> _Rows:
    """Unless the config or the table says who is who. A column of people that never repeats says nothing."""
    name = settings.columns.person
    is_settled = len(set(rows.table[name].cells)) < len(rows.table) if name in rows.table else False
    if is_settled or settings.confirmed.different_people == "all" or not classify:
        return rows
    if not is_key(rows.ids):
        return replace(rows, awaits_grouping=True)
    features = settings.biomarkers.features if settings.biomarkers else []
    listed = features if isinstance(features, list) else []
    return replace(rows, grouping=find_people(rows.table, rows.ids, settings.columns, settings.column_names, listed))


def _run_problems(rows: _Rows, settings: Settings) -> list[str]:
    """Blanks that would silently make strangers of a person's visits, or leave most of a class out."""
    if rows.grouping or len(set(rows.ids.cells)) < len(rows.table):
        return []
    people = [] if rows.ids.name in rows.table else columns_for(rows.table, PERSON)
    classes = [
        own for own in [rows.table.get(settings.columns.class_)] if own and not (settings.select or settings.join)
    ]
    return [
        f"{blank_problems(own)[0]} If not, add {own.confirming}."
        for own in people + [own for own in classes if not any(map(all, itertools.pairwise(own.cells)))]
        if own.cells[0] and is_mostly_runs(own) and not text.is_among(own.name, settings.confirmed.values)
    ]


def _as_visits(rows: _Rows, settings: Settings, problems: Problems, classify: bool) -> _Rows:
    """One row for each visit, with an id of its own."""
    if record := redcap_record(rows.table):
        table, features = rows.table, settings.biomarkers.features if settings.biomarkers else []
        names = [name for name in settings.column_names if name in table and not is_for(EVENT, name)]
        if not isinstance(features, list):
            others = [own.name for own in table.columns if not why_no_measurement(own.name)]
            dropped = {at for pattern in features.all_except for at in text.matching(pattern, others)}
            names += [name for at, name in enumerate(others) if at not in dropped]
        kept = telling_rows(record, table.require(names))
        if len(kept) < len(table):
            problems.notes.append(f"REDCap's {len(table):,} rows of events and forms were joined into {len(kept):,}.")
        rows = rows.take(kept)
    ids, person = visit_ids(rows.table, rows.ids, settings)
    is_named = settings.columns.person in rows.table
    if person and person is not ids and not is_named and is_belied(rows.table, person, settings.columns):
        # Unless they are confirmed to be strangers, the ids are then refused as duplicates.
        return replace(rows, ids=ids) if settings.confirmed.different_people == "all" else rows
    rows = _grouped(replace(rows, ids=ids), settings, classify) if rows.awaits_grouping else replace(rows, ids=ids)
    found = rows.grouping
    is_wider = person and found and found.is_certain and len(set(found.people.cells)) < len(set(person.cells))
    if not person or is_wider or is_named:
        return rows
    return replace(rows, grouping=Grouping(person, f"column {person.name}", is_certain=True))


def _grouping_notes(rows: _Rows, settings: Settings, problems: Problems) -> list[str]:
    if not rows.grouping:
        return []
    source, people = rows.grouping.source, rows.grouping.people
    n_rows, n_people = len(people.cells), len(set(map(text.identity, people.cells)))
    if n_people == n_rows:
        return []
    if rows.grouping.is_certain:
        return [f"The {n_rows:,} rows are visits of {n_people:,} people, by {source}. Each person stays in one fold."]
    advice = "Remove the copies, or name each row's person in a column and set `columns.person`."
    if people.name in rows.table and people.name not in settings.column_names:
        advice = f"If it names the person, set `columns: {{person: {text.quoted(people.name)}}}`. {advice}"
    problems.add(
        f"Rows that share {source} are far more alike than others, as copies or visits of one person would be, and "
        f"that would leak across folds. {advice} If they are different people, add "
        "`confirmed: {different_people: all}`."
    )
    return []


def _commented_out(ids: Column) -> list[str]:
    """An id that starts with # is an id, unless it is one like the others with a # put in front."""

    def shape(name: str) -> str:
        return re.sub(r"\d+", "0", name)

    if not any(name.startswith("#") for name in ids.cells):
        return [""] * len(ids.cells)
    shapes = {shape(name) for name in ids.cells if not name.startswith("#")}
    return [
        "commented out with #" if name.startswith("#") and shape(name.lstrip("# ")) in shapes else ""
        for name in ids.cells
    ]


def _excluded(rows: _Rows, settings: Settings, problems: Problems) -> list[str]:
    """`exclude` names a row, or a person with all of their rows."""
    reasons, names = {text.identity(name): reason for name, reason in settings.exclude.items()}, [rows.ids]
    if not reasons:
        return [""] * len(rows.table)
    if settings.columns.person in rows.table:
        names.append(rows.table[settings.columns.person])
    elif rows.grouping and rows.grouping.is_certain:
        names.append(rows.grouping.people)
    names.append(visit_ids(rows.table, rows.ids, settings)[0])
    aliases = list(zip(*(map(text.identity, column.cells) for column in names), strict=True))
    known = {name for row in aliases for name in row}
    unknown = [name for name in settings.exclude if text.identity(name) not in known]
    problems.add(*(f"`exclude` names {name}, who is not in {rows.table.name}. Correct the id." for name in unknown))
    return [next((f"{EXCLUDED}: {reasons[name]}" for name in row if name in reasons), "") for row in aliases]


def _joined(rows: _Rows, whole: Table, addition: Join, settings: Settings, problems: Problems) -> _Rows:
    key = settings.columns.id if settings.columns.id in rows.table or rows.ids.name not in rows.table else rows.ids.name
    keys = addition.keys or {key: key}
    expected = [*keys.values(), *addition.select, *(addition.columns or ()), *settings.column_names]
    right = shaped(read_table(addition.file, expected), settings, addition)
    right = right.take([row for row, reason in enumerate(reasons_to_skip(right, addition.select)) if not reason])
    problems.notes += hidden_notes(right, " to its join")
    right = right.without_columns([HIDDEN] * (HIDDEN in right))
    if not (addition.keys or addition.columns or addition.select):
        ours_by_visit, by_visit = columns_for(rows.table, VISIT), columns_for(right, VISIT)
        alike = {own.name: own.name for own in by_visit if own.name in rows.table}
        has_visits = ours_by_visit and by_visit and not is_key(rows.ids)
        keys |= alike or ({ours_by_visit[0].name: by_visit[0].name} if has_visits else {})
    table, (ours, theirs) = join(rows.table, right, keys, addition.columns), next(iter(keys.items()))
    # By the first key, which names the person. A table that is joined by anything else lists no people.
    strangers = []
    if ours in whole and (ours == key or is_for(PERSON, ours) or 2 * len(set(whole[ours].cells)) > len(whole)):
        known = set(map(text.loosely, ["", *whole[ours].cells, *dict(rows.excluded)]))
        strangers = [name for name in dict.fromkeys(right[theirs].cells) if text.loosely(name) not in known]
    lists_scans = isinstance(settings.participants, list) and settings.mri
    reason = f"in {right.name}, but {'without a scan' if lists_scans else f'not in {whole.name}'}"
    table = renamed(
        table, {ours: theirs for ours, theirs in settings.rename.items() if theirs in right and ours not in rows.table}
    )
    return replace(
        rows,
        table=table.with_codes_read(settings.missing, settings.below_limit) if settings.rename else table,
        excluded=rows.excluded + [(name, reason) for name in strangers],
    )


def _order(table: Table, ids: Column) -> list[int]:
    """By id; or by content, where the ids are only row numbers."""
    order = sorted(range(len(table)), key=lambda row: text.identity(ids.cells[row]))
    if ids.name not in table:
        order.sort(key=lambda row: [str(column.tokens[row]) for column in table.columns])
    return order
