"""The study of those who have both a scan and biomarkers. Nobody asks for it, so what stops it is only a note."""

import numpy as np

from brainkin.cohort.people import Cohort
from brainkin.config.settings import Settings
from brainkin.errors import Problems
from brainkin.features.measurements import Panel
from brainkin.outcomes.registry import methods_for
from brainkin.schemes import feature_names
from brainkin.studies.enrolment import enrol
from brainkin.studies.inputs import Enrolment
from brainkin.studies.leaks import find_leaks

# Plus-2-take-away-1 over N×N matrices costs the cube of the number of features.
MAX_SSO_BIOMARKERS = 40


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
