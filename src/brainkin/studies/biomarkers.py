"""Who is in the biomarker study, and in that of biomarkers and scans together."""

from dataclasses import replace

import numpy as np

from brainkin.cohort.people import Cohort
from brainkin.common.schemes import feature_names
from brainkin.config.settings import Settings
from brainkin.errors import InputError, Problems
from brainkin.features.encoding import assay_limit_notes
from brainkin.features.measurements import Panel
from brainkin.outcomes.registry import methods_for
from brainkin.studies.enrolment import enrol
from brainkin.studies.inputs import Enrolment
from brainkin.studies.row_checks import find_leaks, row_problems
from brainkin.studies.study import subset_problems

MAX_ROWS = 200_000
# Plus-2-take-away-1 over N×N matrices costs the cube of the number of features.
MAX_SSO_BIOMARKERS = 40


def check_size(cohort: Cohort) -> None:
    if len(cohort) > MAX_ROWS:
        raise InputError(f"The biomarker study has {len(cohort):,} rows, past the limit of {MAX_ROWS:,}. See `select`.")


def biomarker_study(settings: Settings, cohort: Cohort, panels: dict[str, Panel], problems: Problems) -> Enrolment:
    features, notes = [], []
    if panel := panels.get("biomarkers"):
        refusals, flags = find_leaks(panel, cohort)
        problems.add(*refusals, *subset_problems(settings.biomarker_section.subsets, panel.names))
        features, notes = panel.names, assay_limit_notes(cohort, panel) + flags
        cohort = cohort.only(panel.is_measured, "no biomarkers", cohort.table[panel.names[0]])
        if len(cohort) and not problems.found:  # A faulty cell or id would make these findings false.
            problems.add(*row_problems(cohort, panel.of(cohort.ids), settings.confirmed))
    enrolled = enrol("biomarkers", settings, cohort, features, panels, problems)
    return replace(enrolled, notes=notes + enrolled.notes)


def fused_study(settings: Settings, scanned: Cohort, panels: dict[str, Panel]) -> Enrolment:
    panel, too_small = panels["biomarkers"], Problems()
    cohort = scanned.only(np.isin(scanned.ids, panel.ids[panel.is_measured]), "no biomarkers")
    is_wide, features = len(panel.names) > MAX_SSO_BIOMARKERS, feature_names(settings.mri_section.scheme)
    pairwise = [name for name, method in methods_for(settings, "fused").items() if method.is_pairwise]
    enrolled = enrol("fused", settings, cohort, features, panels, too_small, without=pairwise if is_wide else ())
    if not (enrolled.study and enrolled.study.methods):
        reason = f"without `auto`, it takes at most {MAX_SSO_BIOMARKERS} biomarkers"
    elif too_small.found:
        reason = f"only {len(cohort)} rows have both a scan and biomarkers"
    elif find_leaks(panel.of(cohort.ids), cohort)[0]:
        reason = "among the scanned people, a biomarker gives the class away"
    else:
        return enrolled
    return Enrolment(cohort, notes=[f"The fused study was not run: {reason}."])
