"""The MRI paper's tables."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from brainkin.papers import published
from brainkin.papers.mri.selection import Selection
from brainkin.report import exhibit
from brainkin.report.findings import Findings
from brainkin.report.sheets import Sheet, Shown, number
from brainkin.studies.study import Study

CN, MCI, AD = range(3)


def two_class_rate(confusion: np.ndarray, first: int, second: int, third_counts_as: int) -> float:
    """Accuracy on two of three classes, when a prediction of the third is relabelled (the MRI paper's section 4.2)."""
    third = 3 - first - second
    right = confusion[first, first] + confusion[second, second] + confusion[third_counts_as, third]
    return float(right / confusion[[first, second]].sum())


def selections_of(found: Findings, method: str) -> list[Selection]:
    """What each fold chose, if the method selects among pairwise features."""
    return [fold.choice for fold in found.out_of_fold(method).folds if isinstance(fold.choice, Selection)]


def _runs_sso(study: Study) -> bool:
    return bool({"sso", "sso_published"} & set(study.methods))


def _is_like_the_paper(study: Study) -> bool:
    return _runs_sso(study) and published.has_papers_classes(study)


def _ours_and_published(found: Findings) -> Iterator[tuple[str, str, np.ndarray]]:
    for method, figures in found.summary.items():
        if method in published.MRI_CONFUSIONS or method in (found.lead, "sso_published"):
            yield "This cohort", found.title(method), np.array(figures.confusion)
    if published.has_papers_classes(found.study):
        for method, confusion in reversed(published.MRI_CONFUSIONS.items()):
            yield "Published", found.title(method), np.array(confusion)


@exhibit.table(
    "Confusion matrices, as in the paper",
    "The MRI paper's Table 2. Its 120 ADNI subjects are not listed, so its figures cannot be confirmed.",
    when=_runs_sso,
)
def confusion_matrices(found: Findings) -> Sheet:
    rows = [
        [source, title, name, *counts]
        for source, title, confusion in _ours_and_published(found)
        for name, counts in zip(found.class_names, confusion, strict=True)
    ]
    return Sheet(["Source", "Method", "True class", *(f"Called {name}" for name in found.class_names)], rows)


@exhibit.table(
    "Derived two-class rates",
    "The MRI paper's section 4.2: percent correct among two classes, when a prediction of the third is relabelled.",
    when=_is_like_the_paper,
)
def two_class_rates(found: Findings) -> Sheet:
    rates = {
        "CN v AD, MCI as CN": (CN, AD, CN),
        "CN v AD, MCI as AD": (CN, AD, AD),
        "CN v MCI, AD as MCI": (CN, MCI, MCI),
    }
    rows = [
        [source, title, *(number(100 * two_class_rate(confusion, *classes)) for classes in rates.values())]
        for source, title, confusion in _ours_and_published(found)
    ]
    return Sheet(["Source", "Method", *rates], rows)


@exhibit.table(
    "How often each feature was selected",
    "Percent of folds. With the MRI paper's classes, the last column ranks the three features that it selected most.",
    when=exhibit.uses("divergences"),
)
def feature_selection(found: Findings) -> Sheet:
    selections = {method: folds for method in found.summary if (folds := selections_of(found, method))}
    counts = {method: Counter(name for fold in folds for name in fold.features) for method, folds in selections.items()}
    names = dict.fromkeys([*found.study.features, *(name for count in counts.values() for name in count)])
    ranks = {name: rank for rank, name in enumerate(published.MRI_MOST_SELECTED, start=1)}
    is_alike = published.has_papers_classes(found.study)
    rows = [
        [
            name,
            *(round(100 * count[name] / len(selections[method])) for method, count in counts.items()),
            *[ranks.get(name, "")] * is_alike,
        ]
        for name in sorted(names, key=lambda name: [-count[name] for count in counts.values()])
    ]
    return Sheet(["Feature", *map(found.title, counts), *["Published rank"] * is_alike], rows)


@exhibit.table("Other studies, as context", "The MRI paper's Table 1. Each used other people.", when=_is_like_the_paper)
def literature(found: Findings) -> Sheet:
    lead, sizes = found.summary[found.lead], np.bincount(found.design.classes) / len(found.design.classes)
    shares = ", ".join(f"{name} {share:.0%}" for name, share in zip(found.class_names, sizes, strict=True))
    rows = [*published.MRI_LITERATURE, (f"This cohort, {found.title(found.lead)}", lead.n, shares, 100 * lead.accuracy)]
    return Sheet(["Study", "People", "Classes", "Accuracy, %"], [[*row[:3], _accuracy(*row[3:])] for row in rows])


def _accuracy(value: float, upper: float | None = None) -> str:
    return Shown(f"{value} to {upper}", {"": value, "up to": upper}) if upper else number(value, 0)
