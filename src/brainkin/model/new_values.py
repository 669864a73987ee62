"""Whether a new person's values are enough to classify by, and believable beside the training people's."""

from dataclasses import dataclass, field

import numpy as np

from brainkin.features import strays
from brainkin.features.measurements import Panel
from brainkin.tables.cells import matching

# A person needs half of the features, or as many as nine in ten training people had, if that is fewer.
LEAST_SHARE, TRAINING_QUANTILE = 0.5, 0.1
# Unusual is beyond every training value, by this share of their range.
UNUSUAL_MARGIN = 0.1
TOO_LITTLE = "too little data"


@dataclass
class Assessment:
    reasons: list[str] = field(default_factory=list)  # why no class can be given
    imputed: list[str] = field(default_factory=list)
    unusual: list[str] = field(default_factory=list)
    impossible: list[str] = field(default_factory=list)
    unadjusted: list[str] = field(default_factory=list)  # why, for each covariate that training cannot allow for

    def add_unread(self, faults: dict[str, str], *, is_covariate: bool) -> None:
        """`faults` are by feature. An unknown category costs the class, but a new site only the adjustment."""
        self.imputed = [name for name in self.imputed if name not in faults]
        if is_covariate:
            self.unadjusted += faults.values()
        elif faults:
            self.reasons = list(faults.values())

    def __add__(self, other: Assessment) -> Assessment:
        return Assessment(*(own + vars(other)[name] for name, own in vars(self).items()))


def assess(new: Panel, known: Panel, confirmed: list[str], *, may_lack_all: bool = False) -> list[Assessment]:
    """One for each of the new rows. The values of the `confirmed` features are true, however odd."""
    found = [Assessment(imputed=[known.names[at] for at in np.flatnonzero(row)]) for row in new.missing]
    suspects: list[list[tuple[str, float, tuple[float, float]]]] = [[] for _ in found]
    columns = zip(
        known.features.feature_of_column, known.levels, known.features.values.T, new.features.values.T, strict=True
    )
    for feature, level, usual, values in columns:
        name, usual = known.names[feature], np.unique(usual[np.isfinite(usual)])
        if level or len(usual) < 2:
            continue
        is_confirmed = any(matching(pattern, [name]) for pattern in confirmed)
        margin = UNUSUAL_MARGIN * (usual[-1] - usual[0])
        for row in np.flatnonzero((values < usual[0]) | (values > usual[-1])):
            if is_stray := not is_confirmed and strays.is_impossible(values[row], usual):
                suspects[row].append((name, values[row], (usual[0], usual[-1])))
            if is_stray or not usual[0] - margin <= values[row] <= usual[-1] + margin:
                found[row].unusual.append(name)
    for assessment, own in zip(found, suspects, strict=True):
        for name, value, (low, high) in own:
            if not strays.could_be_true(np.array([value]), (low, high), len(own), len(known.names)):
                assessment.impossible.append(name)
                assessment.reasons.append(
                    f"{name} is {value:g}, where training values run from {low:g} to {high:g}: "
                    "it may be in another unit, or a code for a missing value"
                )
    n = len(known.names)
    least = max(min(LEAST_SHARE * n, np.quantile(n - known.missing.sum(axis=1), TRAINING_QUANTILE)), 1)
    for assessment in found:
        if (count := n - len(assessment.imputed)) < least and not may_lack_all:
            assessment.reasons.append(
                f"{TOO_LITTLE}: {count} of {n} features, where at least {np.ceil(least):.0f} are needed"
            )
    return found
