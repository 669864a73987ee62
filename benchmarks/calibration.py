"""How often each kind of 95% interval in a report holds the truth, for every method that can lead a study.

The truth is a figure's mean over all the cohorts of a kind. But the threshold holds the sensitivity near its aim in
every cohort, and with it the NPV, so their truth is what that cohort's own models reach on fresh people.
"""

from calibration_cohorts import classes_of

from brainkin.outcomes.classes.estimates import performance

import common  # isort: skip

import argparse
from collections import defaultdict
from collections.abc import Iterator

import numpy as np
from calibration_cohorts import LEVELS, METHODS, SHAPES, cohort, trial
from joblib import Parallel, delayed

from brainkin.evaluation.design import p_value
from brainkin.evaluation.out_of_fold import ALL
from brainkin.outcomes.classes import confounds
from brainkin.outcomes.classes.clinical import Question, bands_of
from brainkin.outcomes.classes.summary import summarise
from brainkin.outcomes.classes.uncertainty import Interval
from brainkin.studies.cross_validation import cross_validate, null_scores

PERMUTATIONS = 19
Figure = tuple[str, object, float, Interval]  # its kind, which one of that kind it is, its value and its interval


def figures(method: str, *kind: object) -> Iterator[Figure]:
    found = trial(method, *kind)
    sizes = np.bincount(found.lead.design.classes)
    priors = np.ones(len(sizes)) if method == "sso_published" else sizes / sizes.sum()
    outcome = Question(list(range(1, len(sizes))), priors.tolist(), ("sensitivity", 0.9))
    results = {("lead", ALL): found.lead, ("age", ALL): found.baseline}
    own = summarise(results, dict.fromkeys(("lead", "age"), outcome), {}, "age")["lead"]
    ends, point, fit = own.conditional_intervals, own.clinical.at_threshold, own.clinical.calibration
    yield "Balanced accuracy", 0, own.balanced_accuracy, ends.balanced_accuracy
    yield "AUC", 0, own.auc, ends.auc
    yield "AUC", 1, *vars(own.clinical.auc).values()
    for name in own.classes:
        yield "Rates of a class", (name, 0), own.sensitivity[name], ends.sensitivity[name]
        yield "Rates of a class", (name, 1), own.specificity[name], ends.specificity[name]
    cleared, missed = found.fresh[1] * (1 - point.prevalence), (1 - found.fresh[0]) * point.prevalence
    yield "Sensitivity", None, found.fresh[0], point.sensitivity.interval
    if point.npv and cleared:
        yield "NPV", None, cleared / (cleared + missed), point.npv.interval
    yield "Specificity", 0, *vars(point.specificity).values()
    if point.ppv:
        yield "PPV", 0, *vars(point.ppv).values()
    yield "Brier score", 0, fit.brier, fit.brier_interval
    if fit.slope_interval:
        yield "Calibration slope", 0, fit.slope, fit.slope_interval
    for at, figure in enumerate(fit.observed if len(fit.observed) == 5 else []):
        yield "Calibration plot", at, figure.value, figure.interval
    strata = {"age": own.like_age, "sites": own.within_site, "left out": own.leave_one_site_out}
    for name, part in (strata | confounds.by_site(found.lead)).items():
        if part and part.balanced_accuracy is not None:
            yield "Within strata", (name, 0), part.auc, part.auc_interval
            yield "Within strata", (name, 1), part.balanced_accuracy, part.balanced_accuracy_interval
    for name, gap in (("Differences", own.differences["age"]), ("Added value", own.added_value.gain)):
        yield name, 0, gap.mean, gap.interval
        yield name, 1, gap.auc.value, gap.auc.interval
    for name, figure in (own.importance or {}).items():
        yield "Importance", name, figure.value, figure.interval
    for band in bands_of(found.lead):
        yield (
            "Like predictions",
            (band.predicted, round(5 * (band.least_share + band.most_share))),
            *vars(band.right).values(),
        )


def hits(method: str, shape: str, level: str, count: int) -> dict[str, list[bool]]:
    each, found = defaultdict(list), defaultdict(list)
    for seed in range(count):
        for name, which, value, interval in figures(method, shape, level, seed):
            each[name, which].append((value, *interval))
    for (name, which), rows in each.items():
        values, lows, highs = np.transpose(rows)
        # Classes that are nearly apart give a few huge slopes, which would carry a mean.
        truth = values if which is None else np.median(values) if name == "Calibration slope" else values.mean()
        found[name] += ((lows <= truth) & (truth <= highs)).tolist() if len(rows) >= count / 5 else []
    return found


def print_coverage(methods: list[str], count: int) -> None:
    kinds = [(method, shape, level) for method in methods for shape in SHAPES for level in LEVELS]
    found = dict(zip(kinds, Parallel(-1)(delayed(hits)(*kind, count) for kind in kinds), strict=True))

    def percent(name: str, *some: str) -> str:
        pooled = [hit for kind, own in found.items() if set(some) <= set(kind) for hit in own[name]]
        return f"{100 * np.mean(pooled):.0f}"

    names = list(found[kinds[0]])
    common.print_table(
        ["Interval", *LEVELS, *SHAPES], ([name, *(percent(name, own) for own in (*LEVELS, *SHAPES))] for name in names)
    )
    rows = (
        [name, *(" ".join(percent(name, method, level) for level in LEVELS) for method in methods)] for name in names
    )
    common.print_table([", ".join(LEVELS), *methods], rows)


def permutation_p(seed: int) -> float:
    experiment, design, *_ = cohort("sso", "small", "chance", seed)
    design = design.with_folds(3, 1, seed)
    return p_value(
        performance(cross_validate(experiment, design)).balanced_accuracy,
        null_scores(experiment, design, classes_of(design), seed, range(PERMUTATIONS)),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--methods", nargs="*", default=list(METHODS))
    parser.add_argument("--cohorts", type=int, default=100, help="of each shape and level")
    parser.add_argument("--p-values", action="store_true", help="test SSO's permutation p-values instead")
    options = parser.parse_args()
    if options.p_values:
        p_values, levels = np.array(Parallel(-1)(map(delayed(permutation_p), range(200)))), (0.05, 0.1, 0.25, 0.5, 0.75)
        shares = [np.mean(p_values <= level + 1e-9) for level in levels]
        common.print_table(["p at most", *map(str, levels)], [[f"Share of {len(p_values)} cohorts", *shares]])
    else:
        print_coverage(options.methods, options.cohorts)


if __name__ == "__main__":
    main()
