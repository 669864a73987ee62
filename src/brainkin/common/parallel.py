"""Spread work over cores."""

from collections.abc import Callable, Collection, Iterator
from typing import Any

from joblib import Parallel, delayed, parallel_config

from brainkin.common.progress import tracked
from brainkin.errors import Problems


def each_in_turn[Item, Result](
    what: str, work: Callable[[Item], Result], items: Collection[Item], cores: int
) -> Iterator[Result]:
    """The results in the order of the items. `what` names them in the progress lines."""
    # Sums in BLAS round differently with more threads, and results must not depend on the cores.
    with parallel_config("loky", inner_max_num_threads=1):
        pool = Parallel(max(min(cores, len(items)), 1), return_as="generator", max_nbytes=None)
    return tracked(what, pool(map(delayed(work), items)), len(items))


def each[Item, Result](what: str, work: Callable[[Item], Result], items: Collection[Item], cores: int) -> list[Result]:
    return list(each_in_turn(what, work, items, cores))


def each_checked[Item, Result](
    what: str, work: Callable[[Item], Result], named: list[tuple[str, Item]], problems: Problems, cores: int
) -> list[Result]:
    """The same, less the items that raise an InputError, which goes to `problems` under the item's name."""

    def attempt(name_and_item: tuple[str, Item]) -> tuple[Any, list[str]]:
        name, item = name_and_item
        own = Problems()
        with own.collected(name):
            return work(item), []
        return None, own.found

    attempts = each(what, attempt, named, cores)
    problems.add(*(problem for _, found in attempts for problem in found))
    return [result for result, found in attempts if not found]
