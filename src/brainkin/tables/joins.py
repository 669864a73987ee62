"""Left joins."""

from collections.abc import Hashable

from brainkin.common.wording import first_few
from brainkin.errors import InputError
from brainkin.tables import cells as text
from brainkin.tables.table import Column, Table

# Starts the place of a cell whose row has no partner in the joined table.
NO_ROW = "no row in "


def join(left: Table, right: Table, keys: dict[str, str], wanted: list[str] | None = None) -> Table:
    """Add `right`'s columns to each row of `left`. A column in both must agree, and each fills the other's blanks."""
    partners = _partners(left, right, keys)
    key_columns = [right[name] for name in keys.values()]
    columns, problems = list(left.columns), []
    for column in right.require(wanted) if wanted else right.columns:
        if column in key_columns:
            continue
        try:
            added = _aligned(column, partners, right.name)
            if column.name in left:
                own = left[column.name]
                columns[columns.index(own)] = _merged(own, added)
            else:
                columns.append(added)
        except InputError as error:
            problems += error.problems
    if problems:
        raise InputError(*problems)
    return Table(f"{left.name} joined with {right.name}", columns)


def _partners(left: Table, right: Table, keys: dict[str, str]) -> list[list[int]]:
    """Ids that differ only in their padding are matched, unless one table uses the padding to tell two apart."""
    sides = [[table[name].cells for name in names] for table, names in ((left, keys), (right, keys.values()))]
    ours, theirs = zip(*(_comparable(*pair, left.name, right.name) for pair in zip(*sides, strict=True)), strict=True)
    rows_by_key: dict[tuple[Hashable, ...], list[int]] = {}
    for row, key in enumerate(zip(*theirs, strict=True)):
        if all(key):
            rows_by_key.setdefault(key, []).append(row)
    partners = [rows_by_key.get(key, []) for key in zip(*ours, strict=True)]
    if not any(partners):
        raise InputError(f"No row of {right.name} matches {left.name} on {', '.join(keys)}. Check `join.keys`.")
    return partners


def _comparable(ours: list[str], theirs: list[str], *names: str) -> tuple[list[Hashable], list[Hashable]]:
    spellings: list[dict[Hashable, set[str]]] = [{}, {}]
    for own, cells in zip(spellings, (ours, theirs), strict=True):
        for name in set(map(text.identity, cells)) - {""}:
            own.setdefault(text.loosely(name), set()).add(name)
    unclear = {key for own in spellings for key, found in own.items() if len(found) > 1}
    for key in unclear & spellings[0].keys() & spellings[1].keys():
        if spellings[0][key] - spellings[1][key] and spellings[1][key] - spellings[0][key]:
            listed = (
                f"{name} has {' and '.join(sorted(own[key]))}" for name, own in zip(names, spellings, strict=True)
            )
            raise InputError(f"{', and '.join(listed)}. They differ only in their padding. Write each id in one way.")
    forms = {
        cell: text.identity(cell) if (key := text.loosely(cell)) in unclear or not key else key
        for cell in {*ours, *theirs}
    }
    return [forms[cell] for cell in ours], [forms[cell] for cell in theirs]


def _aligned(column: Column, partners: list[list[int]], source: str) -> Column:
    cells, places = [], []
    for rows in partners:
        filled = [row for row in rows if column.cells[row]]
        if len(filled) > 1 and (other := [row for row in filled if column.tokens[row] != column.tokens[filled[0]]]):
            raise InputError(
                f"{column.places[filled[0]]} and {column.places[other[0]]} have the same join keys but differ in "
                f"{column.name}. Add the visit to `join.keys`, or keep one row with `join.select`."
            )
        cells.append(column.cells[filled[0]] if filled else "")
        places.append(column.places[filled[0]] if filled else NO_ROW + source)
    return column.with_cells(cells, places)


def _merged(own: Column, added: Column) -> Column:
    problems = [
        f"{own.where(row)} is {own.cells[row]!r}, but {added.where(row)} is {added.cells[row]!r}. "
        "Correct one, or leave the column out of `join.columns`."
        for row, (mine, theirs) in enumerate(zip(own.tokens, added.tokens, strict=True))
        if mine != theirs and own.cells[row] and added.cells[row]
    ]
    if problems:
        raise InputError(*first_few(problems, f"column {own.name}"))
    sources = [own if cell or not added.cells[row] else added for row, cell in enumerate(own.cells)]
    mixed = own.mark != added.mark and any(source is added for source in sources)
    return Column.of(
        own.name,
        [source.cells[row] for row, source in enumerate(sources)],
        [source.places[row] for row, source in enumerate(sources)],
        None if mixed else own.decimal,
    )
