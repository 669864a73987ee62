"""The part of an id that names the person, where the rest may name a visit."""

import re

VISIT_WORD = r"ses(?:sion)?|visit|wave|year|month|scan|run|acq|tp|mri?|fu|[vtmwy]"
VISIT = (
    rf"(?:{VISIT_WORD})[-_ ]?(?:[a-z]{{0,2}}\d+[a-z]?|baseline|bl|pre|post)"
    r"|ses-[a-z]+|baseline|bl|screening|sc|follow[-_ ]?up\d*|fu|pre|post|retest|rescan|\d+(?:m|mo|y|yr)"
)
SEPARATOR = r"[-_ ./:]+"
AT_END = re.compile(rf"(.*?\d.*?)(?:(?:{SEPARATOR}|(?<=\d))(?:{VISIT}))+(?:\.long\..+)?")
AT_START = re.compile(rf"(?:{VISIT}){SEPARATOR}(.*\d.*)")
PART = re.compile(r"\d+|[^\W\d_]+")
MOST_PARTS_DROPPED = 3


def without_visit(name: str) -> str:
    """Less any part that says that it is a visit. `name` is in lower case.

    >>> [without_visit(name) for name in ("sub-01_ses-02", "oas2_0001_mr1", "m12_p7", "011_s_0002", "t12")]
    ['sub-01', 'oas2_0001', 'p7', '011_s_0002', 't12']
    """
    match = AT_END.fullmatch(name) or AT_START.fullmatch(name)
    return match[1] if match else name


def say_visit(names: list[str]) -> bool:
    """Whether most ids name their visit in a word, and not by a letter that could be a sex or a volunteer."""
    rests = (name.replace(without_visit(name), "", 1) for name in names)
    return 2 * sum(bool(re.search(r"[a-z]{2}", rest)) for rest in rests) >= sum(
        name != without_visit(name) for name in names
    )


def possible_stems(names: list[str]) -> list[list[str]]:
    """The ids under each way of dropping their last parts, or their first."""
    parts = [list(PART.finditer(name)) for name in names]
    most = max(map(len, parts))

    def first(count: int) -> list[str]:
        return [
            name[: found[count - 1].end()] if len(found) > count else name
            for name, found in zip(names, parts, strict=True)
        ]

    def without_first(count: int) -> list[str]:
        return [
            name[found[count].start() :] if len(found) > count else name
            for name, found in zip(names, parts, strict=True)
        ]

    kept = [first(count) for count in range(most - 1, max(most - 1 - 2 * MOST_PARTS_DROPPED, 0), -1)]
    return kept + [without_first(count) for count in range(1, min(most, MOST_PARTS_DROPPED))]


def prefixes(name: str) -> set[str]:
    """What is left of an id when it is cut at a separator, or before a last letter."""
    return {name[: match.start()] for match in re.finditer(rf"{SEPARATOR}|(?<=\d)[a-z]$", name)} | {without_visit(name)}
