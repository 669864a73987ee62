"""What the `subset` wildcard means: a pool of features to select from, or a fixed set written a+b."""

import fnmatch
from collections.abc import Sequence
from dataclasses import dataclass

from brainkin.cohort.cells import fold
from brainkin.errors import InputError, Problems
from brainkin.layout import slug, unslug

ALL = "all"


@dataclass(frozen=True)
class Pool:
    features: list[int]
    search: bool


def resolve_subset(wildcard: str, pools: dict[str, list[str]], features: Sequence[str]) -> Pool:
    if wildcard == ALL:
        return Pool(list(range(len(features))), search=True)
    is_pool = unslug(wildcard) in pools
    patterns = pools[unslug(wildcard)] if is_pool else [unslug(part) for part in wildcard.split("+")]
    matches = {pattern: matching(pattern, features) for pattern in patterns}
    if not patterns:
        raise InputError(f"The subset {unslug(wildcard)} is empty. List its features.")
    if unmatched := [repr(pattern) for pattern, found in matches.items() if not found]:
        raise InputError(
            f"The subset {unslug(wildcard)} names {', '.join(unmatched)}, which matches no feature. "
            f"The features are {', '.join(features[:30])}."
        )
    return Pool(sorted({at for found in matches.values() for at in found}), search=is_pool)


def subset_problems(pools: dict[str, list[str]], features: Sequence[str]) -> list[str]:
    problems = Problems()
    if ALL in pools:
        problems.add(f"The subset name `{ALL}` stands for every feature. Give yours another.")
    for name in pools:
        with problems.collected():
            resolve_subset(slug(name), pools, features)
    return problems.found


def matching(pattern: str, names: Sequence[str]) -> list[int]:
    """Where the name is, or else all that fit it as a pattern with * and ?."""
    exact = [at for at, name in enumerate(names) if fold(name) == fold(pattern)]
    return exact or [at for at, name in enumerate(names) if fnmatch.fnmatchcase(fold(name), fold(pattern))]
