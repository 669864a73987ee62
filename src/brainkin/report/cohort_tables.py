"""Who was studied."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from brainkin.common.wording import said
from brainkin.features.measurements import OR
from brainkin.methods.fold import complete_rows
from brainkin.report import exhibit
from brainkin.report.evidence import Evidence
from brainkin.report.findings import Findings
from brainkin.report.sheets import Sheet, count_of, probability, summed_up

MOST_DESCRIBED = 200


@exhibit.table(
    "The people",
    lambda found: said(
        "Mean ± standard deviation, or n (%), over the rows. p compares the classes on each person's first row, by "
        "Kruskal–Wallis or χ².",
        sum(found.class_sizes.values()) > len(found.first_rows) and "A person whose class changed counts in each.",
        _has_volumes(found) and "Volumes are native, before alignment.",
    ),
    part=exhibit.ASKED,
    describes_classes=True,
)
def demographics(found: Evidence) -> Sheet:
    design = found.design
    groups = [design.classes >= 0, *(design.classes == number for number in range(design.n_classes))]
    rows: list[list[Any]] = [["People", *(len(set(design.people[group])) for group in groups), ""]]
    if len(set(design.people)) < len(design.people):
        rows.append(["Rows", *(group.sum() for group in groups), ""])
    for name, values in described(found):
        p = probability(found.class_difference(values))
        if values.dtype.kind != "U":
            cells = [summed_up(values[group]) for group in groups]
            # A class's only value could be worked out from everyone's mean.
            is_lone = any(np.isfinite(values[group]).sum() == 1 for group in groups)
            rows.append([name, "" if is_lone else cells[0], *cells[1:], p])
        for at, level in enumerate(np.setdiff1d(values, [""]) if values.dtype.kind == "U" else []):
            counts = (count_of((values[group] == level).sum(), (values[group] != "").sum()) for group in groups)
            rows.append([f"{name}: {level}", *counts, "" if at else p])
    return Sheet(["Measure", "Everyone", *found.class_names, "p"], rows)


def described(found: Evidence) -> Iterator[tuple[str, np.ndarray]]:
    """Each characteristic of the people: numbers, or text for a category."""
    design, roles = found.design, found.study.role_columns
    if np.isfinite(design.age).any():
        yield "Age", design.age
    yield from ((name, values) for name, values in (("Sex", design.sex), ("Site", design.site)) if any(values))
    seen = {name.casefold() for role in ("age", "sex", "site") if role in roles for name in (role, roles[role])}
    for panel in found.panels:
        for at, name in enumerate(panel.names[:MOST_DESCRIBED]):
            if name.casefold() not in seen:
                seen.add(name.casefold())
                own = panel.only([at])
                yield (
                    name,
                    own.features.values[:, 0] if own.levels == [""] else _category(own.features.values, own.levels),
                )
    if isinstance(found, Findings) and _has_volumes(found):
        volumes = np.transpose([np.divide(scan.volumes, scan.enlargement) for scan in found.scans])
        names = (f"{name.replace('_', ' ').capitalize()}, mm³" for name in found.settings.mri_section.scheme)
        yield from zip(names, volumes, strict=True)


def _has_volumes(found: Evidence) -> bool:
    return found.study.name == "mri" and not found.is_external and bool(found.settings.mri_section.scheme)


def _category(values: np.ndarray, levels: list[str]) -> np.ndarray:
    known = np.nan_to_num(values)
    words = (
        np.array(levels[0].split(OR))[known[:, 0].astype(int) * (OR in levels[0])]
        if len(levels) == 1
        else np.array(levels)[known.argmax(axis=1)]
    )
    return np.where(np.isnan(values[:, 0]), "", words)


def _what_becomes_of_gaps(found: Evidence) -> str:
    methods = list(map(found.study.method, found.study.methods))
    dropping = [method.title for method in methods if complete_rows in method.build(found.settings).transforms]
    return said(
        "For each feature, n (%) of the rows.",
        len(dropping) < len(methods) and "A missing value takes a typical value of the training people's.",
        *(f"{title} leaves out a row that lacks a biomarker." for title in dropping),
    )


@exhibit.table(
    "Missing values",
    _what_becomes_of_gaps,
    part=exhibit.ASKED,
    when=lambda study: study.name != "mri" or study.is_adjusted,
    is_folded=True,
    describes_classes=True,
)
def missing(found: Evidence) -> Sheet:
    classes = found.design.classes
    groups = [classes >= 0, *(classes == number for number in range(found.design.n_classes))]
    gaps = {name: own for panel in found.panels for name, own in zip(panel.names, panel.missing.T, strict=True)}
    names = sorted(gaps, key=lambda name: -gaps[name].sum())
    rows = [[name, *(count_of(gaps[name][group].sum(), int(group.sum())) for group in groups)] for name in names]
    return Sheet(["Feature", "Everyone", *found.class_names], rows)
