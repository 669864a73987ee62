"""What the `subset` wildcard means: a pool of features to select from, or a fixed set written a+b."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from brainkin.errors import InputError, Problems
from brainkin.evaluation.out_of_fold import ALL
from brainkin.paths import slug, unslug
from brainkin.tables.cells import matching


@dataclass(frozen=True)
class Pool:
    features: list[int]
    search: bool


def subset_name(wildcard: str, pools: Iterable[str]) -> str:
    return next((name for name in pools if slug(name) == wildcard), unslug(wildcard))


def resolve_subset(wildcard: str, pools: dict[str, list[str]], features: Sequence[str]) -> Pool:
    if wildcard == ALL:
        return Pool(list(range(len(features))), search=True)
    is_pool = (name := subset_name(wildcard, pools)) in pools
    patterns = pools[name] if is_pool else [unslug(part) for part in wildcard.split("+")]
    matches = {pattern: matching(pattern, features) for pattern in patterns}
    if not patterns:
        raise InputError(f"The subset {name} is empty. List its features.")
    if unmatched := [repr(pattern) for pattern, found in matches.items() if not found]:
        raise InputError(
            f"The subset {name} names {', '.join(unmatched)}, which matches no feature. "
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
