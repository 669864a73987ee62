"""What the exhibits of classes ask of their evidence."""

from brainkin.outcomes.classes.clinical import OperatingPoint
from brainkin.outcomes.classes.outcome import Classes
from brainkin.outcomes.classes.summary import MethodSummary
from brainkin.report.evidence import Evidence

Classified = Evidence[MethodSummary]


def classes_of(found: Classified) -> Classes:
    assert isinstance(found.study.outcome, Classes)
    return found.study.outcome


def chance(found: Classified) -> float:
    """The balanced accuracy of guessing. Another cohort may lack one of the model's classes."""
    return 1 / len(found.summary[found.lead].sensitivity)


def is_permuted(found: Classified) -> bool:
    return any(own.null_scores for own in found.summary.values())


def operating_point(found: Classified) -> OperatingPoint | None:
    figures = found.summary[found.lead].clinical
    return figures.at_threshold if figures else None
