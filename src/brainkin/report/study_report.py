"""The report of a study's own run."""

import io
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from brainkin.report import methods_text
from brainkin.report.findings import Findings
from brainkin.report.page import ReportFiles, StudyPart, first_lines, write_pages
from brainkin.report.rendering import data_address
from brainkin.report.saving import write_figure
from brainkin.report.sections import exhibits
from brainkin.studies.stored import Stored

MOST_PICTURES = 300


def write_figures(stored: Stored, files: Mapping[str, list[Path]]) -> None:
    """Of those that `files` names."""
    findings = {name: Findings(stored, study) for name, study in stored.plan.studies.items()}
    for exhibit in exhibits(stored.plan):
        if exhibit.name in files and not exhibit.is_table:
            write_figure(exhibit, findings[exhibit.study], files[exhibit.name])


def write_report(stored: Stored, files: ReportFiles) -> list[str]:
    """Returns the first lines."""
    findings = [Findings(stored, study) for study in stored.plan.studies.values()]
    parts = [
        StudyPart(
            found,
            [exhibit for exhibit in exhibits(stored.plan) if exhibit.study == found.study.name],
            found.design,
            methods_text.paragraph(found),
            _scans(found) if found.study.name == "mri" else [],
        )
        for found in findings
    ]
    write_pages(parts, files, stored.roster.notes, methods_text.references(findings))
    return first_lines(list(findings))


def _scans(found: Findings) -> list[dict[str, Any]]:
    """Outliers first, and then the worst registered."""
    from brainkin.report.pictures import overlay

    (quality, is_outlier), scans = found.scan_quality, []
    measure = "Dice" if found.has_divergences else "correlation with the template"
    for row in np.lexsort((quality, ~is_outlier))[:MOST_PICTURES].tolist():
        picture = io.BytesIO()
        Image.fromarray(overlay(found.scan(row))).save(picture, "JPEG", quality=70, subsampling=0)
        scans.append(
            {
                "id": found.design.ids[row],
                "quality": f"{measure} {quality[row]:.2f}" if quality[row] else "",
                "is_outlier": is_outlier[row],
                "picture": data_address("image/jpeg", picture.getvalue()),
            }
        )
    return scans
