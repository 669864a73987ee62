"""What every study checks: that its methods exist, and that its classes are large enough for them."""

import itertools
from collections.abc import Collection
from dataclasses import replace

import numpy as np

from brainkin.cohort.people import Cohort
from brainkin.cohort.sizes import class_size_problems, sites_to_leave_out
from brainkin.common.wording import first_of
from brainkin.config.settings import Biomarkers, Mri, Settings
from brainkin.errors import Problems
from brainkin.features.measurements import Panel
from brainkin.methods.fold import complete_rows
from brainkin.methods.method import Method
from brainkin.methods.registry import all_methods
from brainkin.outcomes.registry import asked_for, methods_for
from brainkin.studies.inputs import Enrolment, Exclusion
from brainkin.studies.study import Study

MOST_NAMED = 10
# Each study's title, and the part of the config that sets its folds and subsets.
STUDIES = {
    "mri": ("MRI study", "mri"),
    "biomarkers": ("Biomarker study", "biomarkers"),
    "fused": ("MRI and biomarkers together", "mri"),
}


def method_name_problems(settings: Settings) -> list[str]:
    def unknown(key: str, names: list[str], methods: list[Method]) -> list[str]:
        known = list(dict.fromkeys(method.name for method in methods))
        choices = ", ".join(map(repr, known))
        return [f"Config: `{key}` holds {name!r}, which is none of {choices}." for name in names if name not in known]

    permuted = [] if isinstance(settings.permutations, int) else list(settings.permutations)
    problems = unknown("permutations", permuted, all_methods())
    for name in STUDIES:
        if (section := getattr(settings, name, None)) and not _has_default_methods(section):
            offered = [method for method in methods_for(settings, name).values() if not method.runs_if]
            problems += unknown(f"{name}.methods", section.methods, offered)
    if settings.mri and not settings.mri.scheme:
        known = methods_for(settings, "mri")
        problems += [
            f"Config: the method {name} needs labels, so does not go with `labels: none`."
            for name in settings.mri.methods
            if name in known and {"divergences", "volumes"} & set(known[name].needs)
        ]
    return problems


def enrol(
    name: str,
    settings: Settings,
    cohort: Cohort,
    features: list[str],
    panels: dict[str, Panel],
    problems: Problems,
    without: Collection[str] = (),
) -> Enrolment:
    """`features` are the names that the study's subsets pick from."""
    title, section_name = STUDIES[name]
    section: Mri | Biomarkers = getattr(settings, section_name)
    is_configured, known = name == section_name, methods_for(settings, name)
    chosen = [method for method in section.methods if method in known] if is_configured else []
    chosen += [method.name for method in known.values() if method.runs_if and method.runs_if(section.methods)]
    chosen = [method for method in chosen if method not in without]
    complete = {
        method: _complete(cohort, panels[known[method].needs[0]])
        for method in chosen
        if complete_rows in known[method].build(settings).transforms and known[method].needs[0] in panels
    }

    def size_problems(method: str, usable: Cohort) -> list[str]:
        kind = " with complete rows" if len(usable) < len(cohort) else ""
        return class_size_problems(section_name, usable, section.folds, known[method].least_people(settings), kind)

    # A default method gives way if only missing values keep it from running, as they do in a wide panel.
    unfit = [
        method
        for method, usable in complete.items()
        if _has_default_methods(section) and size_problems(method, usable) and not size_problems(method, cohort)
    ]
    chosen = [method for method in chosen if method not in unfit]
    baseline_columns = settings.covariates or _demographics(cohort)
    baseline = None if not (chosen and baseline_columns) else "covariates" if settings.covariates else "age_sex"
    chosen += [baseline] if baseline else []
    least = max([2, *(count for method in chosen for count in known[method].least_people(settings).values())])
    site_names = {"site", cohort.role_columns.get("site", "site").casefold()}
    covariates = map(str.casefold, settings.covariates)
    study = Study(
        name=name,
        title=title,
        outcome=asked_for(settings).of(cohort, settings, problems),
        section=section_name,
        methods=chosen,
        features=features,
        pools=section.subsets,
        subsets=list(section.subsets) if is_configured else [],
        folds=section.folds,
        repeats=section.repeats,
        rows=len(cohort),
        class_names=cohort.class_names,
        role_columns=cohort.role_columns,
        n_numbers=panels["biomarkers"].levels.count("") if "biomarkers" in panels else 0,
        baseline=baseline,
        baseline_columns=baseline_columns,
        sites_left_out=sites_to_leave_out(cohort, least, is_adjusted=not site_names.isdisjoint(covariates)),
    )
    # A study that nobody configured takes whoever is in the others, so it has nobody of its own to account for.
    excluded = [Exclusion(row, name, reason) for row, reason in cohort.excluded if is_configured]
    for method in chosen:
        lacking = complete[method].excluded if method in complete else []
        excluded += [Exclusion(row, name, f"{reason} ({method} only)") for row, reason in lacking]
        problems.add(*size_problems(method, complete.get(method, cohort)))
    notes = [note for method in chosen for note in known[method].notes(len(features))]
    notes += [f"`{own}` is not run, since it takes complete rows only, and too few people have one." for own in unfit]
    return Enrolment(cohort, study, excluded, notes)


def _has_default_methods(section: Mri | Biomarkers) -> bool:
    """Of those, a study runs the ones that serve its outcome."""
    return section.methods == type(section).model_fields["methods"].default


def _demographics(cohort: Cohort) -> list[str]:
    """Those of age and sex in which the people differ; or neither, if one is the class."""
    columns, known = (
        cohort.role_columns,
        {"age": cohort.age[np.isfinite(cohort.age)], "sex": cohort.sex[cohort.sex != ""]},
    )
    is_the_class = columns.get("class") in (columns.get("age"), columns.get("sex"))
    return [name for name, values in known.items() if len(set(values)) > 1 and not is_the_class]


def _complete(cohort: Cohort, panel: Panel) -> Cohort:
    lacking = (list(itertools.compress(panel.names, row)) for row in panel.of(cohort.ids).missing.tolist())
    reasons = [f"missing {', '.join(first_of(names, MOST_NAMED))}" if names else "" for names in lacking]
    return replace(cohort, excluded=[]).without(reasons)
