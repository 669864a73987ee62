"""How SSO's features and step were chosen."""

from typing import TYPE_CHECKING

from brainkin.report import exhibit
from brainkin.report.drawing import BLUE, RED, panels
from brainkin.report.findings import Findings

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@exhibit.figure(
    "Accuracy against the number of features, and against p",
    "The MRI paper's Figure 2. Each line is one fold's leave-one-out score on its training people; a star marks "
    "its choice. These scores chose the model, so they are optimistic.",
    when=exhibit.runs("sso"),
)
def selection_curves(found: Findings) -> Figure:
    figure, (by_size, by_step) = panels(2, 2, 2.9)
    by_step.sharey(by_size)
    for fold in found.selections("sso"):
        for axes, scores, chosen in (
            (by_size, fold.score_by_size.items(), len(fold.features)),
            (by_step, fold.score_by_parameter.items(), fold.parameter),
        ):
            curve = sorted((float(x), 100 * score) for x, score in scores)
            axes.plot(*zip(*curve, strict=True), color=BLUE, alpha=0.5, linewidth=1)
            axes.plot(chosen, 100 * fold.training_score, "*", color=RED, markersize=9, zorder=3)
    by_size.locator_params("x", integer=True)
    by_size.set(xlabel="Number of features", ylabel="Leave-one-out balanced accuracy, %")
    by_step.set(xlabel="Diffusion step p, for the chosen features")
    return figure
