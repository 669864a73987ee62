"""The finding in plain words, and the cautions that go with it."""

import itertools

import numpy as np

from brainkin.cohort.classes import usual_name
from brainkin.common.wording import counted, first_of, listed, said
from brainkin.config.settings import allowed
from brainkin.model.seen import SEEN
from brainkin.outcomes.classes.confounds import Stratified, owed_to_age
from brainkin.outcomes.classes.estimates import pair_auc
from brainkin.outcomes.classes.uncertainty import Difference, Interval, Kind, estimate
from brainkin.report.classes.found import Classified, chance, operating_point
from brainkin.report.findings import Findings
from brainkin.report.sheets import number, percent, span

SIGNIFICANCE = 0.05
FEW_PEOPLE = 20
MOST_PAIRS = 3
# They help to define a clinical diagnosis, in ADNI and elsewhere.
CIRCULAR = ("MMSE", "MMSCORE", "LDELTOTAL", "LIMMTOTAL", "CDRSB", "CDR", "CDGLOBAL")


def outcome(found: Classified) -> str:
    """Which column is predicted, and how its values make the classes."""
    rules, column = found.settings.classes or {}, found.study.role_columns["class"]
    codes = [f"{name} is {allowed(rule)}" for name, rule in rules.items() if rule]
    return f"The outcome is the column “{column}”" + (f", in which {listed(codes)}." if codes else ".")


def headline(found: Classified) -> str:
    lead, people = found.summary[found.lead], "simulated people" if found.is_simulated else "people"
    ends, names = lead.conditional_intervals, listed(list(lead.sensitivity))
    is_clear = ends.balanced_accuracy[0] > chance(found) and ends.auc[0] > 0.5 and (lead.p_value or 0) <= SIGNIFICANCE
    verdict = f"told {names} apart with" if is_clear else f"did not clearly tell {names} apart. It had"
    return (
        f"Among {lead.n:,} {people}, “{found.title(found.lead)}” {verdict} a balanced accuracy of "
        f"{percent(lead.balanced_accuracy)}% (95% interval {span(ends.balanced_accuracy)}), and an AUC of "
        f"{number(lead.auc, 2, ends.auc)}. Guessing would give {percent(chance(found))}% and 0.50."
        f"{_pairs_not_told_apart(found) if is_clear else _half_clear(found)}"
    )


def _half_clear(found: Classified) -> str:
    ends = found.summary[found.lead].conditional_intervals
    if (by_auc := ends.auc[0] > 0.5) == (ends.balanced_accuracy[0] > chance(found)):
        return " The permutation test was not passed." if by_auc else ""
    return f" Only the {'AUC' if by_auc else 'balanced accuracy'} is clearly above that."


def _pairs_not_told_apart(found: Classified) -> str:
    """Among three classes or more, one that stands out can carry the whole figure."""
    own, names = found.out_of_fold(found.lead), found.class_names
    pairs = list(itertools.combinations(np.unique(own.true).tolist(), 2))
    aucs = {pair: estimate(pair_auc(own, *pair), own, Kind.AUC) for pair in pairs if len(pairs) > 1}
    unclear = [f"{names[a]} from {names[b]}" for (a, b), auc in aucs.items() if auc and auc.interval[0] <= 0.5]
    return f" It did not clearly tell {listed(first_of(unclear, MOST_PAIRS, 'pairs'), 'or')}." if unclear else ""


def confounds(found: Classified) -> list[str]:
    """What a reader must know before believing the headline."""
    lead, design, roles, sentences = found.summary[found.lead], found.design, found.study.role_columns, []
    if seen := found.left_out[SEEN]:
        sentences.append(
            f"Left out: {counted(seen, 'row')} matching training people far beyond chance. "
            "The cohorts overlap, so others may be in both too, from another visit."
        )
    if (p := found.class_difference(design.site)) < SIGNIFICANCE:
        within = _within_sites(found) or "No site has more than one class, so site and class cannot be told apart."
        sentences.append(f"Site predicts the class ({_p(p)}), so the headline may measure site. {within}")
    if roles.get("age") != roles["class"] and (p := found.class_difference(design.age)) < SIGNIFICANCE:
        if not lead.like_age:
            more = ". They overlap too little to be compared at like age, so the headline may measure nothing but age."
        else:
            is_inflated = owed_to_age(found.out_of_fold(found.lead)).interval[0] > 0
            more = ", and that inflates the headline" * is_inflated
            more += (
                f". Among the {lead.like_age.n:,} people who can be compared at like age, {_figures(lead.like_age)}."
            )
        sentences.append(f"The classes differ in age ({_p(p)}){more}")
    return sentences


def _within_sites(found: Classified) -> str:
    lead = found.summary[found.lead]
    if not (own := lead.within_site):
        return ""
    where = "Within sites" if own.strata > 1 else f"In the one site with more than one class, of {own.n:,} people"
    unseen = lead.leave_one_site_out
    return said(f"{where}, {_figures(own)}.", unseen and f"With one site left out of training, {_figures(unseen)}.")


def _figures(own: Stratified) -> str:
    auc = f"the AUC is {number(own.auc, 2, own.auc_interval)}"
    return (
        auc
        if own.balanced_accuracy is None
        else f"the balanced accuracy is {percent(own.balanced_accuracy)}% and {auc}"
    )


def _p(p: float) -> str:
    return f"p = {p:.3f}" if p >= 0.001 else "p < 0.001"


def conclusions(found: Classified) -> list[str]:
    lead, sentences = found.summary[found.lead], []
    if lead.p_value and lead.null_scores:
        verdict = "This is above chance" if lead.p_value <= SIGNIFICANCE else "This cannot be told from chance"
        sentences.append(f"{verdict}: p = {lead.p_value:.2g} over {len(lead.null_scores):,} permutations.")
    elif not found.is_external:
        sentences.append("It was not tested against chance; the permutations setting runs that test.")
    if lead.within_site and not found.class_difference(found.design.site) < SIGNIFICANCE:
        sentences.append(_within_sites(found))
    for name, own in found.summary.items():
        if (ablation := found.study.method(name).ablation) and ablation.method in found.summary:
            gap = own.differences[ablation.method]
            verdict = _by_sign(gap.interval, "helped", "did not clearly help", "did harm")
            sentences.append(f"{ablation.lacks} {verdict}: {ablation.difference} is {_points(gap)}.")
    for rival, gap in lead.differences.items():
        if (method := found.study.method(rival)).is_baseline and method.part_of in ("", found.lead):
            verdict = _by_sign(gap.interval, "better than", "not clearly different from", "worse than")
            sentences.append(f"It was {verdict} “{found.title(rival)}”: {_points(gap)}.")
    if added := lead.added_value:
        verdict = _by_sign(added.gain.auc.interval, "raised", "did not clearly raise", "lowered")
        before, gain = found.summary[added.baseline].auc, number(added.gain.auc.value, 2, added.gain.auc.interval, "+")
        covariates = listed(found.study.baseline_columns)
        sentences.append(
            f"Added to {covariates}, the measurements {verdict} the AUC: "
            f"from {before:.2f} to {added.together.auc:.2f}, or {gain}."
        )
    return sentences


def cautions(found: Classified) -> list[str]:
    design, roles, flags = found.design, found.study.role_columns, []
    if roles.get("sex") != roles["class"] and (p := found.class_difference(design.sex)) < SIGNIFICANCE:
        flags.append(f"The classes differ in sex ({_p(p)}), so part of the result may measure sex.")
    if (smallest := min(found.class_sizes.values())) < FEW_PEOPLE:
        flags.append(f"The smallest class has {counted(smallest, 'person', 'people')}, so every figure is rough.")
    names = found.panels[-1].names if found.study.name != "mri" else []
    if circular := [name for name in names if name.upper() in CIRCULAR]:
        follows = "so" if any(map(usual_name, found.class_names)) else "so if the classes are diagnoses,"
        flags.append(f"Clinicians use {listed(circular)} to make a diagnosis, {follows} the result is partly circular.")
    return flags + (_imaging_cautions(found) if isinstance(found, Findings) and found.study.name == "mri" else [])


def _imaging_cautions(found: Findings) -> list[str]:
    flags = []
    for method in found.summary:
        if vanished := sum(fold.votes.vanished for fold in found.out_of_fold(method).folds):
            flags.append(
                f"For {found.title(method)}, affinities vanished below rounding error in "
                f"{counted(vanished, 'prediction')}. The undiffused divergences ranked those neighbours."
            )
    if outliers := int(found.scan_quality[1].sum()):
        flags.append(f"{outliers} of the scans registered worse than age and anatomy explain; see Quality control.")
    if found.has_divergences and (folded := np.count_nonzero(found.divergences.folded_voxels)):
        flags.append(f"In {folded:,} of the registrations, the deformation folded over itself inside a structure.")
    return flags


def _by_sign(interval: Interval, above: str, unclear: str, below: str) -> str:
    return above if interval[0] > 0 else below if interval[1] < 0 else unclear


def _points(gap: Difference) -> str:
    return f"{100 * gap.mean:+.1f} points ({span(gap.interval)})".replace("-", "−")


def evaluation(found: Classified) -> list[str]:
    """For the methods text."""
    study, settings = found.study, found.settings
    if found.is_external:
        own = (
            [f"The threshold was the model's own, {point.threshold:.3f}."] if (point := operating_point(found)) else []
        )
        return [*own, "The 95% intervals are Wilson's, on an effective number of people that allows for visits."]
    sentences = [
        "The 95% intervals of shares are Wilson's, on an effective number of people that allows for visits, repeats "
        "and the dependence between folds. For the AUC, that number follows from DeLong's variance "
        "(DeLong et al. 1988)."
    ]
    if point := operating_point(found):
        sentences.append(
            f"A threshold for {settings.clinical.aim[1]:.0%} {settings.clinical.aim[0]} was set in each training set, "
            f"and applied to its held-out people. The median, {point.threshold:.3f}, is that of the final model."
        )
    if found.summary[found.lead].leave_one_site_out:
        sentences.append(f"The analysis was repeated with {_sites_left_out(found)} left out of training in turn.")
    if study.name == "mri" and "maps" in study.feature_sets:
        sentences.append(
            "Each class was compared with the first on maps smoothed by 8 mm, by Welch's t. The error rate "
            "over all voxels and maps was held at 5% by 1,000 permutations of the largest statistic (Winkler et al. "
            "2014), which kept each class's own spread, and over classes by Bonferroni's method."
        )
    return sentences


def _sites_left_out(found: Classified) -> str:
    groups, total = found.study.sites_left_out, len(set(found.design.site) - {""})
    if len(groups) == total:
        return "each site"
    grouped = f", in {len(groups)} groups," if any(own[1:] for own in groups) else ""
    return f"{sum(map(len, groups))} of the {total} sites{grouped}"
