"""The columns that the config's `biomarkers` section chooses."""

import numpy as np

from brainkin.cohort.people import Cohort
from brainkin.common.wording import first_few
from brainkin.config.settings import Settings
from brainkin.errors import InputError, Problems
from brainkin.features.encoding import encode, read_panel, unreadable
from brainkin.features.feature_set import TableFeatures, Unread
from brainkin.features.measurements import Panel

MOST_STRANGERS = 3


class BiomarkerFeatures(TableFeatures):
    name = "biomarkers"
    subsets_section = "biomarkers"

    def encode(self, cohort: Cohort, settings: Settings, problems: Problems) -> Panel | None:
        return read_panel(cohort, settings.biomarkers, settings.confirmed, problems) if settings.biomarkers else None

    def encode_new(self, cohort: Cohort, known: Panel, problems: Problems) -> tuple[Panel, Unread] | None:
        if absent := [name for name in known.names if name not in cohort.table]:
            # Age and sex alone are a description of a scanned person, not an attempt at biomarkers.
            if set(known.names) - set(absent) - set(cohort.role_columns.values()):
                lacking = f"{cohort.table.name} lacks the columns {', '.join(absent)}"
                problems.add(f"{lacking}. Add them, blank where not measured. A config can `rename` its own.")
            return None
        values, unread = np.full((len(cohort), len(known.levels)), np.nan), {}
        for feature, name in enumerate(known.names):
            columns = known.features.columns([feature])
            levels = [known.levels[column] for column in columns]
            with problems.collected():
                column = cohort.table[name]
                faults = unread[name] = unreadable(column, levels)
                if len(faults) > max(len(cohort) / 2, MOST_STRANGERS):  # The whole column is coded in another way.
                    said = [f"{column.places[row]}: {fault}." for row, fault in faults.items()]
                    raise InputError(*first_few(said, name))
                if faults:
                    column = column.with_cells(["" if row in faults else cell for row, cell in enumerate(column.cells)])
                values[:, columns] = encode(column, levels, known.features.values[:, columns])
        return known.with_values(values, cohort.ids), unread


FEATURE_SET = BiomarkerFeatures()
