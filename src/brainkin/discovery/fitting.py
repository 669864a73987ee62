"""What the configs for a folder and for a table share: their classes, their sizes, and what is left to do."""

import json
from collections import Counter
from pathlib import Path
from typing import Any

from brainkin.cohort.assembly import read_cohort
from brainkin.cohort.classes import UNKNOWN, code_classes, control_classes
from brainkin.cohort.people import Cohort
from brainkin.common.progress import log
from brainkin.config.reading import parse_settings
from brainkin.errors import Problems
from brainkin.learning.folds import strata
from brainkin.tables import cells as text
from brainkin.tables.table import Column

# Two to train on, when one is held out.
LEAST_IN_A_CLASS = 3
BY_CDR = {"CN": ["0"], "MCI": ["0.5"], "AD": ["1", "2", "3"]}


def class_codings(column: Column) -> dict[str, list[str]] | None:
    """None if the column needs no `classes`."""
    if text.canonical(column.name) == "cdr":
        present = {name: codes for name, codes in BY_CDR.items() if set(map(text.token, codes)) & set(column.tokens)}
        return present if not code_classes(column, present)[2] else None
    names, classes, problems = code_classes(column := column.labelled(), None)
    others = Counter(cell for cell, number in zip(column.cells, classes, strict=True) if cell and number == UNKNOWN)
    # A rare word among the usual spellings is more likely a slip than a class.
    is_more_classes = names and problems and min(others.values()) >= LEAST_IN_A_CLASS
    spellings = sorted(set(zip(column.cells, classes.tolist(), strict=True)))
    known = {name: [cell for cell, own in spellings if own == at and cell != name] for at, name in enumerate(names)}
    return known | {name: [] for name in others} if is_more_classes else None


def read_people(config: dict[str, Any]) -> tuple[Cohort | None, list[str]]:
    """The cohort of a config, and what is wrong with it. No scan is opened."""
    problems, cohort = Problems(), None
    with problems.collected():
        cohort = read_cohort(parse_settings(config, Path(), problems), problems)
    return cohort, problems.found


def guessed_disease(cohort: Cohort) -> tuple[dict[str, Any], list[str]]:
    """Where the classes' names do not say: the config's line, and the question to go with it."""
    if len(names := cohort.class_names) < 2 or control_classes(names):
        return {}, []
    question = f"is it right that {names[0]} are the controls? If not, correct `clinical.positive`."
    return {"clinical": {"positive": names[1:]}}, [question]


def class_sizes(cohort: Cohort) -> dict[str, int]:
    """In people."""
    counts = Counter(strata(cohort.people, cohort.classes)[1].tolist() if len(cohort) else [])
    return {name: counts[number] for number, name in enumerate(cohort.class_names)}


def as_lines(content: dict[str, Any], indent: str = "") -> list[str]:
    return [f"{indent}{key}: {json.dumps(value, ensure_ascii=False)}" for key, value in content.items()]


def with_tasks(title: str, to_do: list[str], lines: list[str]) -> str:
    """The config's text. Its tasks are also logged, as comments, in case both streams go to the config."""
    for task in to_do:
        log.warning("# To do: %s", task)
    return "\n".join([title, *(f"# To do: {' '.join(task.split())}" for task in to_do), *lines])
