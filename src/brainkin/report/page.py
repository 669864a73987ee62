"""The report of a study or of a validation, with and without individual people, and its tables."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import astuple, dataclass, field
from pathlib import Path
from typing import Any

from brainkin.cohort.people import kind_of_reason
from brainkin.common.wording import listed
from brainkin.evaluation.design import Design
from brainkin.report.evidence import Evidence
from brainkin.report.exhibit import APPENDIX, Exhibit
from brainkin.report.rendering import data_address, render
from brainkin.report.sections import sections_of
from brainkin.report.sheets import Sheet, write_sheet

# Longer lists are left to the TSV files, so that the page stays quick to open.
MOST_ROWS = 2_000
LONG_TABLE, MOST_NAMED = 20, 8
FEWEST_TO_DESCRIBE = 5  # people in a class, below which its counts and means give away their own values


@dataclass(frozen=True)
class StudyPart:
    """All that the page shows of one study."""

    found: Evidence
    exhibits: list[Exhibit]
    training: Design
    methods: str
    scans: list[dict[str, Any]] = field(default_factory=list)
    cautions: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class ReportFiles:
    report: Path
    shareable: Path
    exhibits: Mapping[str, Sequence[Path]]  # by name: where the figures already are, and where the tables go


def write_pages(parts: list[StudyPart], files: ReportFiles, notes: list[str], references: dict[str, str]) -> None:
    first, excluded = parts[0].found, [row for part in parts for row in part.found.excluded]
    sections = sections_of(first.study.outcome)
    title = sections.title(first)
    default = f"Validation: {title[0].lower()}{title[1:]}" if first.is_external else title
    content = {
        "title": first.settings.title or default,
        "outcome": sections.outcome(first),
        "terms": sections.terms,
        "studies": [_study(part, files, is_first=part is parts[0]) for part in parts],
        "is_simulated": first.is_simulated,
        "notes": notes,
        "excluded": Sheet(["Id", "Study", "Reason"], [list(astuple(row)) for row in excluded]),
        "references": references,
        "most_rows": MOST_ROWS,
    }
    render(files.report, "report.html", **content, shows_people=True)
    render(files.shareable, "report.html", **content, shows_people=False)


def first_lines(studies: list[Evidence]) -> list[str]:
    """For the terminal."""
    return [
        line
        for found in studies
        for line in (
            f"{found.study.title}: {sections_of(found.study.outcome).headline(found)}",
            *(f"  {line}" for line in sections_of(found.study.outcome).confounds(found)),
        )
    ]


def _study(part: StudyPart, files: ReportFiles, *, is_first: bool) -> dict[str, Any]:
    found, sections = part.found, sections_of(part.found.study.outcome)
    shown = [_exhibit(found, exhibit, files) for exhibit in part.exhibits]
    for own in shown if not is_first else ():  # Further studies lead with their pictures, to keep the page short.
        own["is_folded"] |= own["exhibit"].is_table and own["exhibit"].part != APPENDIX
    return {
        "name": found.study.name,
        "title": found.study.title,
        "question": _question(found),
        "headline": sections.headline(found),
        "confounds": sections.confounds(found),
        "conclusions": sections.conclusions(found),
        "cautions": sections.cautions(found) + part.cautions,
        "flow": _flow(found),
        "exhibits": sorted(shown, key=lambda own: (own["is_folded"], own["exhibit"].is_table)),
        "people": sections.people and sections.people(found, part.training),
        "scans": part.scans,
        "methods": part.methods,
    }


def _exhibit(found: Evidence, exhibit: Exhibit, files: ReportFiles) -> dict[str, Any]:
    content: Sheet | list[str]
    if exhibit.is_table:
        content = exhibit.make(found)
        write_sheet(files.exhibits[exhibit.name], exhibit, content, exhibit.caption_for(found), found.is_simulated)
        content = content.without_empty_columns()
    else:
        content = [data_address("image/svg+xml", path.read_bytes()) for path in files.exhibits[exhibit.name]]
    return {
        "exhibit": exhibit,
        "content": content,
        "caption": exhibit.caption_for(found),
        "is_folded": exhibit.is_folded or (isinstance(content, Sheet) and len(content.rows) > LONG_TABLE),
        "is_private": exhibit.shows_people
        or (exhibit.shows_template and not found.settings.mri_section.uses_mni)
        or (exhibit.describes_classes and min(found.class_sizes.values()) < FEWEST_TO_DESCRIBE),
    }


def _flow(found: Evidence) -> dict[str, Any]:
    """From everyone who was listed to those who were studied."""
    design, reasons = found.design, found.left_out
    partly = Counter(kind_of_reason(row.reason) for row in found.excluded if row.is_from_one_method)
    return {
        "listed": len(design.ids) + reasons.total(),
        "left_out": reasons.most_common(),
        "partly": partly.most_common(),
        "rows": len(design.ids),
        "people": len(found.first_rows),
        "classes": [(name, int((design.classes == number).sum())) for number, name in enumerate(found.class_names)],
    }


def _question(found: Evidence) -> str:
    names = found.panels[-1].names if found.study.name != "mri" else []
    biomarkers = listed(names) if 0 < len(names) <= MOST_NAMED else f"{len(names):,} biomarkers"
    inputs = {"mri": "a T1 scan", "biomarkers": biomarkers, "fused": f"a T1 scan, together with {biomarkers},"}
    adjusted = f" after adjusting for {listed(found.settings.covariates)}" if found.study.is_adjusted else ""
    where = " in the validation cohort" if found.is_external else ""
    return f"Can {inputs[found.study.name]} {sections_of(found.study.outcome).aim(found)}{adjusted}{where}?"
