"""Find and read the columns that say who each row is: id, person, class, age, sex and site."""

import itertools
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from brainkin.cohort.classes import UNKNOWN
from brainkin.cohort.people import Cohort
from brainkin.cohort.shapes import redcap_record
from brainkin.common.wording import first_of
from brainkin.config.settings import Columns, Settings
from brainkin.errors import InputError, Problems
from brainkin.tables import cells as text
from brainkin.tables import purposes
from brainkin.tables.purposes import columns_for
from brainkin.tables.reshaping import is_key
from brainkin.tables.table import Column, Table

SEX_SPELLINGS = {"f": "F", "female": "F", "woman": "F", "m": "M", "male": "M", "man": "M"}


def id_column(table: Table, names: Columns) -> Column:
    """It may name only the person, if another column names the visit."""
    if names.id in table or "id" in names.chosen:
        return table[names.id]
    if record := redcap_record(table):
        return record
    people = [column for column in columns_for(table, purposes.PERSON) if all(column.cells)]
    keys = (
        [person, *visit] for visit in ([], *zip(columns_for(table, purposes.VISIT), strict=True)) for person in people
    )
    if key := next((key for key in keys if is_key(*key)), None):
        return key[0]
    return Column.of("row", [str(row + 1) for row in range(len(table))], table.columns[0].places, text.POINT)


def visit_ids(table: Table, ids: Column, settings: Settings) -> tuple[Column, Column | None]:
    """An id for each row, and the column that names the person if the ids themselves repeat."""
    if is_key(ids) or not all(ids.cells):
        return ids, None
    named = table.get(settings.columns.person)
    keys = [[named, ids]] if named else []
    are_strangers = settings.confirmed.different_people == "all"
    keys += [[ids, visit] for visit in columns_for(table, purposes.VISIT, *[purposes.TIME] * (not are_strangers))]
    if key := next((key for key in keys if is_key(*key)), None):
        parts = [column.cells for column in key]
    elif named or are_strangers or redcap_record(table):
        counters = defaultdict[str, Iterator[int]](lambda: itertools.count(1))
        parts = [ids.cells, [str(next(counters[text.identity(cell)])) for cell in ids.cells]]
    else:
        return ids, None
    joined = ids.with_cells(["_".join(cells) for cells in zip(*parts, strict=True)])
    return joined, joined if are_strangers and not key else ids


def describe(table: Table, ids: Column, people: Column | None, settings: Settings, problems: Problems) -> Cohort:
    """With no outcome yet."""
    required = settings.columns.chosen - {"class"}
    found = {"id": ids}
    for role in ("person", "class", "age", "sex", "site"):
        name = settings.columns.name_of(role)
        with problems.collected():
            if name in table or role in required:
                found[role] = table[name]
    if "site" in found and "class" in found and found["site"].name == found["class"].name:
        del found["site"]
    person = found["person"] = people or found.get("person") or ids
    problems.add(*_id_problems(ids), *(blank_problems(person) if person is not ids else []))
    age = np.full(len(table), np.nan)
    try:
        age = within_limits(found["age"].numbers()) if "age" in found else age
    except InputError as error:
        # A column that nobody named, such as one of age bands, may be passed over.
        if "age" in required:
            problems.add(*error.problems)
    return Cohort(
        table=table,
        ids=np.array(ids.cells),
        people=np.array([text.identity(cell) for cell in person.cells]),
        class_names=[],
        classes=np.full(len(table), UNKNOWN),
        targets=np.empty((len(table), 0)),
        age=age,
        sex=_sexes(found["sex"].labelled()) if "sex" in found else np.full(len(table), ""),
        site=_sites(found["site"].labelled()) if "site" in found else np.full(len(table), ""),
        excluded=[],
        role_columns={role: column.name for role, column in found.items() if column.name in table},
    )


def within_limits(values: np.ndarray, known: np.ndarray | None = None) -> np.ndarray:
    """A value beyond a limit that has no number takes the lowest or the highest of the others."""
    others = values if known is None else known
    others = others[np.isfinite(others)] if np.isfinite(others).any() else np.array([np.nan])
    return np.nan_to_num(values, nan=np.nan, neginf=others.min(), posinf=others.max())


def _sexes(column: Column) -> np.ndarray:
    return np.array([SEX_SPELLINGS.get(sex, sex) for sex in map(text.canonical, column.cells)])


def _sites(column: Column) -> np.ndarray:
    """Each in the first of its spellings."""
    spellings = dict(sorted(zip(map(str, column.tokens), column.cells, strict=True), reverse=True))
    return np.array([spellings[str(token)] for token in column.tokens])


def blank_problems(column: Column) -> list[str]:
    """Cells that were merged keep their value only in their first row of a CSV file."""
    if not (rows := [row for row, cell in enumerate(column.cells) if not cell]):
        return []
    more = f", as are {len(rows) - 1:,} more" if rows[1:] else ""
    said = f"{column.where(rows[0])} is blank{more}. Fill it in, or delete the row."
    line = f" If a blank means the same as the row above, add `fill_down: [{text.quoted(column.name)}]`."
    return [said + line * is_mostly_runs(column)]


def is_mostly_runs(column: Column) -> bool:
    """Whether most of its values are followed by a blank."""
    pairs = [not below for cell, below in itertools.pairwise(column.cells) if cell]
    return 2 * sum(pairs) > len(pairs)


def _id_problems(ids: Column) -> list[str]:
    places = defaultdict(list)
    for row, cell in enumerate(ids.cells):
        places[text.identity(cell)].append(row)
    places.pop("", None)
    problems = blank_problems(ids)
    repeated = [f"{ids.cells[rows[0]]} ({'; '.join(ids.places[rows[:4]])})" for rows in places.values() if rows[1:]]
    if repeated:
        problems.append(
            f"An id is a duplicate: {', '.join(first_of(repeated, 3))}. If such rows are one person's visits, add "
            f"`columns: {{person: {text.quoted(ids.name)}}}`. If they are different people, add "
            "`confirmed: {different_people: all}`. If each row is one assay, name its two columns in `long`."
        )
    return problems
