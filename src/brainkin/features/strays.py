"""Values that do not belong to their column: a code for a missing value, or another unit or decimal mark.

Skewed measurements have long tails, and scores have few levels, so being extreme is not enough. A stray lies beyond a
gap that is wide for the spread of the other values, or is a code-like number that repeats where no other does.
"""

import math
import re
from collections import Counter
from dataclasses import dataclass

import numpy as np

from brainkin.common.wording import first_of
from brainkin.config.settings import Confirmed
from brainkin.errors import Problems
from brainkin.tables import cells as text
from brainkin.tables.table import Column

CELLS_NAMED, COLUMNS_NAMED = 3, 10
NINES = re.compile(r"-?9*9[7-9](\.9+)?|-?99\d")
ALL_NINES = re.compile(r"-?99+(\.9+)?")
OTHER_CODES = re.compile(r"-?([678])\1+")
REASON_CODES = re.compile(r"88+|9+[5-9]")  # NACC has one for each reason, so none need repeat.
MOST_CODES = 5
LEAST_VALUES = 8
CONTINUOUS_LEVELS = 8
# Gaps, as multiples of the range of the other values.
CODE_GAP, REPEATED_GAP, ANY_GAP = 0.5, 1.5, 10.0
# And as factors, in a column that is positive.
UNIT_FACTOR, SURE_FACTOR = 5, 100
SPIKE_CHANCE = 1e-5
# In a wide panel, a row may hold one extreme value for every so many columns, and a column so many, within this gap.
COLUMNS_PER_EXTREME, MOST_EXTREMES, EXTREME_GAP = 200, 4, 500


@dataclass(frozen=True)
class Strays:
    values: np.ndarray
    are_codes: bool
    usual: tuple[float, float]  # the range of the others


def is_confirmed(column: Column, confirmed: Confirmed) -> bool:
    return text.is_among(column.name, confirmed.values)


def check_strays(columns: list[tuple[Column, np.ndarray]], problems: Problems) -> None:
    """Of numeric columns with their values."""
    found = [
        (column, own, np.flatnonzero(np.isin(values, own.values)), values)
        for column, values in columns
        for own in _find_strays(values)
    ]
    in_row, kept = Counter(row for _, _, rows, _ in found for row in rows), []
    for column, own, rows, values in found:
        if could_be_true(values[rows], own.usual, max(in_row[row] for row in rows), len(columns)):
            kept.append(column.name)
        else:
            problems.add(_stray_problem(column, own, rows))
    if kept:
        problems.notes.append(
            f"Among {len(columns):,} columns a few extreme values are to be expected, so those in "
            f"{', '.join(first_of(list(dict.fromkeys(kept)), COLUMNS_NAMED))} were taken to be true."
        )


def _stray_problem(column: Column, found: Strays, rows: np.ndarray) -> str:
    named = "; ".join(first_of([f"{column.cells[row]!r} in {column.places[row]}" for row in rows], CELLS_NAMED))
    seen = f"Column {column.name} runs from {found.usual[0]:g} to {found.usual[1]:g}, but has {named}."
    as_missing = (
        f"`missing: {{{text.quoted(column.name)}: [{', '.join(f'{value:.10g}' for value in found.values[:4])}]}}`"
    )
    if found.are_codes:
        cause = f"That looks like a code for a missing value. If it is, add {as_missing}."
    else:
        cause = "That looks like another unit, another decimal mark, or a value from another column. Correct the cells"
        cause += f", or blank them with {as_missing}." if len(found.values) <= 4 else "."
    return f"{seen} {cause} If the values are true, add {column.confirming}."


def counts_rows(column: Column, values: np.ndarray) -> bool:
    """Distinct whole numbers that go down the file in even steps, or are so packed that chance would repeat one."""
    known = values[np.isfinite(values)]
    if len(known) < LEAST_VALUES or (known % 1).any() or len(np.unique(known)) < len(known):
        return False
    numbers = [int(match[0]) if (match := re.search(r"\d+$", place)) else 0 for place in column.places]
    in_file = values[np.argsort(numbers, kind="stable")]
    steps, expected_repeats = np.diff(in_file[np.isfinite(in_file)]), len(known) ** 2 / (2 * (np.ptp(known) + 1))
    return bool(np.mean(steps == np.median(steps)) > 0.7 or expected_repeats > 8)


def _find_strays(column: np.ndarray) -> list[Strays]:
    """From the outermost inwards."""
    values, counts = np.unique(column[np.isfinite(column)], return_counts=True)
    found = []
    while counts.sum() >= LEAST_VALUES and (outer := _outermost(values, counts)):
        is_kept = ~np.isin(values, outer.values)
        values, counts = values[is_kept], counts[is_kept]
        found.append(outer)
    return [Strays(part.values, part.are_codes, (values[0], values[-1])) for part in found + _spikes(values, counts)]


def is_impossible(value: float, known: np.ndarray) -> bool:
    """Whether one new value would be a stray beside a column's sorted, distinct values."""
    if known[0] <= value <= known[-1] or len(known) < 2:
        return False
    return _are_codes(known, np.array([value]), np.ones(1)) or _is_off_scale(known, np.array([value]), 1)


def could_be_true(cells: np.ndarray, usual: tuple[float, float], in_row: int, n_columns: int) -> bool:
    """Whether a column's strays are what long tails give, now and then, among hundreds of columns.

    `in_row` is the most strays that one of their rows holds. Many mean a fault in that row, such as another unit.
    """
    is_rare = in_row <= n_columns // COLUMNS_PER_EXTREME and len(cells) <= MOST_EXTREMES
    is_code = any(ALL_NINES.fullmatch(text) or OTHER_CODES.fullmatch(text) for text in map("{:.10g}".format, cells))
    is_code |= usual[0] >= 0 and bool(((cells < 0) & (cells % 1 == 0)).any())
    is_within_reach = np.ptp([*cells, *usual]) < EXTREME_GAP * (usual[1] - usual[0])
    return is_rare and is_within_reach and not is_code


def _outermost(values: np.ndarray, counts: np.ndarray) -> Strays | None:
    if len(values) < 3:
        return None
    below, gaps = np.cumsum(counts), [np.diff(values)]
    with np.errstate(divide="ignore", invalid="ignore"):
        gaps.append(np.where(values[:-1] > 0, values[1:] / values[:-1], 0))
    ends = [*range(1, MOST_CODES + 1), *range(len(values) - MOST_CODES, len(values))]
    cuts = {int(at) + 1 for gap in gaps for at in np.argsort(gap)[-2:]} | set(ends)
    for cut in sorted((cut for cut in cuts if 0 < cut < len(values)), key=lambda cut: min(cut, len(values) - cut)):
        low, high = slice(None, cut), slice(cut, None)
        sides = [(low, high), (high, low)] if 2 * below[cut - 1] <= below[-1] else [(high, low), (low, high)]
        for at, (outer, rest) in enumerate(sides):
            # A code may fill most of a column, as in a test that few people took.
            if len(values[rest]) > 1 and _are_codes(values[rest], values[outer], counts[outer]):
                return Strays(values[outer], True, (0, 0))
            if not at and len(values[rest]) > 1 and _is_off_scale(values[rest], values[outer], counts[outer].min()):
                return Strays(values[outer], False, (0, 0))
    return None


def _gap(rest: np.ndarray, outer: np.ndarray) -> float:
    return max(outer[0] - rest[-1], rest[0] - outer[-1])


def _relative_gaps(rest: np.ndarray, outer: np.ndarray) -> tuple[float, float]:
    """On the linear scale, and on the logarithmic one, where skewed measurements are even; or NaN for that."""
    linear, positive = _gap(rest, outer) / (rest[-1] - rest[0]), rest[rest > 0]
    if rest[0] < 0 or outer[0] <= 0 or len(positive) < 2:
        return linear, math.nan
    return linear, _gap(np.log(positive), np.log(outer)) / math.log(positive[-1] / positive[0])


def _are_codes(rest: np.ndarray, outer: np.ndarray, counts: np.ndarray) -> bool:
    if len(outer) > MOST_CODES:
        return False
    (linear, logarithmic), texts = _relative_gaps(rest, outer), [f"{value:.10g}" for value in outer]
    is_repeated, are_nines = counts.sum() > 1, all(map(NINES.fullmatch, texts))
    is_whole, steps = bool((outer % 1 == 0).all()), _gap(rest, outer) / np.diff(rest).min()
    if outer[-1] < 0 <= rest[0]:
        return bool(linear > CODE_GAP and (is_whole or are_nines)) or (
            steps > 2 and (are_nines or (is_whole and counts.max() > 2))
        )
    if is_repeated and linear > REPEATED_GAP and not logarithmic < CODE_GAP and all(map(REASON_CODES.fullmatch, texts)):
        return True
    if len(rest) < CONTINUOUS_LEVELS:
        is_usual = all(
            NINES.fullmatch(text) or OTHER_CODES.fullmatch(text) or text in ("8", "9", "-8", "-9") for text in texts
        )
        # A scale skips no answers, and a count that does has few people beyond the gap.
        is_apart = linear > REPEATED_GAP or (linear > CODE_GAP and steps > 2 and counts.max() > 2)
        return bool(is_usual and is_apart and is_repeated) or bool(are_nines and linear > ANY_GAP)
    if texts == ["0"]:
        return bool(is_repeated and linear > CODE_GAP and len(rest) >= 2 * CONTINUOUS_LEVELS and steps > 30)
    if is_repeated and counts.max() > 1 and all(NINES.fullmatch(text) or OTHER_CODES.fullmatch(text) for text in texts):
        return bool(linear > CODE_GAP)
    return bool(are_nines and linear > CODE_GAP and not logarithmic < CODE_GAP / 2)


def _is_off_scale(rest: np.ndarray, outer: np.ndarray, least_count: int) -> bool:
    (linear, logarithmic), is_low = _relative_gaps(rest, outer), outer[0] < rest[0]
    if len(rest) < CONTINUOUS_LEVELS:
        return bool(linear > 5 * ANY_GAP)
    if len(outer) == 1 and least_count > 2 and linear > REPEATED_GAP and not logarithmic < CODE_GAP:
        return True
    if math.isnan(logarithmic) or (rest[0] == 0 and len(rest) < 3 * CONTINUOUS_LEVELS):
        return bool(linear > ANY_GAP)
    factor = rest[rest > 0][0] / outer[-1] if is_low else outer[0] / rest[-1]
    if is_low and outer[-1] < SURE_FACTOR / 5 * np.diff(rest).min() and factor < SURE_FACTOR and not (outer % 1).any():
        return False  # A very low score.
    if is_low:  # Many measurements reach down towards zero, where any ratio can occur.
        return bool(
            rest[0] > 0 and factor > UNIT_FACTOR and logarithmic > 1 and (linear > CODE_GAP / 2 or factor > SURE_FACTOR)
        )
    return bool((factor > UNIT_FACTOR and logarithmic > 1) or (factor > SURE_FACTOR / 2 and linear > ANY_GAP))


def _spikes(values: np.ndarray, counts: np.ndarray) -> list[Strays]:
    """A code that lies inside the range, such as 999 among values near 1,000, repeats far more than its neighbours."""
    found = []
    for at in (np.flatnonzero((counts[1:-1] > 2) & (np.abs(values[1:-1]) >= 99)) + 1).tolist():
        near = np.delete(counts[max(at - 10, 0) : at + 11], min(at, 10))
        steps = np.ptp(values[max(at - 10, 0) : at + 11]) / np.diff(values).min()
        rate = (near.sum() + 1) / min(steps, 10 * len(near))
        chance = math.exp(counts[at] * math.log(rate) - rate - math.lgamma(counts[at] + 1))
        if ALL_NINES.fullmatch(f"{values[at]:.10g}") and counts[at] > 2 * near.max() and chance < SPIKE_CHANCE:
            found.append(Strays(values[at : at + 1], True, (0, 0)))
    return found
