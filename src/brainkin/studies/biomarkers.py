"""Who is in the biomarker study."""

from dataclasses import replace

from brainkin.cohort.people import Cohort
from brainkin.config.settings import Settings
from brainkin.errors import InputError, Problems
from brainkin.features.encoding import assay_limit_notes
from brainkin.features.measurements import Panel
from brainkin.studies.enrolment import enrol
from brainkin.studies.inputs import Enrolment
from brainkin.studies.leaks import find_leaks
from brainkin.studies.row_checks import row_problems
from brainkin.studies.subsets import subset_problems

MAX_ROWS = 200_000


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
