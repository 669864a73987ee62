"""Recognise that several rows are one person's.

A column or a stem of the ids is believed if its name says that it is the person, unless the people's sex or site belies
it. Any other needs evidence: its groups keep their class, and their rows are far more alike than those of the next
group along, whose site, age or plate is much the same.
"""

import itertools
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from brainkin.cohort import stems
from brainkin.cohort.classes import MAX_CLASSES
from brainkin.config.settings import Columns
from brainkin.errors import InputError
from brainkin.learning.metrics import binomial_tail
from brainkin.learning.scaling import robust_scores
from brainkin.tables import cells as text
from brainkin.tables import purposes
from brainkin.tables.reshaping import is_key
from brainkin.tables.table import Column, Table

# An id's ending such as V2 or M12 is taken for a visit only where a person would have up to this many.
USUAL_VISITS = 8
LEAST_PAIRS, LEAST_PEOPLE, LEAST_NAMED_PEOPLE = 4, 12, 4
MOST_ROWS, MOST_EVIDENCE, MOST_PAIRS, MOST_ID_COLUMNS = 20_000, 24, 2_000, 3
EDGE_COLUMNS = 100  # Nothing names a person in the middle of a wide panel.
# The squared distance within groups, as a share of that between neighbouring groups.
SOMEWHAT_ALIKE, ALIKE, NEARLY_IDENTICAL = 0.8, 0.3, 0.05
CHANCE = 1e-4


@dataclass(frozen=True)
class Grouping:
    people: Column
    source: str  # as a sentence can name it
    is_certain: bool


def find_people(table: Table, ids: Column, columns: Columns, used: list[str], features: list[str]) -> Grouping | None:
    """None if nothing says that a person has several rows. `used` are the columns that the config names."""
    evidence, doubtful = _Evidence(table, ids, columns, set(map(text.canonical, used)), features), []
    for people, source in _named_candidates(table, ids, columns):
        if not is_belied(table, people, columns):
            return Grouping(_filled(people, ids), source, is_certain=True)
        if evidence.likeness(people) < SOMEWHAT_ALIKE:
            doubtful.append(Grouping(people, source, is_certain=False))
    found = [
        # Stems are seldom shared by chance, so less evidence settles them.
        Grouping(_filled(people, ids), source, is_certain=is_strong or people.name not in table)
        for people, source in _other_candidates(table, ids, evidence.used)
        if (is_strong := evidence.verdict(people)) is not None
    ]
    return max(found + doubtful, key=lambda own: (own.is_certain, -len(set(own.people.cells))), default=None)


def is_belied(table: Table, people: Column, columns: Columns) -> bool:
    """Whether these groups change their sex; or, with no visit to explain it, their site as often as strangers."""
    if len(_pairs(people)[0]) < LEAST_PAIRS:
        return False
    if _agreement(_values(table, columns.sex), people)[0] < 0.8:
        return True
    visits = purposes.columns_for(table, purposes.VISIT)
    sites = [] if visits and is_key(people, *visits) else _sites(table, columns)
    agreements = (_agreement(np.array(site.cells), people) for site in sites)
    return any(own < min(chance + 0.1, 0.6) for own, _, chance in agreements)


def _named_candidates(table: Table, ids: Column, columns: Columns) -> Iterator[tuple[Column, str]]:
    for column in purposes.columns_for(table, purposes.PERSON):
        if column is not ids and _repeats(column.cells, LEAST_NAMED_PEOPLE):
            yield column, f"column {column.name}"
            # Numbers often start again at each site.
            for site in _sites(table, columns):
                cells = [cell and f"{place}/{cell}" for place, cell in zip(site.cells, column.cells, strict=True)]
                yield _derived(cells, column), f"columns {site.name} and {column.name}"
    names = list(map(text.identity, ids.cells))
    if len(set(named := list(map(stems.without_visit, names)))) in range(2, len(set(names))):
        people, are_few = _derived(named, ids), len(set(named)) * USUAL_VISITS >= len(named)
        if stems.say_visit(names) or (are_few and _keeps_class(_values(table, columns.class_), people)):
            yield people, "the stems of their ids"


def _other_candidates(table: Table, ids: Column, used: set[str]) -> Iterator[tuple[Column, str]]:
    """Not measurements, even those that stay the same between visits, since strangers can share their values."""
    id_like = [ids] * (ids.name in table)
    at_the_edges = dict.fromkeys([*table.columns[:EDGE_COLUMNS], *table.columns[-EDGE_COLUMNS:]])
    for column in (own for own in at_the_edges if text.canonical(own.name) not in used and own is not ids):
        with suppress(InputError):  # A column that cannot be read matters only if the study uses it.
            sample = column.take(np.arange(min(len(table), MOST_ROWS)))
            if not _repeats(sample.written.tolist(), 1):
                id_like += [column] * (not text.readings(text.tidy(column.written[0])))
            elif _repeats(sample.cells) and not any(isinstance(own, float) and own % 1 for own in set(sample.tokens)):
                yield column, f"column {column.name}"
    for column in id_like[:MOST_ID_COLUMNS]:
        for option in filter(_repeats, stems.possible_stems(list(map(text.identity, column.cells)))):
            yield _derived(option, column), "the stems of their ids" if column is ids else f"the stems in {column.name}"


def _repeats(cells: list[str], fewest: int = LEAST_PEOPLE) -> bool:
    filled = [cell for cell in cells if cell]
    return fewest <= len(set(filled)) < len(filled)


def _derived(cells: list[str], source: Column) -> Column:
    return Column.of(f"the stem of {source.name}", cells, source.places, text.POINT)


def _filled(people: Column, ids: Column) -> Column:
    """A row that names no person is a person of its own."""
    return people.with_cells([cell or f"{ids.name} {name}" for cell, name in zip(people.cells, ids.cells, strict=True)])


@dataclass(frozen=True)
class _Evidence:
    table: Table
    ids: Column
    columns: Columns
    used: set[str]
    features: list[str]  # if the config lists them

    @cached_property
    def measurements(self) -> tuple[list[str], np.ndarray]:
        """The study's own features first, as robust scores."""
        skipped = {text.canonical(self.ids.name), text.canonical(self.columns.class_)}
        others = (column for column in self.table.columns if text.canonical(column.name) not in skipped)
        ordered = sorted(others, key=lambda column: text.canonical(column.name) not in self.used)
        is_listed = sum(name in self.table for name in self.features) > 2
        names: list[str] = []
        columns = []
        for column in ordered:
            if len(names) == MOST_EVIDENCE or (is_listed and text.canonical(column.name) not in self.used):
                break
            with suppress(InputError):
                if len(set((values := column.numbers())[np.isfinite(values)])) > 1:
                    names.append(column.name)
                    columns.append(values)
        if not columns:
            return names, np.empty((len(self.table), 0))
        # People of one class are alike too, however many they are.
        scores = robust_scores(np.nan_to_num(columns, nan=np.nan, posinf=np.nan, neginf=np.nan).T)
        classes = _values(self.table, self.columns.class_)
        for rows in (classes == own for own in np.unique(classes) if len(np.unique(classes)) <= MAX_CLASSES):
            scores[rows] -= np.nansum(scores[rows], axis=0) / np.maximum(np.isfinite(scores[rows]).sum(axis=0), 1)
        return names, robust_scores(scores)

    def verdict(self, people: Column) -> bool | None:
        """Whether the evidence that these groups are people is strong. None if there is none."""
        n_pairs = len(_pairs(people)[0])
        if n_pairs < LEAST_PAIRS or _agreement(_values(self.table, self.columns.sex), people)[0] < 0.9:
            return None
        classes = _values(self.table, self.columns.class_)
        if (ratio := self.likeness(people)) < NEARLY_IDENTICAL or (ratio < ALIKE and _keeps_class(classes, people)):
            return True
        # Noisy visits are not much alike, but they still share their class, as neighbouring groups do not.
        own, *others = _agreement(classes, people)
        is_weak = ratio < SOMEWHAT_ALIKE and own > 0.85 and binomial_tail(n_pairs, own, max(others)) < CHANCE**2
        return False if is_weak else None

    def likeness(self, people: Column) -> float:
        """The squared distance within groups, as a share of that between them; or 1 if chance could give it."""
        names, scores = self.measurements
        scores = scores[:, [at for at, other in enumerate(names) if other != people.name]]
        near, far = (_squared_distances(scores, pairs) for pairs in _pairs(people))
        if len(near) < LEAST_PAIRS or len(far) < LEAST_PAIRS or not np.median(far):
            return 1.0
        # The chance that so many pairs of strangers would be among the nearest tenth, or the nearer half.
        chances = [binomial_tail(len(near), np.mean(near < np.quantile(far, share)), share) for share in (0.1, 0.5)]
        return float(np.median(near) / np.median(far)) if min(chances) < CHANCE else 1.0


def _sites(table: Table, columns: Columns) -> list[Column]:
    return [table[columns.site]] if columns.site in table else purposes.columns_for(table, purposes.SITE)[:1]


def _values(table: Table, name: str) -> np.ndarray:
    return np.array(list(map(str, table[name].tokens)) if name in table else [""] * len(table))


def _keeps_class(classes: np.ndarray, people: Column) -> bool:
    own, _, chance = _agreement(classes, people)
    return own >= (1 + chance) / 2 - 0.05 or len(_pairs(people)[0]) < LEAST_PAIRS


def _agreement(values: np.ndarray, people: Column) -> tuple[float, float, float]:
    """How often a pair shares its value: within groups, between them, and by chance."""
    shares = []
    for first, second in (values[pairs].T for pairs in _pairs(people)):
        is_known = (first != "") & (second != "")
        shares.append(float(np.mean(first[is_known] == second[is_known])) if is_known.any() else 1.0)
    counts = np.unique(values[values != ""], return_counts=True)[1]
    return shares[0], shares[1], float(((counts / max(int(counts.sum()), 1)) ** 2).sum())


@lru_cache(maxsize=1)
def _pairs(people: Column) -> tuple[np.ndarray, np.ndarray]:
    """Pairs of rows with the same value; and for each, one of its rows with a row of a neighbouring value."""
    tokens, groups = people.tokens, dict[str | float, list[int]]()
    # At random, since rows that follow each other in a file may be alike for other reasons.
    for row in np.random.default_rng(0).permutation(len(tokens))[:MOST_ROWS].tolist():
        groups.setdefault(tokens[row], []).append(row)
    ordered = [
        groups[token] for token in sorted(groups.keys() - {""}, key=lambda token: (isinstance(token, str), token))
    ]
    within, between = [], []
    for at, rows in enumerate(ordered):
        for number, (first, second) in enumerate(itertools.pairwise(rows[:USUAL_VISITS])):
            neighbours = ordered[at + 1 if (number % 2 or not at) and at + 1 < len(ordered) else at - 1]
            within.append((first, second))
            between.append((first, neighbours[number % len(neighbours)]))
    return np.array(within[:MOST_PAIRS], int).reshape(-1, 2), np.array(between[:MOST_PAIRS], int).reshape(-1, 2)


def _squared_distances(scores: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    """The mean over the columns that both rows have, for the pairs that share at least two."""
    gaps = (scores[pairs[:, 0]] - scores[pairs[:, 1]]) ** 2
    shared = np.isfinite(gaps).sum(axis=1)
    return np.nansum(gaps, axis=1)[shared > 1] / shared[shared > 1]
