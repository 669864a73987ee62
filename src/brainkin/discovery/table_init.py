"""Write a commented config for a table alone."""

import re
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from brainkin.cohort.people import Cohort
from brainkin.cohort.shapes import shaped
from brainkin.config.settings import Biomarkers, Confirmed, Settings
from brainkin.discovery import fitting
from brainkin.discovery.participants import HEADINGS, usual_roles
from brainkin.errors import InputError, Problems
from brainkin.features.encoding import read_panel
from brainkin.learning.folds import LEAST_FOR_SMOTE, LEAST_TO_VALIDATE, fewest_in_training
from brainkin.studies.checking import read_inputs
from brainkin.studies.row_checks import find_leaks
from brainkin.tables import cells as text
from brainkin.tables.purposes import PERSON, is_for, why_no_measurement
from brainkin.tables.reading import read_table
from brainkin.tables.table import Column, Table

OUTCOMES = ("class", "outcome", "label", "status", "target")
USUAL_FOLDS, MOST_LISTED, MOST_RATINGS = 5, 40, 8


def config_for_table(path: Path, outcome: str | None) -> str:
    table = read_table(path.absolute(), [*HEADINGS, *OUTCOMES, *filter(None, [outcome])])
    table = shaped(table, Settings(participants=path, biomarkers=Biomarkers(features=[])))
    roles = usual_roles(table) | _ids(table)
    if not (outcome := outcome or roles.get("class") or next((name for name in OUTCOMES if name in table), None)):
        names = ", ".join(column.name for column in table.columns[:30])
        raise InputError(f"Which column of {path.name} is to be predicted? Give --outcome, with one of: {names}.")
    config: dict[str, Any] = {"participants": str(path.absolute()), "columns": roles | {"class": table[outcome].name}}
    if codings := fitting.class_codings(table[outcome]):
        config["classes"] = codings
    cohort, to_do = fitting.read_people(config | {"biomarkers": {"features": {"all_except": []}}})
    section, left_out = _section(cohort) if cohort and not to_do else ({"features": {"all_except": []}}, {})
    guess, asked = fitting.guessed_disease(cohort) if cohort and not codings else ({}, [])
    config |= guess
    try:
        read_inputs(config | {"biomarkers": section}, Path())
    except InputError as error:
        to_do = error.problems
    title = f"# A table of {len(table):,} rows. config/README.md explains every key. Check the class and the features."
    lines = [*fitting.as_lines(config), "", "biomarkers:", *fitting.as_lines(section, "  ")]
    lines += [f"  # Left out: {' '.join(name.split())}, {reason}." for name, reason in left_out.items()]
    return fitting.with_tasks(title, to_do + asked, lines)


def _ids(table: Table) -> dict[str, str]:
    """A column that names each row, where no usual name does."""
    for column in table.columns:
        is_named = is_for(PERSON, column.name) or text.canonical(column.name).endswith("id")
        if is_named and len(set(column.cells) - {""}) == len(table):
            return {"id": column.name}
    return {}


def _section(cohort: Cohort) -> tuple[dict[str, Any], dict[str, str]]:
    """The `biomarkers` section, and why each other column is not a feature."""
    taken = {name for role, name in cohort.role_columns.items() if role not in ("age", "sex")}
    reasons = {column.name: _why_not(column, cohort) for column in cohort.table.columns if column.name not in taken}
    left_out = {name: reason for name, reason in reasons.items() if reason}
    names = [name for name in reasons if name not in left_out]
    smallest = min(fitting.class_sizes(cohort).values(), default=USUAL_FOLDS)
    folds = int(np.clip(smallest, 2, USUAL_FOLDS))
    section: dict[str, Any] = {
        "features": names if len(names) <= MOST_LISTED else {"all_except": list(left_out)},
        "folds": folds,
    }
    panel = read_panel(cohort, Biomarkers(features=names), Confirmed(values=["*"]), Problems()) if names else None
    complete = fitting.class_sizes(cohort.only(panel.is_complete, "incomplete")) if panel else {}
    if fewest_in_training(min(complete.values(), default=0), folds) < LEAST_FOR_SMOTE:
        section["methods"] = ["auto"] * (fewest_in_training(smallest, folds) >= LEAST_TO_VALIDATE) + ["logistic"]
    return section, left_out


def _why_not(column: Column, cohort: Cohort) -> str:
    # A gene or a protein may be called almost anything.
    if (reason := why_no_measurement(column.name)) and (not column.kind or "defines" in reason):
        return reason
    with suppress(InputError):
        if len(set(column.cells) - {""}) < 2:
            return "which does not vary"
    problems = Problems()
    panel = read_panel(cohort, Biomarkers(features=[column.name]), Confirmed(), problems)
    if not panel:
        is_text = any(re.search("not numeric|is text|numbers the rows", problem) for problem in problems.found)
        return "which is text or a row number; `categorical` takes text" if is_text else ""
    refusals, flags = find_leaks(panel, cohort)
    is_rating = len(np.unique(panel.features.values)) <= MOST_RATINGS
    return "which gives the class away" if refusals or (flags and is_rating) else ""
