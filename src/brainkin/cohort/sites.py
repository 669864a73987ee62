"""Which sites can be left out in turn."""

import numpy as np

from brainkin.cohort.people import Cohort
from brainkin.learning.folds import LEAST_TO_VALIDATE

MOST_LEFT_OUT = 20


def sites_to_leave_out(cohort: Cohort, least_people: int, *, is_adjusted: bool) -> list[list[str]]:
    """Each list is held out together. It is one site, unless there are more than twenty, which are then dealt out by
    size. A site is passed over if the others lack three people of some class, or twice `least_people` in all;
    or if site is adjusted for and no other site has two classes, since the classes would go with the sites' offsets."""
    sites, sizes = np.unique(cohort.site[cohort.site != ""], return_counts=True)
    by_size = sites[np.argsort(-sizes, kind="stable")].tolist()

    def leaves_enough(held: list[str]) -> bool:
        is_left = ~np.isin(cohort.people, cohort.people[np.isin(cohort.site, held)])
        met = set(zip(cohort.site[is_left], cohort.classes[is_left], strict=True))
        if is_adjusted and len(met) == len(set(cohort.site[is_left])):
            return False
        classes = range(len(cohort.class_names))
        sizes = [len(set(cohort.people[is_left & (cohort.classes == number)])) for number in classes]
        return min(sizes, default=0) >= LEAST_TO_VALIDATE and sum(sizes) >= 2 * least_people

    groups = [by_size[at::MOST_LEFT_OUT] for at in range(min(len(sites), MOST_LEFT_OUT))]
    return sorted(filter(leaves_enough, groups)) if len(sites) > 1 else []
