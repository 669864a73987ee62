"""Draw the figures, and save them."""

import warnings
from collections.abc import Sequence
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine

from brainkin.common.files import atomic
from brainkin.report.drawing import RED, STYLE, make_narrow
from brainkin.report.evidence import Evidence
from brainkin.report.exhibit import Exhibit


def write_figure(exhibit: Exhibit, found: Evidence, files: Sequence[Path]) -> None:
    # The SVG keeps its text as text, so the viewer's fonts supply any glyph that matplotlib's lack.
    warnings.filterwarnings("ignore", "Glyph .* missing")
    with matplotlib.rc_context(STYLE):  # type: ignore[arg-type]
        figure = exhibit.make(found)
        if found.is_simulated:
            figure.suptitle("Simulated data", x=0.995, ha="right", color=RED, fontsize=9, fontweight="bold")
        _save(figure, files[0])
        if exhibit.has_narrow_form:
            make_narrow(figure)
            _save(figure, files[1])


def _save(figure: Figure, path: Path) -> None:
    """Left to lay itself out, a figure would be drawn twice."""
    ConstrainedLayoutEngine().execute(figure)
    figure.set_layout_engine(None)
    with atomic(path) as partial:
        figure.savefig(partial, dpi=150, metadata={"Date": None, "Creator": "brainkin"})
