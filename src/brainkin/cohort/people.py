"""The rows of a study: who they are, their classes, and who was left out."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from brainkin.cohort import cells as text
from brainkin.cohort.classes import UNKNOWN, code_classes
from brainkin.cohort.joining import join, reasons_to_skip
from brainkin.cohort.reading import read_table
from brainkin.cohort.table import Column, Table, first_few, listed_table
from brainkin.errors import InputError, Problems
from brainkin.settings import Join, Settings

# With no person column named, repeats in one of these still keep a person's visits in one fold.
PERSON_COLUMNS = ("participant_id", "subject id", "subject", "RID", "PTID", "patient id", "patient")
SEX_SPELLINGS = {"f": "F", "female": "F", "woman": "F", "m": "M", "male": "M", "man": "M"}


@dataclass(frozen=True)
class Cohort:
    """Rows sorted by id, so that their order in the file changes nothing."""

    table: Table
    ids: np.ndarray
    people: np.ndarray
    class_names: list[str]
    classes: np.ndarray  # UNKNOWN throughout if there is no class column
    age: np.ndarray  # NaN where missing
    sex: np.ndarray  # "" where missing
    excluded: list[tuple[str, str]]  # id and reason
    role_columns: dict[str, str]  # the table's name for each of id, person, class, age and sex that it has

    def __len__(self) -> int:
        return len(self.ids)

    def without(self, reasons: Sequence[str]) -> "Cohort":
        """Leave out each row that has a reason."""
        kept = np.flatnonzero([not reason for reason in reasons])
        left_out = [(str(name), reason) for name, reason in zip(self.ids, reasons, strict=True) if reason]
        arrays = {name: getattr(self, name)[kept] for name in ("ids", "people", "classes", "age", "sex")}
        return replace(self, table=self.table.take(kept), excluded=self.excluded + left_out, **arrays)


def read_cohort(settings: Settings, problems: Problems, table: Table | None = None, *, classify: bool = True) -> Cohort:
    """Read, join and select. Faults in single rows go to `problems`, so that checking can go on."""
    if isinstance(settings.participants, list):
        table = listed_table("`participants`", settings.participants)
    elif settings.participants:
        table = read_table(settings.participants, settings.column_names)
    assert table is not None
    ignored = [table[name] for name in settings.ignore]
    table = Table(table.name, [column for column in table.columns if not any(column is other for other in ignored)])
    table, classify = _with_missing_codes(table, settings), classify and settings.classifies
    ids = _id_column(table, settings)
    # Selecting first spares the joins from faults in rows that nobody uses.
    early = {name: rule for name, rule in settings.select.items() if name in table and all(table[name].cells)}
    table, ids, excluded = _without(table, ids, reasons_to_skip(table, early))
    for addition in settings.join:
        with problems.collected():
            table = _joined(table, addition, settings)
    table, ids, unselected = _without(table, ids, reasons_to_skip(table, settings.select))
    order = sorted(range(len(table)), key=lambda row: text.identity(ids.cells[row]))
    if settings.columns.id not in table:
        order.sort(key=lambda row: [str(column.tokens[row]) for column in table.columns])
    cohort = _described(table.take(order), ids.take(order), settings, problems, classify)
    cohort = replace(cohort, excluded=excluded + unselected)
    if not classify:
        return cohort
    return cohort.without(["no class" if number == UNKNOWN else "" for number in cohort.classes])


def _with_missing_codes(table: Table, settings: Settings) -> Table:
    codes = {text.fold(name): values for name, values in settings.missing.items()}
    return Table(table.name, [column.without_codes(codes.get(text.fold(column.name), ())) for column in table.columns])


def _id_column(table: Table, settings: Settings) -> Column:
    if settings.columns.id in table or "id" in settings.columns.chosen:
        return table[settings.columns.id]
    return Column("row", [str(row + 1) for row in range(len(table))], table.columns[0].places)


def _without(table: Table, ids: Column, reasons: list[str]) -> tuple[Table, Column, list[tuple[str, str]]]:
    kept = [row for row, reason in enumerate(reasons) if not reason]
    if not kept:
        raise InputError(f"`select` leaves no row of {table.name}. The first is {reasons[0]}.")
    excluded = [(ids.cells[row] or ids.places[row], reason) for row, reason in enumerate(reasons) if reason]
    return table.take(kept), ids.take(kept), excluded


def _joined(table: Table, addition: Join, settings: Settings) -> Table:
    keys = addition.keys or {settings.columns.id: settings.columns.id}
    expected = [*keys.values(), *addition.select, *(addition.columns or ()), *settings.column_names]
    right = _with_missing_codes(read_table(addition.file, expected), settings)
    right = right.take([row for row, reason in enumerate(reasons_to_skip(right, addition.select)) if not reason])
    return join(table, right, keys, addition.columns)


def _described(table: Table, ids: Column, settings: Settings, problems: Problems, classify: bool) -> Cohort:
    def optional(role: str) -> Column | None:
        name = settings.columns.name_of(role)
        with problems.collected():
            if name in table or (classify if role == "class" else role in settings.columns.chosen):
                return table[name]
        return None

    with problems.collected():
        for name in settings.missing:
            table[name]
    problems.add(*_id_problems(ids))
    person = optional("person") or _repeating_person_column(table) or ids
    if person is not ids:
        blank = [row for row, cell in enumerate(person.cells) if not cell]
        problems.add(*first_few([f"{person.where(row)} is blank. Name the person." for row in blank], person.name))
    class_names: list[str] = []
    classes = np.full(len(table), UNKNOWN)
    class_column, age_column, sex_column = optional("class"), optional("age"), optional("sex")
    if class_column and classify:
        class_names, classes, unknown = code_classes(class_column, settings.classes)
        problems.add(*unknown)
    age = np.full(len(table), np.nan)
    if age_column:
        # BIDS caps ages as 89+. A column that nobody named, such as one of age bands, may be passed over.
        with problems.collected() if "age" in settings.columns.chosen else suppress(InputError):
            age = replace(age_column, cells=[cell.removesuffix("+") for cell in age_column.cells]).numbers()
    sexes = [text.fold(cell) for cell in sex_column.cells] if sex_column else [""] * len(table)
    roles = {"id": ids, "person": person, "class": class_column, "age": age_column, "sex": sex_column}
    return Cohort(
        table=table,
        ids=np.array(ids.cells),
        people=np.array([text.identity(cell) for cell in person.cells]),
        class_names=class_names,
        classes=classes,
        age=age,
        sex=np.array([SEX_SPELLINGS.get(sex, sex) for sex in sexes]),
        excluded=[],
        role_columns={role: column.name for role, column in roles.items() if column and column.name in table},
    )


def _repeating_person_column(table: Table) -> Column | None:
    columns = (table[name] for name in PERSON_COLUMNS if name in table)
    return next((column for column in columns if len(set(column.cells) - {""}) < sum(map(bool, column.cells))), None)


def _id_problems(ids: Column) -> list[str]:
    places = defaultdict(list)
    for row, cell in enumerate(ids.cells):
        places[text.identity(cell)].append(row)
    problems = [f"{ids.where(row)}: the id is blank. Fill it in, or delete the row." for row in places.pop("", [])]
    problems += [
        f"The id {ids.cells[rows[0]]} is a duplicate ({'; '.join(ids.places[row] for row in rows[:4])}). For repeated "
        "visits, `select` one, or set `columns.id` to a column that names the visit and `columns.person` to this one."
        for rows in places.values()
        if len(rows) > 1
    ]
    return first_few(problems, f"column {ids.name}")
