"""Find the people whom two tables share, from the values that are exactly equal (after Fellegi and Sunter 1969).

Columns that were measured again, or coded another way, only fail to agree. No one match need be beyond chance, if far
more people match so well than chance allows.
"""

import math
from collections.abc import Iterator

import numpy as np
from scipy.special import pdtrc

STEP = 0.25  # Surprise is counted in these parts of a natural logarithm.
AGREEING = 2  # added for each equal value, as the log-odds that one person's values agree
MOST_FALSE_SHARE = 0.1  # of the matches
CHANCE = 1e-4  # of finding any between strangers
TRUST = 0.7
SAMPLED_ROWS, PAIRS_AT_ONCE = 1_000, 4_000_000


def shared_rows(new: np.ndarray, known: np.ndarray, people: np.ndarray) -> dict[int, int]:
    """For each new row that is matched, its known row. `people` are the known rows'.

    No column may follow from others, or its agreement would count twice.
    """
    codes, surprises, chances = _coded(np.vstack([known, new]))
    old, sample = codes[:, : len(known)], np.arange(0, len(known), math.ceil(len(known) / SAMPLED_ROWS))
    found = [
        (own.argmax(axis=1), own.max(axis=1))
        for own in _agreements(codes, surprises, len(known), np.arange(len(known), codes.shape[1]))
    ]
    partners, best = map(np.concatenate, zip(*found, strict=True))
    # Columns that go together make strangers agree more often than independent ones would.
    strangers = np.vstack(list(_agreements(old, surprises, len(known), sample)))[people[sample, None] != people]
    shares = np.bincount(strangers, minlength=len(chances)) / max(len(strangers), 1)
    independent, seen = (own[::-1].cumsum()[::-1] for own in (chances, shares))
    # Beyond what so few strangers can show, independence is trusted only in part.
    rates = np.max([independent, seen, np.minimum(independent**TRUST, 1 / max(len(strangers), 1))], axis=0)
    for least in np.unique(best[best > 0]):
        # A known person's visits, and a new one's, are no further evidence.
        count = len(np.unique(people[partners[best >= least]]))
        expected = rates[least] * len(new) * len(known)
        if expected <= MOST_FALSE_SHARE * (best >= least).sum() and pdtrc(count - 1, expected) < CHANCE:
            return {row: int(partners[row]) for row in np.flatnonzero(best >= least).tolist()}
    return {}


def _coded(values: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """As (column, row), each value's number and the surprise of sharing it. Last, the chance of each total surprise."""
    codes, surprises, chances = [], [], np.ones(1)
    for column in values.T:
        levels, code, counts = np.unique(column, return_inverse=True, return_counts=True)
        shares = counts / counts[np.isfinite(levels)].sum()
        surprise = np.where(np.isfinite(levels), np.rint((AGREEING - np.log(shares)) / STEP), 0).astype(np.int16)
        agreeing = np.bincount(surprise, (counts / len(column)) ** 2)
        agreeing[0] += 1 - agreeing.sum()
        chances = np.convolve(chances, agreeing)
        codes.append(code.astype(np.int32))
        surprises.append(surprise[code])
    return np.array(codes), np.array(surprises), chances


def _agreements(codes: np.ndarray, surprises: np.ndarray, n_known: int, rows: np.ndarray) -> Iterator[np.ndarray]:
    """For some of the rows at a time, the total surprise of what they share with each known row."""
    for chunk in np.array_split(rows, math.ceil(len(rows) * n_known / PAIRS_AT_ONCE)):
        total = np.zeros((len(chunk), n_known), np.int16)
        for code, surprise in zip(codes, surprises, strict=True):
            total += (code[chunk, None] == code[:n_known]) * surprise[chunk, None]
        yield total
