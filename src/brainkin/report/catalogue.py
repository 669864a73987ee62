"""The exhibits of each study, in the report's order."""

from dataclasses import replace
from importlib import import_module

from brainkin.report import cohort_tables, evidence_figures, evidence_tables, map_figures
from brainkin.report.exhibit import Exhibit
from brainkin.results.plan import Plan
from brainkin.studies.study import Study

# These need no more than `Evidence`, so a validation has them too.
EVIDENCE = [
    cohort_tables.demographics,
    cohort_tables.missing,
    evidence_figures.accuracy,
    evidence_figures.roc,
    evidence_tables.results,
    evidence_tables.clinical,
    evidence_tables.held_equal,
    evidence_tables.differences,
    evidence_tables.sites,
    evidence_figures.confusion,
    evidence_tables.classes,
]
IMPORTANCE = [evidence_figures.reliance, evidence_tables.importance]
BY_STUDY = {"mri": [map_figures.group_differences, map_figures.group_peaks, map_figures.likeness]}
# Modules with a `BY_STUDY` of their own, whose exhibits follow these.
MODULES = ["brainkin.papers.catalogue"]


def exhibits(plan: Plan) -> list[Exhibit]:
    lists = [BY_STUDY, *(import_module(module).BY_STUDY for module in MODULES)]
    return [
        exhibit
        for name, study in plan.studies.items()
        for listed in (EVIDENCE, IMPORTANCE, *(own.get(name, []) for own in lists))
        for exhibit in those_for(study, listed)
    ]


def those_for(study: Study, listed: list[Exhibit]) -> list[Exhibit]:
    return [replace(exhibit, study=study.name) for exhibit in listed if exhibit.when(study)]
