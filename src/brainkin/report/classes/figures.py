"""The figures that every study gets."""

from typing import TYPE_CHECKING

import numpy as np

from brainkin.common.wording import said
from brainkin.outcomes.classes.clinical import roc_curve
from brainkin.report import exhibit
from brainkin.report.classes.found import Classified, chance, classes_of, is_permuted, operating_point
from brainkin.report.drawing import BLUE, COLOURS, GREY, RED, draw_confusion, panels, short

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_CURVES, MOST_BARS = 5, 15


@exhibit.figure(
    "Balanced accuracy of each method",
    lambda found: said(
        "Dots are results on people who had no part in training, with 95% intervals.",
        found.study.repeats > 1 and "Ticks are single repeats.",
        is_permuted(found) and "Grey bands hold 95% of the scores under shuffled classes, where that test was run.",
    ),
    part=exhibit.ANSWER,
)
def accuracy(found: Classified) -> Figure:
    figure, (axes,) = panels(1, 1, 0.8 + 0.3 * len(found.summary))
    for row, figures in enumerate(found.summary.values()):
        if figures.null_scores:
            low, high = 100 * np.quantile(figures.null_scores, [0.025, 0.975])
            axes.barh(row, high - low, 0.7, low, color="#e5e7eb")
        axes.plot(100 * np.array(figures.conditional_intervals.balanced_accuracy), [row, row], color=BLUE)
        repeats = 100 * np.array(figures.balanced_accuracy_by_repeat)
        axes.plot(repeats, [row] * len(repeats), "|", color=BLUE)
        axes.plot(100 * figures.balanced_accuracy, row, "o", color=BLUE)
    axes.axvline(100 * chance(found), color=GREY, linestyle=":", linewidth=1)
    axes.set_yticks(range(len(found.summary)), map(found.title, found.summary))
    axes.set(
        xlim=(0, 101),
        ylim=(len(found.summary) - 0.5, -0.5),
        xlabel="Balanced accuracy, % (the dotted line is guessing)",
    )
    return figure


@exhibit.figure(
    "ROC curve and calibration",
    lambda found: said(
        "The curve shows how many of the positive people are caught, and how many of the others are flagged.",
        operating_point(found) and "The dot is the headline method at the study's threshold.",
        "Calibration shows whether a risk of 30% comes true 30% of the time, in up to five groups of people, with 95% "
        "intervals. Risks are the class shares, for classes as common as they were in training.",
    ),
    part=exhibit.ANSWER,
)
def roc(found: Classified) -> Figure:
    figure, (curves, risks) = panels(2, 2, 3.7)
    positive = classes_of(found).positive
    shown = [name for name in found.summary if name == found.lead or found.study.method(name).is_baseline]
    for at, method in enumerate(shown[:MOST_CURVES]):
        own, figures = found.out_of_fold(method), found.summary[method].clinical
        if figures:
            false, true = roc_curve(own.values[:, positive].sum(axis=1), np.isin(own.true, positive))
            label = f"{short(found.title(method), 30)}, {figures.auc.value:.2f}"
            curves.plot(
                100 * false, 100 * true, color=COLOURS[at], linewidth=1.1 if at else 2, label=label, zorder=4 - at / 2
            )
    if figures := found.summary[found.lead].clinical:
        if point := figures.at_threshold:
            curves.plot(100 - 100 * point.specificity.value, 100 * point.sensitivity.value, "o", color=RED, zorder=4.5)
        predicted, observed = 100 * np.array(figures.calibration.predicted), figures.calibration.observed
        risks.vlines(predicted, *(100 * np.transpose([own.interval for own in observed])), color=BLUE)
        risks.plot(predicted, [100 * own.value for own in observed], "o-", color=BLUE, linewidth=1)
        curves.legend(
            loc="lower right",
            fontsize=7.5,
            title="AUC",
            alignment="right",
            title_fontsize=7.5,
            handlelength=1.2,
            frameon=True,
            edgecolor="none",
            framealpha=0.9,
        )
    names = short(" or ".join(found.class_names[number] for number in positive), 30)
    curves.set(xlabel="100 − specificity, %", ylabel="Sensitivity, %", title=f"Finding {names}")
    risks.set(xlabel="Predicted risk, %", ylabel="Observed, %", title="Calibration of the headline method")
    for axes in (curves, risks):
        axes.plot([0, 100], [0, 100], ":", color=GREY, linewidth=1)
        axes.set(xlim=(-2, 102), ylim=(-2, 102), aspect="equal")
    return figure


@exhibit.figure(
    "Confusion matrices",
    lambda found: said(
        "Rows are true classes, and columns the likeliest.",
        found.study.repeats > 1 and f"Each row of the data is counted in all {found.study.repeats} repeats.",
    ),
    part=exhibit.ANSWER,
    is_folded=True,
)
def confusion(found: Classified) -> Figure:
    columns, height = (4, 2.1) if found.design.n_classes <= 4 else (2, 4.0)
    figure, grid = panels(len(found.summary), columns, height)
    for axes, (method, figures) in zip(grid, found.summary.items(), strict=True):
        draw_confusion(axes, np.array(figures.confusion), found.class_names, found.title(method))
        axes.set_xlabel("Predicted", fontsize=8)
    return figure


@exhibit.figure(
    "What the headline method relies on",
    "How much worse it does on held-out people when one feature or region is scrambled or left out, with 95% "
    "intervals. Features that say the same thing can stand in for each other, and then each looks small.",
    part=exhibit.WHY,
)
def reliance(found: Classified) -> Figure:
    rises = list((found.summary[found.lead].importance or {}).items())[:MOST_BARS]
    figure, (axes,) = panels(1, 1, 0.7 + 0.22 * len(rises))
    for row, (_, rise) in enumerate(rises):
        axes.plot(rise.interval, [row, row], color=BLUE)
        axes.plot(rise.value, row, "o", color=BLUE)
    axes.axvline(0, color=GREY, linestyle=":", linewidth=1)
    axes.set_yticks(range(len(rises)), [short(name, 40) for name, _ in rises])
    axes.set(ylim=(len(rises) - 0.4, -0.6), xlabel="Rise in error without it (class-balanced Brier score)")
    return figure
