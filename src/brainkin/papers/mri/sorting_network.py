"""The largest keys of many lists at once, each list in a lane of the processor's vectors.

Batcher's bitonic networks need only minima and maxima, with no branch. Arrays are flat, with `LANES` entries to a row,
and come in groups of eight rows, which fit in the registers.
"""

import math
from typing import Any

import numpy as np

from brainkin.compiled import inlined

LANES, GROUP = 64, 8
HALF = GROUP // 2 * LANES
CACHE_LINE = 64

Four = tuple[Any, Any, Any, Any]


def aligned_zeros(shape: tuple[int, ...], dtype: type) -> np.ndarray:
    """A vector that lies across two cache lines takes much longer to read."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    spare = np.zeros(size + CACHE_LINE, np.uint8)
    return spare[-spare.ctypes.data % CACHE_LINE :][:size].view(dtype).reshape(shape)


def in_whole_groups(rows: int) -> int:
    return math.ceil(rows / GROUP) * GROUP


@inlined
def four(rows: np.ndarray, at: int) -> Four:
    return rows[at], rows[at + LANES], rows[at + 2 * LANES], rows[at + 3 * LANES]


@inlined
def sort_into(group: np.ndarray, lane: int, first: Four, second: Four) -> None:
    """Largest first."""
    _merge_into(group, lane, _sorted(first), _sorted(second)[::-1])


@inlined
def sink(group: np.ndarray, top: np.ndarray) -> None:
    """Take a sorted group into `top`, which stays sorted. What falls out of each of its groups goes on to the next."""
    for start in range(0, len(top) - GROUP * LANES, GROUP * LANES):
        held = top[start:]
        for lane in range(LANES):
            first, second = _keep_larger(held, group, lane)
            _merge_into(group, lane, first, second)
    held = top[len(top) - GROUP * LANES :]
    for lane in range(LANES):
        _keep_larger(held, group, lane)


@inlined
def _keep_larger(held: np.ndarray, group: np.ndarray, lane: int) -> tuple[Four, Four]:
    """Returns the smaller eight of the sixteen."""
    first, third = _parted(four(held, lane), four(group, lane + HALF)[::-1])
    second, fourth = _parted(four(held, lane + HALF), four(group, lane)[::-1])
    _merge_into(held, lane, first, second)
    return third, fourth


@inlined
def _merge_into(group: np.ndarray, lane: int, first: Four, second: Four) -> None:
    """Sort a bitonic eight: one that falls and then rises, or the reverse."""
    larger, smaller = _parted(first, second)
    _put(group, lane, _merged(larger))
    _put(group, lane + HALF, _merged(smaller))


@inlined
def _put(rows: np.ndarray, at: int, keys: Four) -> None:
    rows[at], rows[at + LANES], rows[at + 2 * LANES], rows[at + 3 * LANES] = keys


@inlined
def _parted(first: Four, second: Four) -> tuple[Four, Four]:
    (a, e), (b, f) = _ordered(first[0], second[0]), _ordered(first[1], second[1])
    (c, g), (d, h) = _ordered(first[2], second[2]), _ordered(first[3], second[3])
    return (a, b, c, d), (e, f, g, h)


@inlined
def _sorted(keys: Four) -> Four:
    return _merged(_ordered(keys[0], keys[1]) + _ordered(keys[2], keys[3])[::-1])


@inlined
def _merged(bitonic: Four) -> Four:
    (a, c), (b, d) = _ordered(bitonic[0], bitonic[2]), _ordered(bitonic[1], bitonic[3])
    return _ordered(a, b) + _ordered(c, d)


@inlined
def _ordered(one: int, other: int) -> tuple[int, int]:
    return max(one, other), min(one, other)
