"""The MRI paper's tables."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from brainkin import papers
from brainkin.evaluation.metrics import two_class_rate
from brainkin.report.catalogue import has_papers_classes
from brainkin.report.findings import METHOD_TITLES, Findings
from brainkin.report.sheets import Sheet

CN, MCI, AD = range(3)


def _ours_and_published(found: Findings) -> Iterator[tuple[str, str, np.ndarray]]:
    for method, figures in found.summary.items():
        if method in papers.MRI_CONFUSIONS or method in (found.lead, "sso_published"):
            yield "This cohort", found.title(method), np.array(figures["confusion"])
    if has_papers_classes(found.inputs, "mri"):
        for method, confusion in reversed(papers.MRI_CONFUSIONS.items()):
            yield "Published", METHOD_TITLES[method], np.array(confusion)


def confusion_matrices(found: Findings) -> Sheet:
    rows = [
        [source, title, name, *counts]
        for source, title, confusion in _ours_and_published(found)
        for name, counts in zip(found.class_names, confusion, strict=True)
    ]
    return Sheet(["Source", "Method", "True class", *(f"Called {name}" for name in found.class_names)], rows)


def two_class_rates(found: Findings) -> Sheet:
    rates = {
        "CN v AD, MCI as CN": (CN, AD, CN),
        "CN v AD, MCI as AD": (CN, AD, AD),
        "CN v MCI, AD as MCI": (CN, MCI, MCI),
    }
    rows = [
        [source, title, *(f"{100 * two_class_rate(confusion, *classes):.2f}" for classes in rates.values())]
        for source, title, confusion in _ours_and_published(found)
    ]
    return Sheet(["Source", "Method", *rates], rows)


def feature_selection(found: Findings) -> Sheet:
    details = {method: found.details(method) for method in found.summary if method not in ("volumes", "age_sex")}
    counts = {method: Counter(name for fold in folds for name in fold["features"]) for method, folds in details.items()}
    names = dict.fromkeys(
        [*found.divergences.features.tolist(), *(name for count in counts.values() for name in count)]
    )
    published = {name: rank for rank, name in enumerate(papers.MRI_MOST_SELECTED, start=1)}
    rows = [
        [
            name,
            *(round(100 * count[name] / len(details[method])) for method, count in counts.items()),
            published.get(name, ""),
        ]
        for name in sorted(names, key=lambda name: [-count[name] for count in counts.values()])
    ]
    return Sheet(["Feature", *map(found.title, counts), "Published rank"], rows)


def literature(found: Findings) -> Sheet:
    lead, sizes = found.summary[found.lead], np.bincount(found.design.classes) / len(found.design.classes)
    shares = ", ".join(f"{name} {share:.0%}" for name, share in zip(found.class_names, sizes, strict=True))
    ours = [f"This cohort, {found.title(found.lead)}", lead["n"], shares, f"{lead['accuracy']:.0%}"]
    return Sheet(["Study", "People", "Classes", "Accuracy"], [*map(list, papers.MRI_LITERATURE), ours])
