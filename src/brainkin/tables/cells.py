"""What the text of one cell means."""

import fnmatch
import json
import math
import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from string import ascii_lowercase

# In any column: the usual words, a spreadsheet's errors, and Stata's and SAS's .a to .z.
MISSING = frozenset(
    {"", "na", "n/a", "n.a.", "<na>", "nan", "null", "missing", ".", "-", "--", "–", "—", "−", "?"}
    | {"#n/a", "#null!", "#div/0!", "#value!", "#num!", "#ref!", *(f".{letter}" for letter in ascii_lowercase + "_")}
)
# These could be a category or an id, so they count only among numbers. The short ones are REDCap's.
NOT_MEASURED = re.compile(
    r"none|unk(nown)?|not? ?(done|known|available|applicable|assessed|measured|tested|recorded|data|sample|result)"
    r"|refused|declined|pending|qns|n\.?k\.?|dk|ni|inv|nask|asku|nav|navu|msk|np"
)
_A_LIMIT = r"(the )?(lower |upper )?([lu]?lo[dq]|limit|detect|quant|range|fit|curve|standard|threshold|min|max)\D*"
BELOW_LIMIT = re.compile(
    rf"(<=?|≤) ?[^\W\d]\D*|(below|under) {_A_LIMIT}|oor ?<|(oor |too )?low|b\.?l?[dq]l?|bl?lo[dq]"
    r"|(not |non-?|un)detect(ed|able)"
)
ABOVE_LIMIT = re.compile(rf"(>=?|≥) ?[^\W\d]\D*|(above|over) {_A_LIMIT}|oor ?>|(oor |too )?high|al[dq]|aql|au?lo[dq]")
BOUND = re.compile(r"^(?:[<>]=?|[≤≥])\s*|(?<=\d)\s*(?:\+|(?:or|and) (?:older|over|above|more|under|below|less))$")
DASHES = frozenset({"-", "–", "—", "−"})
POINT, COMMA = ".", ","
_NUMBER = {
    mark: re.compile(
        rf"[+-]?(?:[1-9]\d{{0,2}}(?:[{group} '’]\d{{3}})+|\d+|(?=[{mark}]\d))(?:[{mark}]\d*)?(?:[eE][+-]?\d+)?",
        re.ASCII,
    )
    for mark, group in ((POINT, COMMA), (COMMA, POINT))
}
_PLAIN = {POINT: str.maketrans("", "", ", '’"), COMMA: str.maketrans(COMMA, POINT, ". '’")}


def tidy(cell: str) -> str:
    """Without stray spaces and invisible marks, and with one spelling of each accent."""
    if cell.isascii():
        return cell.strip()
    return unicodedata.normalize("NFC", re.sub("[\u200b\ufeff]", "", re.sub("[\xa0\u202f\u2009]", " ", cell))).strip()


def canonical(text: str) -> str:
    """The form in which names and words are compared: without letter case, spaces or underscores."""
    return "".join(tidy(text).casefold().replace("_", " ").split())


def identity(cell: str) -> str:
    """The form in which ids are compared. They stay text, so 0012 is not 12, but 12.0 is."""
    return cell[:-2] if cell.endswith((".0", ",0")) and cell[:-2].isdecimal() else cell.casefold()


def content(written: str) -> str:
    """The cell tidied, or "" if it says that its value is missing."""
    cell = tidy(written)
    return "" if cell.casefold() in MISSING else cell


@lru_cache(maxsize=1 << 16)
def readings(cell: str) -> Mapping[str, float]:
    """The cell's value under each decimal mark that makes it a number."""
    cell = cell.replace("−", "-")
    return {mark: float(cell.translate(_PLAIN[mark])) for mark, pattern in _NUMBER.items() if pattern.fullmatch(cell)}


def quantities(cell: str) -> Mapping[str, float]:
    """The same, where a number is expected. A bound such as >1700 or 89+ is its number, since dropping it would bias
    the sample. A word for beyond a limit is infinite, and one for no measurement is NaN.

    >>> [quantities(cell)["."] for cell in ("89+", "< 0.5", "<LOD", "OOR >", "UNK")]
    [89.0, 0.5, -inf, inf, nan]
    """
    if found := readings(BOUND.sub("", word := cell.casefold())):
        return found if all(map(math.isfinite, found.values())) else {}
    words = {NOT_MEASURED: math.nan, BELOW_LIMIT: -math.inf, ABOVE_LIMIT: math.inf}
    return next(({POINT: value} for pattern, value in words.items() if pattern.fullmatch(word)), {})


def is_beyond_a_limit(cell: str) -> bool:
    return not readings(cell) and any(not math.isnan(value) for value in quantities(cell).values())


def loosely(name: str) -> tuple[str, ...]:
    """An id without what programs add and drop: padding, separators, letter case and BIDS's prefixes.

    >>> loosely("ses-M048") == loosely("m48") != loosely("m480")
    True
    """
    parts = re.findall(r"\d+|[^\W\d_]+", re.sub("^(sub|ses)-", "", identity(name)))
    return tuple(part.lstrip("0") for part in parts)


def decimal_marks(cells: Iterable[str]) -> set[str]:
    """The marks that these cells prove: 0,5 proves the comma, while 1,500 proves nothing."""
    candidates = (readings(cell) for cell in set(cells) if POINT in cell or COMMA in cell)
    return {mark for values in candidates if len(values) == 1 for mark in values}


def token(cell: str, mark: str | None = POINT) -> str | float:
    """The form in which codes are compared, so that 0.5 is 0,50 and m12 is M12."""
    values = readings(cell)
    return values.get(mark or POINT, next(iter(values.values()))) if values else canonical(cell)


def matching(pattern: str, names: Sequence[str]) -> list[int]:
    """Where the name is, or else all that fit it as a pattern with * and ?."""
    exact = [at for at, name in enumerate(names) if canonical(name) == canonical(pattern)]
    return exact or [at for at, name in enumerate(names) if fnmatch.fnmatchcase(canonical(name), canonical(pattern))]


def is_among(name: str, patterns: Iterable[str]) -> bool:
    return any(matching(pattern, [name]) for pattern in patterns)


def quoted(name: str) -> str:
    """A name as it must be written in a config."""
    return name if re.fullmatch(r"\w[\w./-]*", name) else json.dumps(name, ensure_ascii=False)
