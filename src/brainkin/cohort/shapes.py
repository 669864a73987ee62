"""From a table as it was exported to one whose rows are visits."""

from dataclasses import replace

from brainkin.cohort.recoding import renamed
from brainkin.cohort.selection import reasons_to_skip
from brainkin.config.settings import Join, Settings
from brainkin.errors import InputError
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
