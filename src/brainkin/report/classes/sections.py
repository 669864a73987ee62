"""The report of a study of classes."""

from importlib import import_module

from brainkin.common.wording import listed
from brainkin.report.classes import figures, map_figures, narrative, person, tables
from brainkin.report.exhibit import Exhibit
from brainkin.report.sections import Sections
from brainkin.studies.study import Study

PAPERS = "brainkin.papers.catalogue"
TERMS = {
    "Balanced accuracy": "The share of each class that was called rightly, averaged over the classes, so that a large "
    "class cannot hide a small one.",
    "AUC": "The chance that a person of a class scores higher for it than a person of another does. Guessing gives "
    "0.5, and perfection 1.",
    "Share": "A class's part of a person's vote. Where a method balances the classes, as the defaults do, a share is "
    "the chance of that class if all were equally common. It is not the risk in a clinic, which also depends on how "
    "common each class is there.",
    "Call": "Positive if the positive classes' share reaches the study's threshold. It can differ from the predicted "
    "class, which is the likeliest.",
    "Sensitivity, specificity": "The share of positive people who are caught, and of the others who are cleared.",
    "Predictive value": "The chance that a positive call, or a negative one, is right.",
    "Brier score": "The mean squared gap between a predicted risk and what was true.",
}


def _study_exhibits(study: Study) -> list[Exhibit]:
    maps = [map_figures.group_differences, map_figures.group_peaks, map_figures.likeness] * (study.name == "mri")
    return [figures.reliance, tables.importance, *maps, *import_module(PAPERS).BY_STUDY[study.name]]


SECTIONS = Sections(
    aim=lambda found: f"tell {listed(found.class_names)} apart",
    title=lambda found: f"Telling {listed(found.class_names)} apart",
    outcome=narrative.outcome,
    headline=narrative.headline,
    exhibits=[
        figures.accuracy,
        figures.roc,
        tables.results,
        tables.clinical,
        tables.held_equal,
        tables.differences,
        tables.sites,
        figures.confusion,
        tables.classes,
    ],
    study_exhibits=_study_exhibits,
    validation_exhibits=[tables.beside_cross_validation],
    confounds=narrative.confounds,
    conclusions=narrative.conclusions,
    cautions=narrative.cautions,
    evaluation=narrative.evaluation,
    terms=TERMS,
    people=tables.people,
    write_pages=person.write_pages,
)
