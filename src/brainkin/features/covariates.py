"""The columns that the config lists under `covariates`."""

import numpy as np

from brainkin.cohort.people import Cohort
from brainkin.config.settings import Settings
from brainkin.errors import InputError, Problems
from brainkin.features.encoding import as_levels, encode, is_numeric, unreadable
from brainkin.features.feature_set import TableFeatures, Unread
from brainkin.features.measurements import Panel
from brainkin.features.strays import check_strays, is_confirmed
from brainkin.tables.cells import canonical
from brainkin.tables.table import Column

MAX_LEVELS = 200


class Covariates(TableFeatures):
    name = "covariates"

    def encode(self, cohort: Cohort, settings: Settings, problems: Problems) -> Panel | None:
        levels = {}
        for name in settings.covariates:
            column = _column(cohort, name)
            if column.name in map(cohort.role_columns.get, ("class", "id", "person")):
                raise InputError(
                    f"The covariate {name} is the class or names the person. Leave it out of `covariates`."
                )
            if column.name == cohort.role_columns.get("site") or not (is_numeric(column) or name == "age"):
                levels[name] = sorted(set(as_levels(column)) - {""})
            else:
                levels[name] = [""]
            if not 0 < len(levels[name]) <= MAX_LEVELS:
                raise InputError(f"The covariate {name} has {len(levels[name])} values. It takes up to {MAX_LEVELS}.")
        if not levels:
            return None
        panel = _panel(cohort, levels)
        for at, name in enumerate(levels):
            if levels[name] == [""] and not is_confirmed(column := _column(cohort, name), settings.confirmed):
                check_strays([(column, panel.features.only([at]).values[:, 0])], problems)
        return panel

    def encode_new(self, cohort: Cohort, known: Panel, problems: Problems) -> tuple[Panel, Unread] | None:
        """A value that training never met, such as a new site, counts as missing."""
        levels = {name: known.only([at]).levels for at, name in enumerate(known.names)}
        with problems.collected("The model adjusts for its covariates"):
            unread = {name: unreadable(_column(cohort, name), own) for name, own in levels.items()}
            return _panel(cohort, levels), unread
        return None


def _column(cohort: Cohort, name: str) -> Column:
    """Age, sex and site can go by those names, whatever their columns are called."""
    return cohort.table[cohort.role_columns.get(canonical(name), name)]


def _panel(cohort: Cohort, levels: dict[str, list[str]]) -> Panel:
    blocks = []
    for name, own in levels.items():
        column = _column(cohort, name)
        is_age = column.name == cohort.role_columns.get("age") and own == [""]
        block = cohort.age[:, None] if is_age else encode(column, own)
        blocks.append(block if own == [""] else np.where(block.any(axis=1, keepdims=True), block, np.nan))
    return Panel.of_blocks(cohort.ids, list(levels), blocks, [level for own in levels.values() for level in own])


FEATURE_SET = Covariates()
