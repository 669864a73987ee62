"""The content of summary.json: by study, and then by method."""

import math
from dataclasses import dataclass, field, replace

import numpy as np

from brainkin.evaluation.design import p_value
from brainkin.evaluation.out_of_fold import ALL, OutOfFold, Votes
from brainkin.outcomes.classes import confounds, estimates, uncertainty
from brainkin.outcomes.classes.clinical import ClinicalFigures, Question, clinical_figures
from brainkin.outcomes.classes.confounds import Stratified
from brainkin.outcomes.classes.estimates import Performance, performance
from brainkin.outcomes.classes.uncertainty import Difference, Estimate, Kind

RELIANCE_SHIFT = 1.3  # fitted on simulated cohorts


@dataclass(frozen=True, kw_only=True)
class Comparison(Performance):
    conditional_intervals: uncertainty.Intervals
    differences: dict[str, Difference]  # from each other method, on the same subset
    subset_differences: dict[str, Difference] = field(default_factory=dict)  # from each other subset, by this method


@dataclass(frozen=True)
class AddedValue:
    """Of the headline method, when it is joined to the baseline's covariates."""

    baseline: str
    together: Performance
    gain: Difference


@dataclass(frozen=True, kw_only=True)
class MethodSummary(Comparison):
    subsets: dict[str, Comparison]
    clinical: ClinicalFigures | None = None
    within_site: Stratified | None = None
    leave_one_site_out: Stratified | None = None
    like_age: Stratified | None = None
    p_value: float | None = None
    null_scores: list[float] | None = None
    # The rest are the headline method's.
    inductive: Performance | None = None
    added_value: AddedValue | None = None
    importance: dict[str, Estimate] | None = None


Results = dict[tuple[str, str], OutOfFold]  # by method and subset, with the headline method first


def summarise(
    found: Results, questions: dict[str, Question], null_scores: dict[str, list[float]], baseline: str | None = None
) -> dict[str, MethodSummary]:
    """One study's. `questions` and `null_scores` go by method."""
    summary: dict[str, MethodSummary] = {}
    for method, own in ((method, own) for (method, subset), own in found.items() if subset == ALL):
        null, is_lead = null_scores.get(method), not summary
        summary[method] = MethodSummary(
            **vars(_compare(found, method, ALL)),
            subsets={
                subset: _compare(found, method, subset) for name, subset in found if name == method and subset != ALL
            },
            clinical=clinical_figures(own, questions[method]),
            within_site=confounds.within_sites(own),
            leave_one_site_out=confounds.one_site_left_out(own),
            like_age=confounds.at_like_age(own),
            p_value=p_value(performance(own).balanced_accuracy, null) if null else None,
            null_scores=null or None,
            inductive=performance(own.inductive()) if is_lead else None,
            added_value=_added_value(own, baseline, found[baseline, ALL]) if is_lead and baseline else None,
            importance=_importance(own) if is_lead else None,
        )
    return summary


def _compare(found: Results, method: str, subset: str) -> Comparison:
    own = found[method, subset]
    others = {key: other for key, other in found.items() if (key[0] == method) != (key[1] == subset)}
    gaps = {key: uncertainty.paired_difference(own, other) for key, other in others.items()}
    return Comparison(
        **vars(performance(own)),
        conditional_intervals=uncertainty.intervals(own),
        differences={name: gap for (name, _), gap in gaps.items() if name != method},
        subset_differences={pool: gap for (name, pool), gap in gaps.items() if name == method},
    )


def _added_value(lead: OutOfFold, name: str, baseline: OutOfFold) -> AddedValue | None:
    together = _with_baseline(lead)
    return (
        AddedValue(name, performance(together), uncertainty.paired_difference(together, baseline))
        if together.folds
        else None
    )


def _importance(found: OutOfFold) -> dict[str, Estimate] | None:
    """The rise in the class-balanced Brier score without each feature, largest first. Unused, it counts zero."""
    losses = [(fold, fold.extras.losses) for fold in found.folds if fold.extras and fold.extras.losses]
    is_scored = np.zeros(len(found.design.ids), bool)
    for fold, own in losses:
        is_scored[fold.rows[: len(next(iter(own.values())))]] = True
    scored, rises = OutOfFold(found.design, [fold for fold, _ in losses]).only(is_scored) if losses else found, {}
    for name in dict.fromkeys(name for _, own in losses for name in own):
        values = np.concatenate([own.get(name, [0] * len(next(iter(own.values())))) for _, own in losses])
        rises[name] = estimates.mean_of_cells(scored, values, scored.true, np.ones(found.design.n_classes))
    each = {name: rise for name, rise in rises.items() if rise}
    # Other training people would share the reliance out differently, which no one fit's errors show.
    largest, ranged = max((abs(rise.value) for rise in each.values()), default=0), {}
    shift = RELIANCE_SHIFT * largest / math.sqrt(len(set(found.design.people)))
    for name, rise in sorted(each.items(), key=lambda pair: -pair[1].value):
        ends = uncertainty.normal_interval(rise.value, np.append(rise.influence, shift), found, Kind.IMPORTANCE)
        ranged[name] = Estimate(rise.value, ends)
    return ranged or None


def _with_baseline(found: OutOfFold) -> OutOfFold:
    """As classified by the headline method and the covariates together."""
    folds = []
    for fold in found.folds:
        if fold.extras and (shares := fold.extras.with_baseline):
            folds.append(replace(fold, votes=Votes(np.argmax(shares, axis=1).tolist(), shares)))
    return OutOfFold(found.design, folds)
