"""The report of a study or of a validation, with and without individual people, and its tables."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import astuple, dataclass, field
from pathlib import Path
from typing import Any

from brainkin.cohort.people import kind_of_reason
from brainkin.report import narrative
from brainkin.report.evidence import Evidence
from brainkin.report.exhibit import APPENDIX, Exhibit
from brainkin.report.person_list import PersonList
from brainkin.report.rendering import data_address, render
from brainkin.report.sheets import Sheet, write_sheet
from brainkin.wording import listed

# Longer lists are left to the TSV files, so that the page stays quick to open.
MOST_ROWS = 2_000
LONG_TABLE = 20
FEWEST_TO_DESCRIBE = 5  # people in a class, below which its counts and means give away their own values


@dataclass(frozen=True)
class StudyPart:
    """All that the page shows of one study."""

    found: Evidence
    exhibits: list[Exhibit]
    people: PersonList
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
    default = f"{'Validation: telling' if first.is_external else 'Telling'} {listed(first.class_names)} apart"
    content = {
        "title": first.settings.title or default,
        "outcome": narrative.outcome(first),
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
            f"{found.study.title}: {narrative.headline(found)}",
            *(f"  {line}" for line in narrative.confounds(found)),
        )
    ]


def _study(part: StudyPart, files: ReportFiles, *, is_first: bool) -> dict[str, Any]:
    found = part.found
    shown = [_exhibit(found, exhibit, files) for exhibit in part.exhibits]
    for own in shown if not is_first else ():  # Further studies lead with their pictures, to keep the page short.
        own["is_folded"] |= own["exhibit"].is_table and own["exhibit"].part != APPENDIX
    return {
        "name": found.study.name,
        "title": found.study.title,
        "question": narrative.question(found),
        "headline": narrative.headline(found),
        "confounds": narrative.confounds(found),
        "conclusions": narrative.conclusions(found),
        "cautions": narrative.cautions(found) + part.cautions,
        "flow": _flow(found),
        "exhibits": sorted(shown, key=lambda own: (own["is_folded"], own["exhibit"].is_table)),
        "people": part.people,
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
