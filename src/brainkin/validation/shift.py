"""How a validation's cohort differs from the one that trained the model."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from brainkin.common.wording import listed
from brainkin.report import exhibit
from brainkin.report.drawing import BLUE, GREY, RED, panels, short
from brainkin.report.sheets import Sheet, count_of, number, summed_up

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from brainkin.validation.report import Validated

LARGE_SHIFT = 0.5
MOST_SHOWN, MOST_NAMED = 25, 6


@dataclass(frozen=True)
class Measure:
    name: str
    training: np.ndarray
    here: np.ndarray
    is_category: bool = False  # whose values are 0 and 1

    @property
    def shift(self) -> float:
        """The standardised mean difference."""
        spread = np.sqrt((self.training.var() + self.here.var()) / 2)
        return float((self.here.mean() - self.training.mean()) / spread) if spread else 0.0

    def cell(self, values: np.ndarray) -> str:
        return count_of(int(values.sum()), len(values)) if self.is_category else summed_up(values)


def measures(found: Validated) -> list[Measure]:
    old, new, roles = found.training, found.design, found.study.role_columns
    each = [(f"Class: {name}", old.classes == at, new.classes == at, True) for at, name in enumerate(found.class_names)]
    was, now = (np.where(own.sex == "", np.nan, own.sex == "F") for own in (old, new))
    each += [("Age", old.age, new.age, False), ("Sex: F", was, now, True)]
    seen = {name.casefold() for role in ("age", "sex") if role in roles for name in (role, roles[role])}
    for ours, theirs in zip(found.training_panels, found.panels, strict=True):
        columns = zip(
            ours.column_names, ours.features.values.T, theirs.features.values.T, map(bool, ours.levels), strict=True
        )
        each += [own for own in columns if own[0].partition(":")[0].casefold() not in seen]
    known = (
        Measure(name, 1.0 * a[np.isfinite(a)], 1.0 * b[np.isfinite(b)], is_category) for name, a, b, is_category in each
    )
    return [own for own in known if len(own.training) and len(own.here)]


def cautions(found: Validated) -> list[str]:
    large = [
        own.name for own in sorted(measures(found), key=lambda own: -abs(own.shift)) if abs(own.shift) > LARGE_SHIFT
    ]
    far = sum(bool(row.is_far) for row in found.own.rows)
    said = [f"The cohorts differ by over half a standard deviation in {listed(large[:MOST_NAMED])}."] if large else []
    if unadjusted := sum(bool(row.assessment.unadjusted) for row in found.own.rows):
        said.append(
            f"{unadjusted:,} rows have a site or other covariate that is new to the model, and are not adjusted for it."
        )
    return said + [f"{far:,} of {len(found.own.rows):,} rows are far from everyone in training."] * (
        far > len(found.own.rows) / 20
    )


@exhibit.figure(
    "How this cohort differs from the training cohort",
    "The difference in means, in standard deviations. Past a half (red), the model is being asked about other people "
    "than it knows, or a column is measured differently.",
    part=exhibit.ASKED,
)
def shift(found: Validated) -> Figure:
    shown = sorted(measures(found), key=lambda own: -abs(own.shift))[:MOST_SHOWN]
    figure, (axes,) = panels(1, 1, 0.7 + 0.22 * len(shown))
    shifts = np.array([own.shift for own in shown])
    axes.barh(range(len(shown)), shifts, 0.6, color=np.where(np.abs(shifts) > LARGE_SHIFT, RED, BLUE))
    axes.axvline(0, color=GREY, linewidth=1)
    axes.set_yticks(range(len(shown)), [short(own.name, 40) for own in shown])
    reach = max(1, 1.1 * np.abs(shifts).max())
    axes.set(
        xlim=(-reach, reach), ylim=(len(shown) - 0.4, -0.6), xlabel="This cohort minus training, in standard deviations"
    )
    return figure


@exhibit.table(
    "The two cohorts",
    "Mean ± standard deviation, or n (%), over the rows that have a value.",
    part=exhibit.ASKED,
    is_folded=True,
)
def cohorts(found: Validated) -> Sheet:
    rows = [
        [own.name, own.cell(own.training), own.cell(own.here), number(own.shift, 2, sign="+")]
        for own in measures(found)
    ]
    return Sheet(["Measure", "Training", "This cohort", "Standardised difference"], rows)
