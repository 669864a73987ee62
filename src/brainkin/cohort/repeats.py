"""Recognise that several rows are one person's: from a column that behaves like a person, or from the ids' stems.

Rows that share a site, an age or a plate are alike too. What marks a person is that the groups are small, and that rows
in one group are far more alike than rows in the next group along, whose site, age or plate is much the same.
"""

import itertools
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from brainkin.cohort import stems
from brainkin.config.settings import Settings
from brainkin.errors import InputError
from brainkin.learning.metrics import binomial_tail
from brainkin.learning.scaling import robust_scores
from brainkin.tables import cells as text
from brainkin.tables.table import Column, Table

PERSON_NAME = re.compile(
    r"(study)?(subject|subj|sub|patient|pat|pt|participant|person|individual|record|donor)[-.]?(id|no|nr|num|number|code)?"
    r"|rid|ptid|pid|mrn|eid|naccid|studyid|fsid-base|id"
)
MOST_VISITS = 25
LEAST_PAIRS, LEAST_PEOPLE = 4, 12
MOST_ROWS, MOST_EVIDENCE, MOST_PAIRS = 20_000, 24, 2_000
# The squared distance within groups, as a share of that between neighbouring groups.
ALIKE, NEARLY_IDENTICAL = 0.3, 0.05
CHANCE = 1e-4


@dataclass(frozen=True)
class Grouping:
    people: Column
    source: str  # as a sentence can name it
    is_certain: bool


@dataclass(frozen=True, order=True)
class _Verdict:
    """The greatest is the best."""

    is_strong: bool
    n_pairs: int


def is_person_name(name: str) -> bool:
    return bool(PERSON_NAME.fullmatch(text.canonical(name)))


def find_people(table: Table, ids: Column, settings: Settings) -> Grouping | None:
    """None if nothing says that a person has several rows."""
    names = list(map(text.identity, ids.cells))
    others = [column for column in table.columns if column.name != ids.name]
    for column in filter(lambda column: is_person_name(column.name), others):
        if _has_small_groups(column.cells):
            return Grouping(_filled(column, ids), f"column {column.name}", is_certain=True)
    named = list(map(stems.without_visit, names))
    if len(set(named)) < len(set(names)) and _has_small_groups(named):
        return Grouping(_as_column(named, ids), "the stems of their ids", is_certain=True)
    evidence = _Evidence(table, ids, settings)
    found = [
        (verdict, Grouping(_filled(people, ids), source, is_certain=verdict.is_strong))
        for people, source in _candidates(others, names, ids, settings)
        if (verdict := evidence.verdict(people))
    ]
    return max(found, key=lambda pair: pair[0])[1] if found else None


def _candidates(
    columns: list[Column], names: list[str], ids: Column, settings: Settings
) -> Iterator[tuple[Column, str]]:
    """Not measurements, even those that stay the same between visits, since strangers can share their values."""
    measured = set(map(text.canonical, settings.column_names))
    for column in columns:
        if text.canonical(column.name) not in measured and _could_be_people(column.written[:MOST_ROWS].tolist()):
            with suppress(InputError):  # A column that cannot be read matters only if the study uses it.
                has_fractions = any(isinstance(token, float) and token % 1 for token in set(column.tokens))
                if not has_fractions and _could_be_people(column.cells):
                    yield column, f"column {column.name}"
    if len(set(names)) == len(names) and ids.name != "row":
        for option in filter(_could_be_people, stems.possible_stems(names)):
            yield _as_column(option, ids), "the stems of their ids"


def _has_small_groups(cells: list[str]) -> bool:
    """Some value repeats, and most rows share theirs with few others."""
    sizes = np.array([size for cell, size in Counter(cells).items() if cell.strip()])
    return bool(len(sizes) > 1 and sizes.max() > 1 and sizes[sizes <= MOST_VISITS].sum() > 0.8 * sizes.sum())


def _could_be_people(cells: list[str]) -> bool:
    return max(LEAST_PEOPLE, len(cells) / MOST_VISITS) <= len(set(cells)) < len(cells) and _has_small_groups(cells)


def _as_column(cells: list[str], ids: Column) -> Column:
    return Column.of(f"the stem of {ids.name}", cells, ids.places, text.POINT)


def _filled(people: Column, ids: Column) -> Column:
    """A row that names no person is a person of its own."""
    return people.with_cells([cell or f"{ids.name} {name}" for cell, name in zip(people.cells, ids.cells, strict=True)])


@dataclass(frozen=True)
class _Evidence:
    table: Table
    ids: Column
    settings: Settings

    @cached_property
    def measurements(self) -> tuple[list[str], np.ndarray]:
        """The study's own features first, as robust scores."""
        wanted = set(map(text.canonical, self.settings.column_names))
        skipped = {text.canonical(self.ids.name), text.canonical(self.settings.columns.class_)}
        ordered = sorted(self.table.columns, key=lambda column: text.canonical(column.name) not in wanted)
        features = self.settings.biomarkers.features if self.settings.biomarkers else None
        is_listed = isinstance(features, list) and sum(name in self.table for name in features) > 2
        names: list[str] = []
        columns = []
        for column in ordered:
            if len(names) == MOST_EVIDENCE or (is_listed and text.canonical(column.name) not in wanted):
                break
            with suppress(InputError):
                if (
                    text.canonical(column.name) not in skipped
                    and len(set((values := column.numbers())[np.isfinite(values)])) > 1
                ):
                    names.append(column.name)
                    columns.append(values)
        return names, robust_scores(np.column_stack(columns)) if columns else np.empty((len(self.table), 0))

    def verdict(self, people: Column) -> _Verdict | None:
        """None if nothing says that these groups are people."""
        within, between = _pairs(people.tokens)
        if len(within) < LEAST_PAIRS or self._agreement("sex", within, between)[0] < 0.9:
            return None
        own, next_along, chance = self._agreement("class", within, between)
        ratio, is_clear = self._likeness(people.name, within, between)
        if is_clear and (ratio < NEARLY_IDENTICAL or (ratio < ALIKE and own >= (1 + chance) / 2 - 0.05)):
            return _Verdict(True, len(within))
        # Noisy visits are not much alike, but they still share their class, as neighbouring groups do not.
        keeps_class = own > 0.85 and binomial_tail(len(within), own, max(next_along, chance)) < CHANCE**2
        return _Verdict(False, len(within)) if keeps_class and is_clear and ratio < 0.8 else None

    def _agreement(self, role: str, within: np.ndarray, between: np.ndarray) -> tuple[float, float, float]:
        """How often a pair shares the role's value: within groups, between them, and by chance."""
        name = self.settings.columns.name_of(role)
        values = (
            np.array(list(map(str, self.table[name].tokens))) if name in self.table else np.full(len(self.table), "")
        )
        shares = []
        for first, second in (values[within].T, values[between].T):
            is_known = (first != "") & (second != "")
            shares.append(float(np.mean(first[is_known] == second[is_known])) if is_known.any() else 1.0)
        counts = np.unique(values[values != ""], return_counts=True)[1]
        return shares[0], shares[1], float(((counts / max(int(counts.sum()), 1)) ** 2).sum())

    def _likeness(self, name: str, within: np.ndarray, between: np.ndarray) -> tuple[float, bool]:
        names, scores = self.measurements
        scores = scores[:, [at for at, other in enumerate(names) if other != name]]
        near, far = (_squared_distances(scores, pairs) for pairs in (within, between))
        if len(near) < LEAST_PAIRS or len(far) < LEAST_PAIRS or not np.median(far):
            return 1.0, False
        # The chance that so many pairs of strangers would be among the nearest tenth, or the nearer half.
        chances = [binomial_tail(len(near), np.mean(near < np.quantile(far, share)), share) for share in (0.1, 0.5)]
        return float(np.median(near) / np.median(far)), min(chances) < CHANCE


def _pairs(tokens: list[str | float]) -> tuple[np.ndarray, np.ndarray]:
    """Pairs of rows with the same value; and for each, one of its rows with a row of a neighbouring value."""
    groups: dict[str | float, list[int]] = {}
    # At random, since rows that follow each other in a file may be alike for other reasons.
    for row in np.random.default_rng(0).permutation(len(tokens))[:MOST_ROWS].tolist():
        groups.setdefault(tokens[row], []).append(row)
    ordered = [
        groups[token] for token in sorted(groups.keys() - {""}, key=lambda token: (isinstance(token, str), token))
    ]
    within, between = [], []
    for at, rows in enumerate(ordered):
        for number, (first, second) in enumerate(itertools.pairwise(rows if len(rows) <= MOST_VISITS else [])):
            neighbours = ordered[at + 1 if (number % 2 or not at) and at + 1 < len(ordered) else at - 1]
            within.append((first, second))
            between.append((first, neighbours[number % len(neighbours)]))
    return np.array(within[:MOST_PAIRS], int).reshape(-1, 2), np.array(between[:MOST_PAIRS], int).reshape(-1, 2)


def _squared_distances(scores: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    """The mean over the columns that both rows have, for the pairs that share at least two."""
    gaps = (scores[pairs[:, 0]] - scores[pairs[:, 1]]) ** 2
    shared = np.isfinite(gaps).sum(axis=1)
    return np.nansum(gaps, axis=1)[shared > 1] / shared[shared > 1]
