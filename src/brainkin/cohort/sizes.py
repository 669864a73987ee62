"""Whether the classes are large enough for the folds and the sites, and the draw of equal classes."""

from collections.abc import Mapping

import numpy as np

from brainkin.cohort.people import Cohort
from brainkin.config.settings import Draw
from brainkin.errors import InputError
from brainkin.learning.folds import LEAST_TO_VALIDATE, fewest_in_training, strata

MOST_LEFT_OUT = 20


def class_size_problems(
    study: str, cohort: Cohort, n_folds: int, needs: Mapping[str, int], kind: str = ""
) -> list[str]:
    """Each class must reach every fold. `needs` gives each reason for a least number of people in a training set."""
    if "class" not in cohort.role_columns:
        return []
    if len(cohort.class_names) < 2:
        return [f"{study}: column {cohort.role_columns['class']} holds fewer than two classes among the selected rows."]
    problems = []
    sizes = np.bincount(strata(cohort.people, cohort.classes)[1], minlength=len(cohort.class_names))
    for number, (name, size) in enumerate(zip(cohort.class_names, sizes.tolist(), strict=True)):
        counted, training = f"{study}: class {name} has {size} people{kind}", fewest_in_training(size, n_folds)
        if changed := len(set(cohort.people[cohort.classes == number])) - size:
            counted += f" (not counting {changed} with a rarer class at another visit)"
        if size < n_folds:
            problems.append(f"{counted}, too few for {n_folds} folds. Lower `{study}.folds`, or merge classes.")
        problems += [
            f"{counted}, which leaves {training} in a training set, but {reason}. Change that, or merge classes."
            for reason, least in needs.items()
            if size and training < least
        ]
    return problems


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


def balanced_draw(cohort: Cohort, draw: Draw, seed: int) -> Cohort:
    """At most one row of each person is drawn."""
    column = cohort.table[draw.balance] if draw.balance else None
    groups = np.array([str(token) for token in column.tokens] if column else ["any"] * len(cohort))
    levels = np.setdiff1d(groups, [""])
    if not len(levels) or draw.per_class % len(levels):
        raise InputError(
            f"`mri.draw.per_class` must be a multiple of the {len(levels)} values in column {draw.balance}."
        )
    wanted, shuffled = draw.per_class // len(levels), np.random.default_rng([seed, 3]).permutation(len(cohort))
    shuffled = shuffled[np.sort(np.unique(cohort.people[shuffled], return_index=True)[1])]
    drawn, problems = np.zeros(len(cohort), bool), []
    for number, name in enumerate(cohort.class_names):
        for level in levels:
            rows = shuffled[(cohort.classes[shuffled] == number) & (groups[shuffled] == level)]
            drawn[rows[:wanted]] = True
            if len(rows) < wanted:
                who = f"class {name}" + (f" with {column.name} {level}" if column else "")
                problems.append(f"mri: {who} has {len(rows)} people, but the draw needs {wanted}. Lower `per_class`.")
    if problems:
        raise InputError(*problems)
    return cohort.only(drawn, "not drawn")
