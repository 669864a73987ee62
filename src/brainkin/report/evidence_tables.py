"""The tables that every study gets."""

import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np

from brainkin import papers
from brainkin.biomarkers.encoding import OR
from brainkin.report.catalogue import has_papers_classes
from brainkin.report.findings import Findings
from brainkin.report.sheets import Sheet, percent, probability, span


def results(found: Findings) -> Sheet:
    def row(title: str, figures: dict[str, Any]) -> list[Any]:
        intervals = figures.get("conditional_intervals")
        balanced = [percent(figures["balanced_accuracy"]), span(intervals["balanced_accuracy"]) if intervals else ""]
        others = [percent(figures["accuracy"]), percent(figures["auc"]), probability(figures.get("p_value"))]
        return [title, figures["n"], *balanced, *others]

    rows = []
    for method, figures in found.summary.items():
        rows.append(row(found.title(method), figures))
        if "inductive" in figures and found.study != "biomarkers":
            rows.append(row(f"{found.title(method)}, one person at a time", figures["inductive"]))
        rows += [row(f"{found.title(method)}, subset {name}", part) for name, part in figures["subsets"].items()]
    return Sheet(["Method", "People", "Balanced accuracy", "95% interval", "Accuracy", "AUC", "p"], rows)


def differences(found: Findings) -> Sheet:
    rows = [
        [found.title(first), found.title(second), percent(gap["mean"]), span(gap["interval"])]
        for first, second in itertools.combinations(found.summary, 2)
        for gap in [found.summary[first]["differences"][second]]
        if first == found.lead or len(found.summary) <= 3
    ]
    return Sheet(["Method", "Minus", "Difference", "95% interval"], rows)


def classes(found: Findings) -> Sheet:
    rows = []
    for (method, figures), name in itertools.product(found.summary.items(), found.class_names):
        rows.append([found.title(method), name])
        for measure in ("sensitivity", "specificity"):
            rows[-1] += [percent(figures[measure][name]), span(figures["conditional_intervals"][measure][name])]
        rows[-1].append(percent(figures["auc_by_class"][name]))
    return Sheet(["Method", "Class", "Sensitivity", "95% interval", "Specificity", "95% interval", "AUC"], rows)


def demographics(found: Findings) -> Sheet:
    design = found.design
    members = [design.classes == number for number in range(design.n_classes)]
    rows: list[list[Any]] = [["People", *(len(set(design.people[member])) for member in members), ""]]
    if len(set(design.people)) < len(design.people):
        rows.append(["Rows", *(member.sum() for member in members), ""])
    for sex in np.setdiff1d(design.sex, [""]):
        counts = [(design.sex[member] == sex).sum() for member in members]
        rows.append([f"Sex {sex}", *counts, probability(found.class_difference(design.sex))])
    for name, values in _measures(found):
        moments = [_mean_and_deviation(values[member]) for member in members]
        rows.append([name, *moments, probability(found.class_difference(values))])
    if found.study != "biomarkers" or not has_papers_classes(found.inputs, found.study):
        return Sheet(["", *found.class_names, "p"], rows)
    published = _published_demographics()
    rows = [row + published.get(papers.usual_biomarker(row[0]), [""] * 3) for row in rows]
    return Sheet(["", *found.class_names, "p", *(f"Published {name}" for name in papers.CLASSES)], rows)


def _published_demographics() -> dict[str, list[str]]:
    """The biomarker paper's Table 1, by the names of our rows in upper case."""
    published = {
        name.upper(): [f"{mean:.2f} ± {sd:.2f}" for mean, sd in moments]
        for name, moments in papers.BIOMARKER_TABLE_1.items()
    }
    published |= {f"SEX {sex}": [str(counts[at]) for counts in papers.MALE_AND_FEMALE] for at, sex in enumerate("MF")}
    people = [str(sum(counts)) for counts in papers.MALE_AND_FEMALE]
    return published | {"PEOPLE": people, "PTEDUCAT": published["EDUCATION"]}


def _measures(found: Findings) -> Iterator[tuple[str, np.ndarray]]:
    cohort, panel = found.inputs.cohorts[found.study], found.inputs.panel
    if np.isfinite(cohort.age).any():
        yield "Age", cohort.age
    if found.study == "mri":
        for name, volumes in zip(found.divergences.structures, found.divergences.volumes.T, strict=True):
            yield f"{name}, mm³", volumes
    elif found.study == "biomarkers" and panel:
        names = (panel.names[feature] for feature in panel.features.feature_of_column)
        for name, level, values in zip(names, panel.levels, panel.features.values.T, strict=True):
            if name not in (cohort.role_columns.get("age"), cohort.role_columns.get("sex")):
                yield f"{name} is {level.split(OR)[-1]}" if level else name, values


def _mean_and_deviation(values: np.ndarray) -> str:
    values = values[np.isfinite(values)]
    if len(values) < 2:
        return ""
    digits = 0 if abs(values.mean()) >= 1000 else 2 if values.std() >= 0.1 else 4
    return f"{values.mean():.{digits}f} ± {values.std(ddof=1):.{digits}f}".replace("-", "−")
