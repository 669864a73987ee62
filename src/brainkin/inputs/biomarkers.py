"""Who is in the biomarker study, and with which features."""

import itertools
from dataclasses import replace

import numpy as np

from brainkin.biomarkers.encoding import read_panel
from brainkin.biomarkers.leaks import find_leaks
from brainkin.biomarkers.panel import Panel
from brainkin.cohort.people import Cohort
from brainkin.cohort.sizes import class_size_problems
from brainkin.errors import InputError, Problems
from brainkin.inputs.checked import Inputs
from brainkin.learning.search import BACKWARD_LIMIT, EXHAUSTIVE_LIMIT
from brainkin.settings import Biomarkers
from brainkin.subsets import subset_problems

MAX_ROWS = 200_000
LEAST_TO_VALIDATE = 3
# Eight rows for seven neighbours, after the inner split has taken its fifth.
LEAST_FOR_SMOTE = 10


def add_biomarker_study(inputs: Inputs, settings: Biomarkers, cohort: Cohort, problems: Problems) -> None:
    if len(cohort) > MAX_ROWS:
        raise InputError(f"The biomarker study has {len(cohort):,} rows, past the limit of {MAX_ROWS:,}. See `select`.")
    panel = read_panel(cohort, settings, problems) if len(cohort) else None
    if panel:
        refusals, flags = find_leaks(panel, cohort)
        problems.add(*refusals, *subset_problems(settings.subsets, panel.names))
        inputs.notes += panel.notes + flags
        cohort = cohort.only(np.count_nonzero(~panel.missing, axis=1) > 0, "no biomarkers")
        inputs.panel = panel.of(cohort.ids)
    inputs.cohorts["biomarkers"] = cohort
    inputs.methods["biomarkers"] = list(settings.methods)
    need = {f"validation inside it needs {LEAST_TO_VALIDATE}": LEAST_TO_VALIDATE}
    if too_small := class_size_problems("biomarkers", cohort, settings.folds, need):
        problems.add(*too_small)
    elif inputs.panel and "smote_knn" in settings.methods:
        _check_for_smote_knn(inputs, settings, inputs.panel, problems)


def _check_for_smote_knn(inputs: Inputs, settings: Biomarkers, panel: Panel, problems: Problems) -> None:
    """The published method takes complete rows only."""
    lacking = [", ".join(itertools.compress(panel.names, row)) for row in panel.missing.tolist()]
    everyone = replace(inputs.cohorts["biomarkers"], excluded=[])
    complete = everyone.without([f"missing {names}" if names else "" for names in lacking])
    inputs.incomplete = complete.excluded
    least = LEAST_FOR_SMOTE if "smote" in settings.sampling else LEAST_TO_VALIDATE
    need = {f"`smote_knn` with `sampling: {settings.sampling}` needs {least}": least}
    problems.add(*class_size_problems("biomarkers", complete, settings.folds, need, " with complete rows"))
    if len(panel.names) > EXHAUSTIVE_LIMIT:
        inputs.notes.append(
            f"With {len(panel.names)} features, more than {EXHAUSTIVE_LIMIT}, the exhaustive ranking of subsets "
            "gives way to the wrapper searches."
        )
    if len(panel.names) > BACKWARD_LIMIT:
        inputs.notes.append(f"With more than {BACKWARD_LIMIT} features, backward elimination is not run.")
