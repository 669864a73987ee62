"""The tables of results that every study gets."""

import itertools
from typing import Any

import numpy as np

from brainkin.common.wording import listed, said
from brainkin.evaluation.design import Design
from brainkin.evaluation.out_of_fold import ALL
from brainkin.learning.explanation import Explanation
from brainkin.outcomes.classes import confounds
from brainkin.outcomes.classes.clinical import ClinicalFigures
from brainkin.outcomes.classes.confounds import Stratified
from brainkin.outcomes.classes.estimates import Performance
from brainkin.outcomes.classes.outcome import FittedClasses
from brainkin.outcomes.classes.summary import Comparison
from brainkin.outcomes.classes.uncertainty import Difference, Intervals
from brainkin.report import exhibit
from brainkin.report.classes.found import Classified, classes_of, is_permuted, operating_point
from brainkin.report.exhibit import ANSWER, WHY
from brainkin.report.sheets import Sheet, number, percent, probability

PEOPLE_COLUMNS = ["Id", "True class", "Predicted", "Share, %", "Call", "Right in repeats", "Score", "Who counted most"]
GAP_COLUMNS = ["People", "Balanced accuracy, points", "AUC"]
NO_SUCH_CALL, NO_SLOPE = "none: no such call was made", "none: the risks do not overlap"


@exhibit.table(
    "Results",
    lambda found: said(
        "On people who had no part in training, with 95% intervals. Accuracy is that of the likeliest class.",
        found.design.n_classes > 2 and "AUC is the mean over the classes, each against the rest.",
        is_permuted(found) and "p is from shuffled classes, where that test was run.",
    ),
    part=ANSWER,
)
def results(found: Classified) -> Sheet:
    def row(title: str, scores: Performance, p_value: float | None = None) -> list[Any]:
        ends = scores.conditional_intervals if isinstance(scores, Comparison) else None
        balanced, auc = (
            percent(scores.balanced_accuracy, ends.balanced_accuracy if ends else None),
            number(scores.auc, 2, ends.auc if ends else None),
        )
        return [title, scores.n, balanced, auc, percent(scores.accuracy), probability(p_value)]

    rows = []
    for method, figures in found.summary.items():
        rows.append(row(found.title(method), figures, figures.p_value))
        if figures.inductive and any(fold.alone for fold in found.out_of_fold(method).folds):
            rows.append(row(f"{found.title(method)}, one person at a time", figures.inductive))
        if found.study.method(method).is_adjusted:  # The baseline has no subsets.
            rows += [row(f"{found.title(method)}, subset {name}", part) for name, part in figures.subsets.items()]
    return Sheet(["Method", "People", "Balanced accuracy, %", "AUC", "Accuracy, %", "p"], rows)


@exhibit.table(
    "As a yes-or-no test",
    lambda found: said(
        "For the headline method, with 95% intervals.",
        operating_point(found)
        and "The threshold is the saved model's, and is set on training people alone, so its aim is not met exactly.",
        operating_point(found)
        and not found.is_external
        and "Each fold set it again without its held-out people, who were called by that; the study's is the median.",
        operating_point(found) and "Predictive values hold only at the stated prevalence.",
    ),
    part=ANSWER,
)
def clinical(found: Classified) -> Sheet:
    return Sheet(["Figure", "Value"], list(map(list, clinical_cells(found.summary[found.lead].clinical).items())))


def clinical_cells(figures: ClinicalFigures | None) -> dict[str, str]:
    if not figures:
        return {}
    positive, fit = " or ".join(figures.positive), figures.calibration
    cells = {f"AUC for {positive}": number(figures.auc.value, 2, figures.auc.interval)}
    if point := figures.at_threshold:
        ((aim, target),) = point.aim.items()
        cells |= {
            f"Threshold on their share, set for {target:.0%} {aim}": number(point.threshold, 3),
            "Sensitivity at that threshold, %": percent(*vars(point.sensitivity).values()),
            "Specificity at that threshold, %": percent(*vars(point.specificity).values()),
            "Prevalence, %": percent(point.prevalence),
            "Positive predictive value, %": percent(*vars(point.ppv).values()) if point.ppv else NO_SUCH_CALL,
            "Negative predictive value, %": percent(*vars(point.npv).values()) if point.npv else NO_SUCH_CALL,
        }
    return cells | {
        "Brier score (0 is perfect)": number(fit.brier, 3, fit.brier_interval),
        "Calibration intercept (0 is ideal)": number(fit.intercept, 2, fit.intercept_interval),
        "Calibration slope (1 is ideal)": number(fit.slope, 2, fit.slope_interval) or NO_SLOPE,
    }


def _held_equal_caption(found: Classified) -> str:
    lead, band = found.summary[found.lead], confounds.age_band(found.design.age)
    return said(
        lead.within_site and "Within sites, each person is compared only with others of their site.",
        lead.leave_one_site_out and "With a site left out, the model had also seen nobody from it.",
        lead.like_age and f"At like age, each person is compared only with others in their band of {band:g} years.",
        "People with nobody of another class to compare with are not counted. Intervals are 95%.",
    )


@exhibit.table(
    "Compared only with like people",
    _held_equal_caption,
    part=ANSWER,
    when=lambda study: bool({"age", "site"} & set(study.role_columns)),
    is_folded=True,
)
def held_equal(found: Classified) -> Sheet:
    kinds = {"Within sites": "within_site", "One site left out": "leave_one_site_out", "At like age": "like_age"}
    rows = [
        [found.title(method), kind, *_stratified(own)]
        for (method, figures), (kind, name) in itertools.product(found.summary.items(), kinds.items())
        if (own := getattr(figures, name))
    ]
    return Sheet(["Method", "Compared", "People", "Balanced accuracy, %", "AUC"], rows)


@exhibit.table(
    "Each site",
    "The headline method, in each site that has more than one class.",
    part=ANSWER,
    when=exhibit.has_sites,
    is_folded=True,
)
def sites(found: Classified) -> Sheet:
    own = found.out_of_fold(found.lead)
    unseen = confounds.by_site(own.left_out_sites()) if own.site_folds else {}
    rows = [
        [name, *_stratified(figures), _stratified(unseen[name])[2] if name in unseen else ""]
        for name, figures in confounds.by_site(own).items()
    ]
    return Sheet(["Site", "People", "Balanced accuracy, %", "AUC", "AUC when left out"], rows)


def _stratified(own: Stratified) -> list[Any]:
    return [own.n, percent(own.balanced_accuracy, own.balanced_accuracy_interval), number(own.auc, 2, own.auc_interval)]


@exhibit.table(
    "Paired differences",
    "On the people whom both classified, in the same folds, with 95% intervals. One that holds zero is not clear.",
    part=ANSWER,
    when=lambda study: len(study.methods) > 1 or bool(study.subsets),
    is_folded=True,
)
def differences(found: Classified) -> Sheet:
    lead, rows = found.summary[found.lead], []
    if added := lead.added_value:
        baseline = found.title(added.baseline)
        rows.append([f"{baseline}, with the measurements", baseline, *_gap(added.gain)])
    for first, second in itertools.combinations(found.summary, 2):
        if first == found.lead or len(found.summary) <= 3:
            rows.append([found.title(first), found.title(second), *_gap(found.summary[first].differences[second])])
    names = {ALL: "All features"} | {name: f"Subset {name}" for name in lead.subsets}
    for method, figures in found.summary.items():
        for first, second in itertools.combinations(names, 2) if found.study.method(method).is_adjusted else ():
            gap = figures.subsets.get(first, figures).subset_differences[second]
            rows.append([f"{names[first]}, by {found.title(method)}", names[second], *_gap(gap)])
    return Sheet(["This", "Minus this", *GAP_COLUMNS], rows)


def _gap(gap: Difference) -> list[Any]:
    return [gap.n, percent(gap.mean, gap.interval, "+"), number(gap.auc.value, 2, gap.auc.interval, "+")]


@exhibit.table(
    "Each class against the rest",
    "Sensitivity and specificity are those of the likeliest class, and not of the clinical threshold. "
    "Intervals are 95%.",
    part=ANSWER,
    is_folded=True,
)
def classes(found: Classified) -> Sheet:
    rows = []
    for method, figures in found.summary.items():
        for name, auc in figures.auc_by_class.items():
            ends = figures.conditional_intervals
            rates = (
                percent(figures.sensitivity[name], ends.sensitivity[name]),
                percent(figures.specificity[name], ends.specificity[name]),
            )
            rows.append([found.title(method), name, *rates, number(auc)])
    return Sheet(["Method", "Class", "Sensitivity, %", "Specificity, %", "AUC"], rows)


@exhibit.table(
    "What it relies on, in numbers",
    "The rise in the class-balanced Brier score of held-out people, with 95% intervals.",
    part=WHY,
    is_folded=True,
)
def importance(found: Classified) -> Sheet:
    rises = found.summary[found.lead].importance or {}
    return Sheet(
        ["Without", "Rise in error"], [[name, number(own.value, 4, own.interval)] for name, own in rises.items()]
    )


@exhibit.table(
    "Beside cross-validation",
    lambda found: said(
        "Each figure in this cohort, and as the model's own study estimated it, with 95% intervals. The sensitivity "
        "and specificity of a class are those of the likeliest class. Predictive values move with the prevalence.",
        operating_point(found) and "In cross-validation, each fold set the threshold again.",
        (absent := [name for name in found.class_names if name not in found.class_sizes])
        and f"This cohort has no {listed(absent, 'or')}, so only what rests on its own classes is compared.",
    ),
    part=ANSWER,
)
def beside_cross_validation(found: Classified) -> Sheet:
    own, fitted = found.summary[found.lead], found.fitted
    assert isinstance(fitted, FittedClasses)
    here = _cells(own, own.conditional_intervals) | clinical_cells(own.clinical)
    there = _cells(fitted.cross_validated, fitted.intervals) | clinical_cells(fitted.clinical)
    if len(found.class_sizes) < len(found.class_names):
        there = {name: cell for name, cell in there.items() if name.startswith("Sensitivity for")}
        rates = [fitted.cross_validated.sensitivity[name] for name in found.class_sizes]
        there["Balanced accuracy, %"] = percent(float(np.mean(rates)))
    return Sheet(
        ["Figure", "This cohort", "Cross-validation"],
        [[name, cell, there.get(name, "")] for name, cell in here.items()],
    )


def _cells(figures: Performance, ends: Intervals | None) -> dict[str, Any]:
    """A model from before 0.4.0 holds no intervals."""
    cells = {
        "People": figures.n,
        "Balanced accuracy, %": percent(figures.balanced_accuracy, ends.balanced_accuracy if ends else None),
        "AUC": number(figures.auc, 2, ends.auc if ends else None),
    }
    for rate in ("sensitivity", "specificity"):
        for name, value in getattr(figures, rate).items():
            cells[f"{rate.capitalize()} for {name}, %"] = percent(value, getattr(ends, rate)[name] if ends else None)
    return cells


def people(found: Classified, training: Design) -> tuple[Sheet, str]:
    """Each row's result, with the training people who counted most."""
    own, names, rows = found.out_of_fold(found.lead), found.class_names, []
    repeats, times_right = own.by_repeat(), np.bincount(own.rows, own.predicted == own.true)
    for fold in repeats[0].folds:
        for at, (row, predicted) in enumerate(zip(fold.rows, fold.votes.predicted, strict=True)):
            shares, why = fold.votes.values[at], fold.votes.explanation(at)
            call = classes_of(found).details(shares, why, fold.extras)["call"]
            right = f"{times_right[row]:.0f} of {len(repeats)}" if repeats[1:] else ""
            result = [names[own.design.classes[row]], names[predicted], round(100 * shares[predicted]), call, right]
            score = f"{100 * why.score:.1f}" if why.contributions else ""
            rows.append([str(own.design.ids[row]), *result, score, _named(why, predicted, training)])
    sheet = Sheet(PEOPLE_COLUMNS, sorted(rows)).without_empty_columns()
    caption = said(
        "By the headline method." if found.is_external else "By the headline method, while held out.",
        repeats[1:]
        and f"The results shown are from the first of {len(repeats)} repeats; predictions.tsv has them all.",
        "Call" in sheet.header and "The predicted class is the likeliest, and the call is at the clinical threshold.",
        "Score" in sheet.header
        and "The score is the predicted class's share less the mean of the others, in points. The training people who "
        "counted most, of whatever class, add up to it with the rest.",
    )
    return sheet, caption


def _named(why: Explanation, predicted: int, training: Design) -> str:
    classes = training.class_names[training.classes[why.neighbours]]
    parts = [f", {100 * part:+z.1f}".replace("-", "−") for part in why.contributions] or [""] * len(classes)
    named = [
        f"{training.ids[row]} ({name}{part})" for row, name, part in zip(why.neighbours, classes, parts, strict=True)
    ]
    rest = f"; the rest {100 * why.remainder:+z.1f}.".replace("-", "−") if why.contributions else ""
    return said(", ".join(named) + rest, why.disagrees(predicted, training.classes) and "These alone would disagree.")
