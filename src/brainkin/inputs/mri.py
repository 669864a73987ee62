"""Who is in the MRI study, and where their scans are."""

from pathlib import Path

import numpy as np

from brainkin.cohort.draw import balanced_draw
from brainkin.cohort.people import Cohort
from brainkin.cohort.sizes import class_size_problems
from brainkin.errors import Problems
from brainkin.inputs.checked import Inputs
from brainkin.mri.sources import find_atlases, find_sources, with_scans
from brainkin.schemes import feature_names
from brainkin.settings import Mri
from brainkin.subsets import subset_problems

MAX_SCANS = 3_000


def add_mri_study(inputs: Inputs, cohort: Cohort, problems: Problems) -> None:
    mri = inputs.mri
    problems.add(*subset_problems(mri.subsets, feature_names(mri.scheme)), *_template_problems(mri))
    with problems.collected():
        inputs.atlases = find_atlases(mri.atlas_table) if mri.atlas_table else []
    cohort = with_scans(cohort, mri)
    if mri.draw and mri.methods:
        cohort = balanced_draw(_with_scan_files(inputs, cohort, problems), mri.draw, inputs.settings.seed)
    inputs.cohorts["mri"] = cohort
    if not 2 <= len(cohort) <= MAX_SCANS:
        problems.add(f"The MRI study has {len(cohort)} scans. It takes from 2 to {MAX_SCANS:,}; see `select`.")
        return
    inputs.sources = find_sources(cohort, mri, _scan_folders(inputs), problems)
    if mri.methods:
        problems.add(*size_problems(cohort, mri))
        inputs.methods["mri"] = list(mri.methods)
        if "volumes" in mri.methods and _can_use_age_and_sex(cohort):
            inputs.methods["mri"].append("age_sex")


def size_problems(cohort: Cohort, mri: Mri) -> list[str]:
    majority = max(mri.k // 2 + 1, 2)
    return class_size_problems("mri", cohort, mri.folds, {f"k = {mri.k} needs {majority}": majority})


def lacks_files(inputs: Inputs) -> bool:
    return not all(path.is_file() for source in inputs.sources + inputs.atlases for path in source.files)


def check_scans(inputs: Inputs, problems: Problems) -> None:
    from brainkin.mri.checking import check_sources  # Loads the image libraries, which planning does without.

    check_sources(inputs.sources, inputs.mri, problems)
    check_sources(inputs.atlases, inputs.mri.for_atlases(), problems)


def _scan_folders(inputs: Inputs) -> list[Path]:
    settings = inputs.settings
    if settings.simulate:
        return [inputs.layout.simulated]
    return [settings.folder, *(table.parent for table in settings.tables)]


def _with_scan_files(inputs: Inputs, cohort: Cohort, problems: Problems) -> Cohort:
    """ADNI's table lists many more visits than anyone downloads."""
    if inputs.settings.simulate:
        return cohort
    sources = find_sources(cohort, inputs.mri, _scan_folders(inputs), problems)
    absent = {source.id for source in sources if not source.t1w.exists()}
    return cohort.only([name not in absent for name in cohort.ids], "no scan file")


def _can_use_age_and_sex(cohort: Cohort) -> bool:
    columns = cohort.role_columns
    is_the_class = columns.get("class") in (columns.get("age"), columns.get("sex"))
    return bool(np.isfinite(cohort.age).any() and (cohort.sex != "").any() and not is_the_class)


def _template_problems(mri: Mri) -> list[str]:
    template = mri.registration.template
    if template and not template.is_file():
        return [f"The template {template} does not exist. `brainkin template` builds one."]
    if mri.registration.route == "template" and not template and not mri.uses_mni:
        return [
            f"With `align: {mri.align}` the scans are not in MNI space, so this route needs their own template. "
            "Build it with `brainkin template`, and name it in `mri.registration.template`."
        ]
    return []
