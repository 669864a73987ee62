"""The tables of results that every study gets."""

import itertools
from typing import Any

from brainkin.evaluation import confounds
from brainkin.evaluation.clinical import ClinicalFigures
from brainkin.evaluation.confounds import Stratified
from brainkin.evaluation.out_of_fold import Performance
from brainkin.evaluation.summary import ALL, Comparison
from brainkin.evaluation.uncertainty import Difference
from brainkin.report import exhibit
from brainkin.report.evidence import Evidence
from brainkin.report.exhibit import ANSWER, WHY
from brainkin.report.sheets import Sheet, number, percent, probability
from brainkin.wording import said

GAP_COLUMNS = ["People", "Balanced accuracy, points", "AUC"]
NO_SUCH_CALL, NO_SLOPE = "none: no such call was made", "none: the risks do not overlap"


@exhibit.table(
    "Results",
    lambda found: said(
        "On people who had no part in training, with 95% intervals. Accuracy is that of the likeliest class.",
        found.design.n_classes > 2 and "AUC is the mean over the classes, each against the rest.",
        found.is_permuted and "p is from shuffled classes, where that test was run.",
    ),
    part=ANSWER,
)
def results(found: Evidence) -> Sheet:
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
        found.operating_point
        and "The threshold is the saved model's, and is set on training people alone, so its aim is not met exactly.",
        found.operating_point
        and not found.is_external
        and "Each fold set it again without its held-out people, who were called by that; the study's is the median.",
        found.operating_point and "Predictive values hold only at the stated prevalence.",
    ),
    part=ANSWER,
)
def clinical(found: Evidence) -> Sheet:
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


def _held_equal_caption(found: Evidence) -> str:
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
def held_equal(found: Evidence) -> Sheet:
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
def sites(found: Evidence) -> Sheet:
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
def differences(found: Evidence) -> Sheet:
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
def classes(found: Evidence) -> Sheet:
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
def importance(found: Evidence) -> Sheet:
    rises = found.summary[found.lead].importance or {}
    return Sheet(
        ["Without", "Rise in error"], [[name, number(own.value, 4, own.interval)] for name, own in rises.items()]
    )
