"""What the report needs of any set of held-out predictions, from cross-validation or from another cohort."""

from abc import ABC, abstractmethod
from collections import Counter
from functools import cached_property
from typing import Any

import numpy as np
import scipy

from brainkin.cohort.people import kind_of_reason
from brainkin.config.settings import Settings
from brainkin.evaluation.design import Design
from brainkin.evaluation.out_of_fold import OutOfFold
from brainkin.features.measurements import Panel
from brainkin.outcomes.outcome import FittedStudy
from brainkin.studies.inputs import Exclusion
from brainkin.studies.study import Study


class Evidence[Figures = Any](ABC):
    study: Study
    settings: Settings
    design: Design
    summary: dict[str, Figures]  # by method
    excluded: list[Exclusion]
    fitted: FittedStudy | None = None  # in a validation, the model

    @abstractmethod
    def out_of_fold(self, method: str) -> OutOfFold: ...

    @property
    @abstractmethod
    def panels(self) -> list[Panel]:
        """The people's biomarkers and covariates, row by row."""

    @property
    def lead(self) -> str:
        return self.study.lead.name

    @property
    def class_names(self) -> list[str]:
        return self.study.class_names

    @property
    def is_simulated(self) -> bool:
        return bool(self.design.is_simulated)

    @property
    def is_external(self) -> bool:
        return self.out_of_fold(self.lead).is_external

    def title(self, method: str) -> str:
        return self.study.method(method).title

    @cached_property
    def first_rows(self) -> np.ndarray:
        """One for each person."""
        return np.unique(self.design.people, return_index=True)[1]

    @cached_property
    def class_sizes(self) -> dict[str, int]:
        """In people, for the classes that have any. Another cohort may lack some of the model's."""
        people, classes = self.design.people, self.design.classes
        return {self.class_names[number]: len(set(people[classes == number])) for number in np.unique(classes)}

    @cached_property
    def left_out(self) -> Counter[str]:
        """How many rows are not in the study, by the kind of reason."""
        return Counter(kind_of_reason(row.reason) for row in self.excluded if not row.is_from_one_method)

    def class_difference(self, values: np.ndarray) -> float:
        """The p-value for classes differing in a number or a category, from one row a person. NaN if untestable."""
        rows = self.first_rows if len(values) else self.first_rows[:0]
        rows = rows[values[rows] != "" if values.dtype.kind == "U" else np.isfinite(values[rows])]
        values, classes = values[rows], self.design.classes[rows]
        if len(set(classes)) < 2 or len(set(values)) < 2:
            return np.nan
        if values.dtype.kind == "U":
            return scipy.stats.chi2_contingency(scipy.stats.contingency.crosstab(classes, values).count).pvalue
        return scipy.stats.kruskal(*(values[classes == number] for number in set(classes))).pvalue
