"""The study of those who have both a scan and biomarkers. Nobody asks for it, so what stops it is only a note."""

import numpy as np

from brainkin.biomarkers.leaks import find_leaks
from brainkin.biomarkers.panel import Panel
from brainkin.inputs.checked import Inputs
from brainkin.inputs.mri import size_problems
from brainkin.settings import METHODS

# Plus-2-take-away-1 over N×N matrices costs the cube of the number of features.
MAX_BIOMARKERS = 40


def add_fused_study(inputs: Inputs, panel: Panel) -> None:
    scanned = inputs.cohorts["mri"]
    cohort = scanned.only(np.isin(scanned.ids, panel.ids), "no biomarkers")
    if len(panel.names) > MAX_BIOMARKERS:
        inputs.notes.append(f"The fused study was not run: it takes at most {MAX_BIOMARKERS} biomarkers.")
    elif size_problems(cohort, inputs.mri):
        inputs.notes.append(f"The fused study was not run: only {len(cohort)} rows have both a scan and biomarkers.")
    elif find_leaks(panel.of(cohort.ids), cohort)[0]:
        inputs.notes.append("The fused study was not run: among the scanned people, a biomarker gives the class away.")
    else:
        inputs.cohorts["fused"] = cohort
        inputs.methods["fused"] = METHODS["fused"]
