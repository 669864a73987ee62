"""From the cells of a class column to class numbers."""

import re
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from brainkin.cohort.people import Cohort
from brainkin.cohort.shapes import in_ranges
from brainkin.common.wording import first_few
from brainkin.config.settings import Condition, Range, Settings
from brainkin.errors import Problems
from brainkin.tables import cells as text
from brainkin.tables.table import Column

MAX_CLASSES = 20
UNKNOWN = -1
UNRATED = re.compile(r"unk(nown)?|not (known|done|assessed|available)|pending|nask|asku")
USUAL_SPELLINGS = {
    "CN": "cn|nc|nl|hc|oc|cu|normal|control|controls|healthy|healthy control|cognitively normal|nondemented",
    "MCI": "mci|emci|lmci|amci|mild cognitive impairment",
    "AD": "ad|dementia|demented|alzheimer|alzheimers|alzheimer's|alzheimer's disease|alzheimers disease",
}
_USUAL = {
    text.canonical(spelling): name for name, spellings in USUAL_SPELLINGS.items() for spelling in spellings.split("|")
}


# These are near to a usual class, but not the same. A class that the config lists never takes them in unasked.
SUBTYPES = {"emci", "lmci", "amci"}
DEMENTIA = {"dementia", "demented"}


# Names are matched in lower case, with spaces between their words.
WELL = re.compile(
    r"(no|not|without|keine?|sans|sin) (?!known|assessed|rated|specified|answer|data|sure).*"
    r"|(.* )?(healthy|controls?|ctr?l|cn|cu|hc|hv|nci|unimpaired|unaffected|intact"
    r"|gesund|kontroll\w*|t[eé]moins?)( .*)?"
    r"|(.* )?(normal|free)( cognition| ag\w+)?|c|con|neg|no|false|n|0(\.0)?|absent|young(er)?"
)
# These are controls beside their opposite, but may have another disease, as with non-amnestic MCI.
NEGATED = re.compile(r"non.+|(.* )?(negative|stable)( .*)?|smci|.*[-−]")
ILL = re.compile(
    r".*(dement|alzheimer|disease|case|patient|impair|mci|positive|conver|progress|declin|abnormal).*|(.* )?ad( .*)?"
    r"|.*\+|pos|yes|y|true"
)


def control_classes(names: list[str]) -> list[int]:
    """Those whose names say that they lack the disease; or else the one class that does not say that it has it.

    >>> [control_classes(names) for names in (["Dementia", "No dementia"], ["AD", "other"], ["A", "B"])]
    [[1], [1], []]
    """
    spaced = (re.sub("(?<=[a-z])(?=[A-Z][a-z])", " ", name).casefold() for name in names)
    words = {" ".join(re.split(r"[\s_]+|-(?=.)", name)): at for at, name in enumerate(spaced)}
    well = [word for word in words if usual_name(word) == "CN" or WELL.fullmatch(word)]
    others = [word for word in words if not ILL.fullmatch(word)]
    if not well and (negated := list(filter(NEGATED.fullmatch, words))):
        well = negated if set(negated) <= set(others) or set(others) <= set(negated) else []
    elif not well:
        well = others or [word for word in words if usual_name(word) == "MCI"]
        well = well if len(well) == 1 else []
    return [words[word] for word in well] if len(well) < len(names) else []


def as_named(column: Column, given: Mapping[str, Condition] | None) -> Column:
    """By its labels, if it has them and `classes` does not go by its codes."""
    rules = (given or {}).items()
    if any(isinstance(rule, Range) for _, rule in rules):
        return column
    return column.labelled([code for name, rule in rules for code in (name, *(rule if isinstance(rule, list) else ()))])


def usual_name(name: str | float) -> str | None:
    """CN, MCI or AD, if this is one of their spellings."""
    return _USUAL.get(text.canonical(str(name)).replace("’", "'"))


def code_classes(column: Column, given: Mapping[str, Condition] | None) -> tuple[list[str], np.ndarray, list[str]]:
    """The class names, each row's class (UNKNOWN if blank or unknown), and the problems."""
    codings = {
        name: rule if isinstance(rule, list) else [] for name, rule in (given or _implied_codings(column)).items()
    }
    if not any(column.cells):
        return list(codings), np.full(len(column.cells), UNKNOWN), [f"Column {column.name} is blank in every row."]
    if len(codings) > MAX_CLASSES:
        problem = f"Column {column.name} has {len(codings)} different values. Group them under `classes`."
        return [], np.full(len(column.cells), UNKNOWN), [problem]
    by_usual_name = {usual_name(name): number for number, name in enumerate(codings) if usual_name(name)}
    by_token = {text.token(name): number for number, name in enumerate(codings)}
    # A class can list a word for a missing value, and then takes every blank cell, as for controls who were not rated.
    by_token |= {
        text.token(code if code in column.cells else text.content(code)): number
        for number, codes in enumerate(codings.values())
        for code in codes
    }
    known = {value: by_token.get(value, UNKNOWN) for value in set(column.tokens)}
    found_as_listed = set(known.values())
    for value in [value for value, number in known.items() if number == UNKNOWN]:
        number = by_usual_name.get(usual_name(value), UNKNOWN)
        kinds = {value, text.token(list(codings)[number])}
        is_another_class = kinds & SUBTYPES or (len(kinds & DEMENTIA) == 1 and number in found_as_listed)
        known[value] = UNKNOWN if given and is_another_class else number
    numbers = [known[value] for value in column.tokens]
    if given and any(isinstance(rule, Range) for rule in given.values()):  # Whoever falls between them is left out.
        by_range = in_ranges(column, dict(given))
        return list(codings), np.where(by_range < 0, numbers, by_range), []
    strangers = dict.fromkeys(
        cell for cell, number in zip(column.cells, numbers, strict=True) if cell and number == UNKNOWN
    )
    words = [cell for cell in strangers if not UNRATED.fullmatch(cell.casefold())]
    line = f"missing: {{{text.quoted(column.name)}: [{', '.join(map(text.quoted, words[:MAX_CLASSES]))}]}}"
    problems = [
        f"{column.where(column.cells.index(cell))}: {cell!r} is none of {', '.join(codings)}. "
        f"Correct it, or list it under `classes`. To leave such rows out, add `{line}`."
        for cell in words[:MAX_CLASSES]
    ]
    return list(codings), np.array(numbers, dtype=int), first_few(problems, f"column {column.name}")


def _implied_codings(column: Column) -> dict[str, list[str]]:
    spellings: dict[str | float, str] = {}
    for value, cell in sorted(set(zip(column.tokens, column.cells, strict=True)), key=lambda pair: pair[1]):
        if cell and not UNRATED.fullmatch(cell.casefold()):
            spellings.setdefault(value, f"{value:g}" if isinstance(value, float) else cell)
    usual = {usual_name(value) for value in spellings} - {None}
    if len(usual) >= 2:
        return {name: [] for name in USUAL_SPELLINGS if name in usual}
    names = [spellings[value] for value in sorted(spellings, key=lambda value: (isinstance(value, str), value))]
    return {name: [] for name in [*(names[at] for at in control_classes(names)), *names]}


def merged_spellings(column: Column, names: list[str], classes: np.ndarray) -> list[str]:
    """A note for each class that took in subtypes."""
    notes = []
    for number, name in enumerate(names):
        spellings = {column.tokens[row]: column.cells[row] for row in np.flatnonzero(classes == number)}
        if len(spellings) > 1 and SUBTYPES & spellings.keys():
            notes.append(
                f"Class {name} joins {', '.join(sorted(spellings.values()))}. List `classes` to keep them apart."
            )
    return notes


def with_classes(cohort: Cohort, settings: Settings, problems: Problems) -> Cohort:
    """The rows that have a class."""
    if (name := settings.columns.class_) not in cohort.table:
        with problems.collected():
            cohort.table.require([name])
        return cohort.only([False] * len(cohort), "no class")
    column = as_named(cohort.table[name], settings.classes)
    names, classes, unknown = code_classes(column, settings.classes)
    problems.add(*unknown)
    notes = [] if settings.classes else merged_spellings(column, names, classes)
    cohort = replace(cohort, class_names=names, classes=classes, notes=cohort.notes + notes)
    cells = zip(cohort.table[name].cells, classes == UNKNOWN, strict=True)
    cohort = cohort.without(
        [f"in no class: {column.name} is {cell}" if cell and lacks else "" for cell, lacks in cells]
    )
    return cohort.only(cohort.classes != UNKNOWN, "no class", cohort.table[name])
