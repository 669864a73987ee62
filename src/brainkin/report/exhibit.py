"""A table or a figure: its function, with its title, its caption and when it is made.

Planning a run lists the exhibits, so their modules import matplotlib and the other heavy libraries only where used.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from brainkin.common.paths import Layout
from brainkin.studies.study import Study

Condition = Callable[[Study], bool]
Caption = str | Callable[[Any], str]  # or made from the evidence, so that it speaks only of what is there
# The report's parts, in order.
ASKED, ANSWER, WHY, QUALITY, APPENDIX = "asked", "answer", "why", "quality", "appendix"


@dataclass(frozen=True)
class Exhibit:
    make: Callable[[Any], Any]  # of a study's `Findings`, or of any `Evidence`
    title: str
    caption: Caption
    is_table: bool
    part: str = APPENDIX
    when: Condition = lambda _: True
    is_folded: bool = False  # A long table is folded in any case.
    shows_people: bool = False  # and so stays out of the shareable report
    describes_classes: bool = False  # and so stays out of it if one is tiny
    shows_template: bool = False  # which, unless it is MNI's, is made from people
    study: str = ""

    @property
    def name(self) -> str:
        return f"{self.study}_{self.make.__name__}"

    @property
    def is_a_papers(self) -> bool:
        return self.make.__module__.startswith("brainkin.papers")

    @property
    def has_narrow_form(self) -> bool:
        """For a phone. The papers' figures keep the papers' layout."""
        return not self.is_table and self.part != APPENDIX

    def caption_for(self, found: Any) -> str:
        return self.caption if isinstance(self.caption, str) else self.caption(found)

    def files(self, layout: Layout) -> list[Path]:
        if self.is_table:
            return [layout.table(self.name, suffix) for suffix in ("tsv", "tex")]
        return [layout.figure(self.name)] + [layout.narrow_figure(self.name)] * self.has_narrow_form


def table(title: str, caption: Caption, **options: Any) -> Callable[[Callable[[Any], Any]], Exhibit]:
    return partial(Exhibit, title=title, caption=caption, is_table=True, **options)


def figure(title: str, caption: Caption, **options: Any) -> Callable[[Callable[[Any], Any]], Exhibit]:
    return partial(Exhibit, title=title, caption=caption, is_table=False, **options)


def runs(method: str) -> Condition:
    return lambda study: method in study.methods


def uses(feature_set: str) -> Condition:
    return lambda study: feature_set in study.feature_sets


def has_sites(study: Study) -> bool:
    return "site" in study.role_columns
