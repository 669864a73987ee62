"""Turn the chosen columns into numbers."""

from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from brainkin.cohort import cells as text
from brainkin.cohort.people import SEX_SPELLINGS, Cohort
from brainkin.cohort.table import ASSAY_LIMIT, Column, first_few
from brainkin.errors import InputError, Problems
from brainkin.evaluation.design import positions
from brainkin.files import read_arrays, write_arrays
from brainkin.learning.features import Features
from brainkin.settings import AllExcept, Biomarkers
from brainkin.subsets import matching

MAX_FEATURES = 2_000
MAX_LEVELS = 50
# Two values share one column, whose level names both: "f | m" is 0 for f and 1 for m.
OR = " | "


@dataclass(frozen=True)
class Panel:
    ids: np.ndarray
    names: list[str]
    features: Features
    levels: list[str]  # for each column, the text value that it marks, or "" if it is numeric
    notes: list[str] = field(default_factory=list)  # what a reader of the results should know

    @property
    def missing(self) -> np.ndarray:
        """Rows × features."""
        first_columns = np.unique(self.features.feature_of_column, return_index=True)[1]
        return np.isnan(self.features.values[:, first_columns])

    @property
    def is_complete(self) -> np.ndarray:
        return np.count_nonzero(self.missing, axis=1) == 0

    def of(self, ids: np.ndarray) -> "Panel":
        """These rows, in this order."""
        return replace(self, ids=ids, features=self.features.rows(positions(ids, self.ids)))

    def only(self, features: list[int]) -> "Panel":
        levels = [self.levels[column] for column in self.features.columns(features)]
        return Panel(self.ids, [self.names[at] for at in features], self.features.only(features), levels)

    def save(self, path: Path) -> None:
        write_arrays(path, ids=self.ids, names=self.names, levels=self.levels, **vars(self.features))

    @classmethod
    def load(cls, path: Path) -> "Panel":
        stored = read_arrays(path)
        features = Features(stored["values"], stored["feature_of_column"])
        return cls(stored["ids"], stored["names"].tolist(), features, stored["levels"].tolist())


def read_panel(cohort: Cohort, settings: Biomarkers, problems: Problems) -> Panel | None:
    """A faulty column goes to `problems` and is left out."""
    declared, names, blocks, levels, notes = [], [], [], [], []
    for name in settings.categorical:
        with problems.collected():
            declared.append(cohort.table[name].name)
    for column in _chosen_columns(cohort, settings, problems):
        with problems.collected():
            marked = _levels(column, column.name in declared)
            blocks.append(encode(column, marked))
            names.append(column.name)
            levels += marked
            if clipped := sum(bool(ASSAY_LIMIT.match(cell)) for cell in column.cells if marked == [""]):
                notes.append(f"{column.name}: {clipped} values at an assay limit were taken as the limit.")
    if not blocks:
        return None
    owners = np.repeat(np.arange(len(blocks)), [block.shape[1] for block in blocks])
    return Panel(cohort.ids, names, Features(np.hstack(blocks), owners), levels, notes)


def encode(column: Column, levels: list[str]) -> np.ndarray:
    """Rows × levels: the numbers themselves if `levels` is [""], or else 1 where the cell is that level."""
    if levels == [""]:
        return column.numbers()[:, None]
    values = np.array(_as_levels(column))[:, None]
    return np.where(values == "", np.nan, values == np.array([level.split(OR)[-1] for level in levels]))


def unknown_levels(column: Column, levels: list[str]) -> list[str]:
    """The cells of new people that hold a text value which training never met."""
    known = [value for level in levels for value in level.split(OR)]
    strangers = [row for row, value in enumerate(_as_levels(column)) if value and value not in known and levels != [""]]
    return [f"{column.where(row)}: {column.cells[row]!r} is none of {', '.join(known)}." for row in strangers]


def _as_levels(column: Column) -> list[str]:
    tokens = (f"{token:g}" if isinstance(token, float) else token for token in column.tokens)
    return [SEX_SPELLINGS.get(token, token).lower() for token in tokens]


def _chosen_columns(cohort: Cohort, settings: Biomarkers, problems: Problems) -> list[Column]:
    table, roles = (
        cohort.table,
        {name: role for role, name in cohort.role_columns.items() if role not in ("age", "sex")},
    )
    if isinstance(settings.features, AllExcept):
        names = [name for name in dict.fromkeys(column.name for column in table.columns) if name not in roles]
        dropped = {"simulated"}
        for pattern in settings.features.all_except:
            with problems.collected():
                dropped |= {names[at] for at in matching(pattern, names)} or {table[pattern].name}
        names = [name for name in names if name not in dropped]
    else:
        names = settings.features
    if not 1 <= len(names) <= MAX_FEATURES:
        raise InputError(f"biomarkers: {len(names):,} features are chosen. The study takes from 1 to {MAX_FEATURES:,}.")
    columns = {}
    for name in names:
        with problems.collected():
            column = table[name]
            if column.name in roles:
                raise InputError(f"The feature {column.name} is the {roles[column.name]}'s own column. Leave it out.")
            columns[column.name] = column
    return list(columns.values())


def _levels(column: Column, is_declared: bool) -> list[str]:
    filled = [row for row, cell in enumerate(column.cells) if cell]
    numeric = [row for row in filled if text.readings(ASSAY_LIMIT.sub("", column.cells[row]))]
    if not is_declared and 2 * len(numeric) >= len(filled):
        return [""]
    levels = sorted(set(_as_levels(column)) - {""})
    if len(levels) > MAX_LEVELS:
        raise InputError(f"Column {column.name} is text with {len(levels)} values, past {MAX_LEVELS}. Leave it out.")
    if not is_declared and (len(levels) > 2 or numeric):
        first_rows = {column.cells[row]: row for row in reversed(filled) if row not in numeric}
        examples = "; ".join(
            first_few([f"{cell!r} in {column.places[row]}" for cell, row in first_rows.items()], "and")
        )
        raise InputError(
            f"Column {column.name} is not numeric, and is not text with two values: {examples}. "
            "Correct its cells, or list it under `biomarkers.categorical`."
        )
    return [OR.join(levels)] if len(levels) <= 2 else levels
