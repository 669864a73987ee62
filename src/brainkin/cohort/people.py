"""The rows of a study: who they are, their classes, and who was left out."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from brainkin.tables.joins import NO_ROW
from brainkin.tables.table import Column, Table

EXCLUDED = "excluded in the config"


@dataclass(frozen=True)
class Cohort:
    """Rows sorted by id, so that their order in the file changes nothing."""

    table: Table
    ids: np.ndarray
    people: np.ndarray
    class_names: list[str]
    classes: (
        np.ndarray
    )  # UNKNOWN until the outcome is read. One that is no class sorts the rows into some, to stratify by.
    targets: np.ndarray  # (row, column), such as a time and an event; with no columns, if the classes are the outcome
    age: np.ndarray  # NaN where missing
    sex: np.ndarray  # "" where missing
    site: np.ndarray  # likewise
    excluded: list[tuple[str, str]]  # id and reason
    role_columns: dict[str, str]  # the table's name for each of id, person, class, age, sex and site that it has
    notes: list[str] = field(default_factory=list)  # what a reader of the results should know

    def __len__(self) -> int:
        return len(self.ids)

    @property
    def is_simulated(self) -> bool:
        return "simulated" in self.table and "yes" in self.table["simulated"].tokens

    def without(self, reasons: Sequence[str]) -> Cohort:
        """Leave out each row that has a reason."""
        if not any(reasons):
            return self
        kept = np.flatnonzero([not reason for reason in reasons])
        left_out = [(str(name), reason) for name, reason in zip(self.ids, reasons, strict=True) if reason]
        arrays = {
            name: getattr(self, name)[kept] for name in ("ids", "people", "classes", "targets", "age", "sex", "site")
        }
        return replace(self, table=self.table.take(kept), excluded=self.excluded + left_out, **arrays)

    def only(self, is_kept: Iterable[bool], otherwise: str, column: Column | None = None) -> Cohort:
        """Leave out the other rows for one reason, which also says if `column` is blank for want of a joined row."""
        places = column.places if column else [""] * len(self)
        reasons = (f"{otherwise}: {place}" if place.startswith(NO_ROW) else otherwise for place in places)
        return self.without(["" if kept else reason for kept, reason in zip(is_kept, reasons, strict=True)])


def kind_of_reason(reason: str) -> str:
    """Without the row's own value, as in "not selected: VISCODE is bl", so that reasons can be counted."""
    if reason.startswith(EXCLUDED):
        return EXCLUDED  # The rest is the user's own text, which may say who it was.
    return re.sub(r"^missing .* (\(\w+ only\))$", r"missing a value \1", reason).partition("; ")[0].partition(" is ")[0]
