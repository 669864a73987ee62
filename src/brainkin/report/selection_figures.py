"""How SSO's features and step were chosen."""

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from brainkin.report.drawing import BLUE, RED, panels
from brainkin.report.findings import Findings


def selection_curves(found: Findings) -> Figure:
    figure, (by_size, by_step) = panels(2, 2, 2.9)
    by_step.sharey(by_size)
    for fold in found.details("sso"):
        for axes, key, chosen in (
            (by_size, "score_by_size", len(fold["features"])),
            (by_step, "score_by_parameter", fold["parameter"]),
        ):
            curve = sorted((float(x), 100 * score) for x, score in fold[key].items())
            axes.plot(*zip(*curve, strict=True), color=BLUE, alpha=0.5, linewidth=1)
            axes.plot(chosen, 100 * fold["training_score"], "*", color=RED, markersize=9, zorder=3)
    by_size.xaxis.set_major_locator(MaxNLocator(integer=True))
    by_size.set(xlabel="Number of features", ylabel="Leave-one-out balanced accuracy, %")
    by_step.set(xlabel="Diffusion step p, for the chosen features")
    return figure
