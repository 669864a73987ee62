"""Figures that compare only people of one site, or of like age. They need no model of the confound."""

from dataclasses import dataclass

import numpy as np

from brainkin.evaluation.out_of_fold import OutOfFold
from brainkin.outcomes.classes import estimates
from brainkin.outcomes.classes.uncertainty import Estimate, Interval, Kind, gap, inflation, interval

AGE_BAND_YEARS, FEWEST_BANDS = 5, 3


@dataclass(frozen=True, kw_only=True)
class Stratified:
    n: int  # people in the strata that hold more than one class
    strata: int
    auc: float
    auc_interval: Interval
    balanced_accuracy: float | None = None  # None if no stratum holds every class
    balanced_accuracy_interval: Interval | None = None


def within_sites(found: OutOfFold) -> Stratified | None:
    site = found.design.site
    return _within(found, _strata(found, site, site != "")) if len(set(site) - {""}) > 1 else None


def one_site_left_out(found: OutOfFold) -> Stratified | None:
    """Taken within sites too, since pooling the scores of different models would compare their offsets."""
    return within_sites(found.left_out_sites()) if found.site_folds else None


def age_band(age: np.ndarray) -> float:
    """Narrower where five years would hold nearly everyone, as among children, or with ages as z-scores."""
    known = age[np.isfinite(age)]
    spread = float(np.ptp(np.quantile(known, [0.05, 0.95]))) if len(known) else 0
    return min(AGE_BAND_YEARS, float(f"{spread / FEWEST_BANDS:.1g}")) or AGE_BAND_YEARS


def at_like_age(found: OutOfFold) -> Stratified | None:
    """None unless classes meet in two bands or more."""
    own = _within(found, _age_strata(found))
    return own if own and own.strata > 1 else None


def owed_to_age(found: OutOfFold) -> Estimate:
    """By how much the AUC falls at like age."""
    factor = inflation(found, Kind.DIFFERENCE)
    return gap(estimates.mean_auc(found), estimates.mean_auc(found, _age_strata(found)), (factor, factor))


def _age_strata(found: OutOfFold) -> np.ndarray:
    age = found.design.age
    return _strata(found, np.nan_to_num(age) // age_band(age), np.isfinite(age))


def _strata(found: OutOfFold, values: np.ndarray, is_known: np.ndarray) -> np.ndarray:
    return np.where(is_known, np.unique(values, return_inverse=True)[1], -1)[found.rows]


def by_site(found: OutOfFold) -> dict[str, Stratified]:
    site = found.design.site
    each = {name: _within(found, _strata(found, site, site == name)) for name in sorted(set(site.tolist()) - {""})}
    return {name: own for name, own in each.items() if own}


def _within(found: OutOfFold, strata: np.ndarray) -> Stratified | None:
    if not (auc := estimates.mean_auc(found, strata)):
        return None
    mixed = [stratum for stratum in np.unique(strata[strata >= 0]) if np.ptp(found.true[strata == stratum])]
    balanced = estimates.balanced_accuracy(found, strata)
    return Stratified(
        n=len(np.unique(found.design.people[found.rows[np.isin(strata, mixed)]])),
        strata=len(mixed),
        auc=auc.value,
        auc_interval=interval(auc, found, Kind.WITHIN_STRATA),
        balanced_accuracy=balanced.value if balanced else None,
        balanced_accuracy_interval=interval(balanced, found, Kind.WITHIN_STRATA) if balanced else None,
    )
