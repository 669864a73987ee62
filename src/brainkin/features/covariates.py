"""The columns that the config lists under `covariates`."""

import numpy as np

from brainkin.cohort.people import Cohort
from brainkin.config.settings import Settings
from brainkin.errors import InputError, Problems
from brainkin.features.column_checks import check_strays, is_confirmed
from brainkin.features.encoding import as_levels, encode, is_numeric
from brainkin.features.feature_set import TableFeatures
from brainkin.features.panel import Panel
from brainkin.learning.data import Features
from brainkin.tables.cells import canonical
from brainkin.tables.table import Column

MAX_LEVELS = 200


class Covariates(TableFeatures):
    name = "covariates"

    def describe(self, settings: Settings) -> list[str]:
        return []

    def encode(self, cohort: Cohort, settings: Settings, problems: Problems) -> Panel | None:
        levels = {}
        for name in settings.covariates:
            column = covariate_column(cohort, name)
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
        panel = _panel(cohort, levels) if levels else None
        for at, name in enumerate(levels):
            if (
                panel
                and levels[name] == [""]
                and not is_confirmed(column := covariate_column(cohort, name), settings.confirmed)
            ):
                check_strays([(column, panel.features.only([at]).values[:, 0])], problems)
        return panel

    def encode_new(self, cohort: Cohort, known: Panel, problems: Problems) -> Panel | None:
        """A value that training never met, such as a new site, counts as missing."""
        with problems.collected("The model adjusts for its covariates"):
            return _panel(cohort, {name: known.only([at]).levels for at, name in enumerate(known.names)})
        return None


def covariate_column(cohort: Cohort, name: str) -> Column:
    """Age, sex and site can go by those names, whatever their columns are called."""
    return cohort.table[cohort.role_columns.get(canonical(name), name)]


def _panel(cohort: Cohort, levels: dict[str, list[str]]) -> Panel:
    blocks = []
    for name, own in levels.items():
        column = covariate_column(cohort, name)
        block = (
            cohort.age[:, None]
            if column.name == cohort.role_columns.get("age") and own == [""]
            else encode(column, own)
        )
        blocks.append(block if own == [""] else np.where(block.any(axis=1, keepdims=True), block, np.nan))
    owners = np.repeat(np.arange(len(blocks)), [block.shape[1] for block in blocks])
    return Panel(
        cohort.ids,
        list(levels),
        Features(np.hstack(blocks), owners),
        [level for own in levels.values() for level in own],
    )


FEATURE_SET = Covariates()
