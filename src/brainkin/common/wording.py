"""Pieces of English that messages and the report share."""

from collections.abc import Iterable

MOST_PROBLEMS = 10  # of one kind, that a message names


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


def counted(count: int, one: str, several: str = "") -> str:
    """
    >>> counted(1, "row"), counted(1200, "person", "people")
    ('1 row', '1,200 people')
    """
    return f"{count:,} {one if count == 1 else several or f'{one}s'}"


def said(*sentences: object) -> str:
    """Joins those that are text, so that each can be written as `evidence and "sentence"`.

    >>> said("One.", [] and "Two.", True and "Three.")
    'One. Three.'
    """
    return " ".join(sentence for sentence in sentences if sentence and isinstance(sentence, str))


def first_few(problems: list[str], subject: str) -> list[str]:
    more = len(problems) - MOST_PROBLEMS
    return problems if more <= 0 else [*problems[:MOST_PROBLEMS], f"{subject}: {more} more like these."]
