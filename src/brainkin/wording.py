"""Pieces of English that messages and the report share."""

from collections.abc import Iterable

VOTER_COLUMNS = ("neighbours", "neighbour_classes", "neighbour_weights")


def listed(words: list[str], last: str = "and") -> str:
    """
    >>> listed(["CN", "MCI", "AD"])
    'CN, MCI and AD'
    """
    return words[0] if len(words) == 1 else f"{', '.join(words[:-1])} {last} {words[-1]}"


def first_of(items: list[str], most: int, noun: str = "") -> list[str]:
    """
    >>> first_of(["a", "b", "c", "d"], 2, "pairs")
    ['a', 'b', 'and 2 more pairs']
    """
    return items[:most] + [f"and {len(items) - most:,} more {noun}".rstrip()] * (len(items) > most)


def listed_structures(names: Iterable[str]) -> str:
    return listed([name.replace("_", " ") for name in names])


def voters(ids: Iterable[str], classes: Iterable[str], weights: Iterable[float]) -> list[str]:
    """The cells under `VOTER_COLUMNS`."""
    return [";".join(ids), ";".join(classes), ";".join(f"{weight:.4g}" for weight in weights)]
