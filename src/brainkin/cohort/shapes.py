"""From a table as it was exported to the one that the study expects: its shape, names, codes, units and rows."""

from dataclasses import replace

import numpy as np

from brainkin.common.wording import first_few
from brainkin.config.settings import Condition, Join, Range, Settings
from brainkin.errors import InputError
from brainkin.tables import cells as text
from brainkin.tables import purposes, reshaping
from brainkin.tables.purposes import columns_for
from brainkin.tables.reading import HIDDEN
from brainkin.tables.table import Column, Table


def shaped(table: Table, settings: Settings, join: Join | None = None) -> Table:
    """A join's keys and columns go by the names in its own file."""
    if not join:
        table = table.replacing(map(reshaping.filled_down, table.require(settings.fill_down)))
        table = renamed(table.without_columns(settings.ignore), settings.rename)
    table = _widened(table, settings, join).with_codes_read(settings.missing, settings.below_limit)
    return reshaping.across_forms(table, record) if (record := redcap_record(table)) else table


def redcap_record(table: Table) -> Column | None:
    """The column that names the record, if the table is an export with events or repeating forms."""
    own = columns_for(table, purposes.EVENT, purposes.FORM)
    named = [column for column in columns_for(table, purposes.PERSON) if own and all(column.cells)]
    first = table.columns[:1] * any(column.name.casefold().startswith("redcap") for column in own)
    return next(iter(named + first), None)


def _widened(table: Table, settings: Settings, join: Join | None) -> Table:
    own = join or settings
    named = [settings.columns.id, settings.columns.person, *(join.keys.values() if join else ())]
    people = [table[name] for name in named if name in table] + columns_for(table, purposes.PERSON)
    people = people or columns_for(table, purposes.SAMPLE)
    if own.long and own.long.names in table:
        names, values, people = table[own.long.names], table[own.long.values], people or table.columns[:1]
    elif people and (assays := columns_for(table, purposes.ASSAY)) and (found := columns_for(table, *purposes.VALUES)):
        names, values = assays[0], found[0]
    else:
        return table
    # Dates and samples' ids count only where they are needed, since a visit's assays may differ in them.
    keys = people + columns_for(table, purposes.VISIT)
    options = (keys + columns_for(table, *more) for more in ([], [purposes.TIME], [purposes.SAMPLE]))
    replicates = columns_for(table, purposes.REPLICATE)
    keys = next((own for own in options if reshaping.is_key(*own, names, *replicates)), keys)
    samples = reshaping.groups_of(keys)
    # A rule on what differs between a sample's assays, such as their quality, drops single values.
    rules = {
        name: rule for name, rule in own.select.items() if name in table and not reshaping.shared(table[name], samples)
    }
    rows = [row for row, reason in enumerate(reasons_to_skip(table, rules)) if not reason]
    if len(set(samples[rows])) == len(rows) or len(set(names.take(rows).tokens)) < 2:
        return table
    kept = table.take(rows)
    wide = reshaping.widened(kept, [kept[key.name] for key in keys], kept[names.name], kept[values.name])
    lost = [name for name in settings.column_names if name in table and name not in wide and name not in rules]
    # A sample's age or site may be that of each assay's own day or laboratory.
    described = [names, values, *map(table.get, (settings.columns.age, settings.columns.site))]
    if lost := [name for name in lost if table[name] not in described]:
        if not own.long and lost[0] not in (*settings.columns.model_dump().values(), *settings.covariates):
            return table  # It has measurements of its own in each row, and so is no long table.
        raise InputError(f"In {table.name}, {lost[0]} differs between the assays of one sample. Correct its cells.")
    # Those rules have been met, and their columns stay so that they are met again.
    met = [kept[name].take([0] * len(wide)) for name in rules if name not in wide]
    return replace(wide, columns=[*wide.columns, *met])


def hidden_notes(table: Table, key: str) -> list[str]:
    count = table[HIDDEN].cells.count("yes") if HIDDEN in table else 0
    name = table[HIDDEN].places[0].rpartition(", row")[0] if count else ""
    said = f'{count:,} rows that {name} hides are in the study. To drop them, add `select: {{{HIDDEN}: "no"}}`{key}.'
    return [said] if count else []


def renamed(table: Table, names: dict[str, str]) -> Table:
    """Those of `names` that the table has. A column that already has the new name gives way."""
    found = {table[theirs].name: ours for ours, theirs in names.items() if theirs in table}
    if not found:
        return table
    taken = set(map(text.canonical, found.values()))
    kept = (column for column in table.columns if column.name in found or text.canonical(column.name) not in taken)
    return Table(table.name, [replace(column, name=found.get(column.name, column.name)) for column in kept])


def recoded(table: Table, settings: Settings) -> Table:
    """With the codes and units that the study expects."""
    table.require(settings.rename)
    changed = {table[name].name: _recoded(table[name], codes) for name, codes in settings.recode.items()}
    for name, factor in settings.scale.items():
        column = changed.get(table[name].name, table[name])
        values = zip(column.cells, factor * column.numbers(), strict=True)
        cells = [f"{value:.12g}" if np.isfinite(value) else cell for cell, value in values]
        changed[column.name] = replace(column.with_cells(cells), decimal=text.POINT)
    return table.replacing(changed.values())


def in_ranges(column: Column, conditions: dict[str, Condition]) -> np.ndarray:
    """For each row, the position of the range that holds it, or −1."""
    ranges = {at: rule for at, rule in enumerate(conditions.values()) if isinstance(rule, Range)}
    found, names = np.full(len(column.cells), -1), list(conditions)
    for row, value in enumerate(column.numbers() if ranges else ()):
        holding = [at for at, rule in ranges.items() if rule.holds(value)]
        if holding[1:]:
            both = f"{names[holding[0]]} and {names[holding[1]]}"
            raise InputError(
                f"{column.where(row)}: {value:g} is in both {both}. A range includes its ends, so part them."
            )
        found[row] = holding[0] if holding else -1
    return found


def _recoded(column: Column, codes: dict[str, Condition]) -> Column:
    listed = {text.token(old): new for new, olds in codes.items() if isinstance(olds, list) for old in olds}
    by_range = np.array([*codes, ""])[in_ranges(column, codes)].tolist()
    cells = [listed.get(token, ranged) for token, ranged in zip(column.tokens, by_range, strict=True)]
    unknown = [
        f"{column.where(row)}: `recode` has no new value for {old!r}. Add one, or list it under `missing`."
        for row, (old, new) in enumerate(zip(column.cells, cells, strict=True))
        if old and not new
    ]
    if unknown:
        raise InputError(*first_few(unknown, f"column {column.name}"))
    return Column.of(column.name, cells, column.places, text.POINT)


def reasons_to_skip(table: Table, conditions: dict[str, Condition]) -> list[str]:
    """For each row, the first condition under `select` that it fails, or ""."""
    reasons = [""] * len(table)
    for name, condition in conditions.items():
        column = table[name]
        if isinstance(condition, Range):
            remaining = [row for row, reason in enumerate(reasons) if not reason]
            values = column.take(np.array(remaining, int)).numbers()
            failing = [row for row, value in zip(remaining, values, strict=True) if not condition.holds(value)]
        else:
            column = column.labelled(condition)
            allowed = {text.token(value) for value in condition}
            failing = [row for row, value in enumerate(column.tokens) if value not in allowed]
        for row in failing:
            reasons[row] = reasons[row] or f"not selected: {column.name} is {column.cells[row] or 'missing'}"
    return reasons
