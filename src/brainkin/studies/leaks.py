"""Features that give the class away."""

import numpy as np

from brainkin.cohort.people import Cohort
from brainkin.features.measurements import Panel
from brainkin.learning.metrics import auc

# A code has few values. A measurement that parts the classes cleanly has many, and is flagged rather than refused.
CODES_PER_CLASS = 3
SUSPICIOUS_AUC = 0.99
SUSPICIOUS_PURITY = 0.95


def find_leaks(panel: Panel, cohort: Cohort) -> tuple[list[str], list[str]]:
    """The features to refuse, and those to flag, each as a message."""
    refusals, flags = [], []
    present, n_classes = np.unique(cohort.classes), len(cohort.class_names)
    if len(present) < 2:
        return [], []
    for feature, (name, missing) in enumerate(zip(panel.names, panel.missing.T, strict=True)):
        if absent := [cohort.class_names[number] for number in present if missing[cohort.classes == number].all()]:
            refusals.append(f"The feature {name} is missing for all of {' and '.join(absent)}. Leave it out.")
            continue
        values = panel.features.values[:, panel.features.columns([feature])][~missing]
        classes = cohort.classes[~missing]
        # A feature of several columns has a one in exactly one of them.
        codes = np.unique(values[:, 0], return_inverse=True)[1] if values.shape[1] == 1 else values.argmax(axis=1)
        counts = np.zeros((codes.max() + 1, n_classes))
        np.add.at(counts, (codes, classes), 1)
        counts = counts[counts.any(axis=1)]
        is_code = len(counts) <= min(CODES_PER_CLASS * n_classes, len(codes) / 3)
        purity = (counts / np.maximum(counts.sum(axis=0), 1)).max(axis=1).sum() / len(present)
        separation = max(abs(auc(column, classes == number) - 0.5) + 0.5 for column in values.T for number in present)
        if is_code and (np.count_nonzero(counts, axis=1) == 1).all():
            refusals.append(f"The feature {name} is a recoding of the class: each value has one class. Leave it out.")
        elif separation >= SUSPICIOUS_AUC or (is_code and purity >= SUSPICIOUS_PURITY):
            flags.append(
                f"{name} alone tells a class apart almost perfectly. Check that it is not derived from the class."
            )
    return refusals, flags
