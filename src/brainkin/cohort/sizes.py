"""Whether the classes are large enough for the folds and the method."""

from collections.abc import Mapping

import numpy as np

from brainkin.cohort.people import Cohort
from brainkin.learning.folds import fewest_in_training, strata


def class_size_problems(
    study: str, cohort: Cohort, n_folds: int, needs: Mapping[str, int], kind: str = ""
) -> list[str]:
    """Each class must reach every fold. `needs` gives each reason for a least number of people in a training set."""
    if "class" not in cohort.role_columns:
        return []
    if len(cohort.class_names) < 2:
        return [f"{study}: column {cohort.role_columns['class']} holds fewer than two classes among the selected rows."]
    problems = []
    sizes = np.bincount(strata(cohort.people, cohort.classes)[1], minlength=len(cohort.class_names))
    for number, (name, size) in enumerate(zip(cohort.class_names, sizes.tolist(), strict=True)):
        counted, training = f"{study}: class {name} has {size} people{kind}", fewest_in_training(size, n_folds)
        if changed := len(set(cohort.people[cohort.classes == number])) - size:
            counted += f" (not counting {changed} with a rarer class at another visit)"
        if size < n_folds:
            problems.append(f"{counted}, too few for {n_folds} folds. Lower `{study}.folds`, or merge classes.")
        problems += [
            f"{counted}, which leaves {training} in a training set, but {reason}. Change that, or merge classes."
            for reason, least in needs.items()
            if size and training < least
        ]
    return problems
