"""The finding in plain words, and the cautions that go with it."""

import itertools

import numpy as np

from brainkin.cohort.classes import usual_name
from brainkin.config.settings import Condition
from brainkin.evaluation.confounds import Stratified, owed_to_age
from brainkin.evaluation.estimates import pair_auc
from brainkin.evaluation.uncertainty import Difference, Interval, Kind, estimate
from brainkin.model.seen import SEEN
from brainkin.report.evidence import Evidence
from brainkin.report.findings import Findings
from brainkin.report.sheets import number, percent, span
from brainkin.wording import counted, first_of, listed, said

SIGNIFICANCE = 0.05
FEW_PEOPLE = 20
MOST_NAMED = 8
MOST_PAIRS = 3
# They help to define a clinical diagnosis, in ADNI and elsewhere.
CIRCULAR = ("MMSE", "MMSCORE", "LDELTOTAL", "LIMMTOTAL", "CDRSB", "CDR", "CDGLOBAL")


def outcome(found: Evidence) -> str:
    """Which column is predicted, and how its values make the classes."""
    rules, column = found.settings.classes or {}, found.study.role_columns["class"]
    codes = [f"{name} is {allowed(rule)}" for name, rule in rules.items() if rule]
    return f"The outcome is the column “{column}”" + (f", in which {listed(codes)}." if codes else ".")


def allowed(rule: Condition) -> str:
    return listed(rule, "or") if isinstance(rule, list) else str(rule)


def question(found: Evidence) -> str:
    names = found.panels[-1].names if found.study.name != "mri" else []
    biomarkers = listed(names) if 0 < len(names) <= MOST_NAMED else f"{len(names):,} biomarkers"
    inputs = {"mri": "a T1 scan", "biomarkers": biomarkers, "fused": f"a T1 scan, together with {biomarkers},"}
    adjusted = f" after adjusting for {listed(found.settings.covariates)}" if found.study.is_adjusted else ""
    where = " in the validation cohort" if found.is_external else ""
    return f"Can {inputs[found.study.name]} tell {listed(found.class_names)} apart{adjusted}{where}?"


def headline(found: Evidence) -> str:
    lead, people = found.summary[found.lead], "simulated people" if found.is_simulated else "people"
    ends, names = lead.conditional_intervals, listed(list(lead.sensitivity))
    is_clear = ends.balanced_accuracy[0] > found.chance and ends.auc[0] > 0.5 and (lead.p_value or 0) <= SIGNIFICANCE
    verdict = f"told {names} apart with" if is_clear else f"did not clearly tell {names} apart. It had"
    return (
        f"Among {lead.n:,} {people}, “{found.title(found.lead)}” {verdict} a balanced accuracy of "
        f"{percent(lead.balanced_accuracy)}% (95% interval {span(ends.balanced_accuracy)}), and an AUC of "
        f"{number(lead.auc, 2, ends.auc)}. Guessing would give {percent(found.chance)}% and 0.50."
        f"{_pairs_not_told_apart(found) if is_clear else _half_clear(found)}"
    )


def _half_clear(found: Evidence) -> str:
    ends = found.summary[found.lead].conditional_intervals
    if (by_auc := ends.auc[0] > 0.5) == (ends.balanced_accuracy[0] > found.chance):
        return " The permutation test was not passed." if by_auc else ""
    return f" Only the {'AUC' if by_auc else 'balanced accuracy'} is clearly above that."


def _pairs_not_told_apart(found: Evidence) -> str:
    """Among three classes or more, one that stands out can carry the whole figure."""
    own, names = found.out_of_fold(found.lead), found.class_names
    pairs = list(itertools.combinations(np.unique(own.true).tolist(), 2))
    aucs = {pair: estimate(pair_auc(own, *pair), own, Kind.AUC) for pair in pairs if len(pairs) > 1}
    unclear = [f"{names[a]} from {names[b]}" for (a, b), auc in aucs.items() if auc and auc.interval[0] <= 0.5]
    return f" It did not clearly tell {listed(first_of(unclear, MOST_PAIRS, 'pairs'), 'or')}." if unclear else ""


def confounds(found: Evidence) -> list[str]:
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


def _within_sites(found: Evidence) -> str:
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


def conclusions(found: Evidence) -> list[str]:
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


def cautions(found: Evidence) -> list[str]:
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
