"""Age and sex."""

import numpy as np

from brainkin.cohort.people import Cohort
from brainkin.config.settings import Settings
from brainkin.errors import Problems
from brainkin.features.feature_set import TableFeatures, Unread
from brainkin.features.measurements import Panel
from brainkin.features.strays import check_strays, is_confirmed
from brainkin.learning.data import Features


class Demographics(TableFeatures):
    name = "demographics"

    def encode(self, cohort: Cohort, settings: Settings, problems: Problems) -> Panel:
        if "age" in cohort.role_columns and settings.classifies:
            column = cohort.table[cohort.role_columns["age"]]
            check_strays([] if is_confirmed(column, settings.confirmed) else [(column, cohort.age)], problems)
        return _panel(cohort, np.setdiff1d(cohort.sex, [""])[1:].tolist())

    def encode_new(self, cohort: Cohort, known: Panel, problems: Problems) -> tuple[Panel, Unread]:
        return _panel(cohort, known.levels[1:]), {}


def _panel(cohort: Cohort, sexes: list[str]) -> Panel:
    """Each of `sexes` gets a column. The one that sorts first needs none."""
    sex = cohort.sex[:, None]
    values = np.column_stack([cohort.age, np.where(sex == "", np.nan, sex == np.array(sexes, str))])
    features = Features(values, np.array([0] + [1] * len(sexes)))
    return Panel(cohort.ids, ["age", "sex"][: features.count], features, ["", *sexes])


FEATURE_SET = Demographics()
