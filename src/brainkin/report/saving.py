"""Draw the figures, and save them."""

import warnings
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine

from brainkin.files import atomic
from brainkin.paths import Layout
from brainkin.report.catalogue import exhibits
from brainkin.report.drawing import RED, STYLE, make_narrow
from brainkin.report.evidence import Evidence
from brainkin.report.exhibit import Exhibit
from brainkin.report.findings import Findings
from brainkin.results.stored import Stored


def write_figures(stored: Stored, new: Layout, group: str) -> None:
    studies = {name: Findings(stored, study) for name, study in stored.plan.studies.items()}
    for exhibit in exhibits(stored.plan):
        if exhibit.group == group and not exhibit.is_table:
            write_figure(exhibit, studies[exhibit.study], new)


def write_figure(exhibit: Exhibit, found: Evidence, new: Layout) -> None:
    # The SVG keeps its text as text, so the viewer's fonts supply any glyph that matplotlib's lack.
    warnings.filterwarnings("ignore", "Glyph .* missing")
    with matplotlib.rc_context(STYLE):  # type: ignore[arg-type]
        figure = exhibit.make(found)
        if found.is_simulated:
            figure.suptitle("Simulated data", x=0.995, ha="right", color=RED, fontsize=9, fontweight="bold")
        _save(figure, new.figure(exhibit.name))
        if exhibit.has_narrow_form:
            make_narrow(figure)
            _save(figure, new.narrow_figure(exhibit.name))


def _save(figure: Figure, path: Path) -> None:
    """Left to lay itself out, a figure would be drawn twice."""
    ConstrainedLayoutEngine().execute(figure)
    figure.set_layout_engine(None)
    with atomic(path) as partial:
        figure.savefig(partial, dpi=150, metadata={"Date": None, "Creator": "brainkin"})
