"""Tell a prediction by the ten training people who counted most, whatever their classes.

What is explained is the score: the predicted class's share, less the mean of the other shares. A neighbour's weight is
what it adds to the score of its own class, and its contribution is what it adds to that of the predicted one.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from brainkin.learning.data import Prediction

NAMED = 10


@dataclass(frozen=True)
class Explanation:
    """Of one row. The contributions and the remainder sum to the score."""

    neighbours: list[int] = field(default_factory=list)
    weights: list[float] = field(default_factory=list)
    contributions: list[float] = field(default_factory=list)
    score: float = math.nan

    @property
    def remainder(self) -> float:
        """What all the other training people add, with any constant."""
        return self.score - sum(self.contributions) if self.contributions else math.nan

    def cells(self, ids: Sequence[str], truths: Sequence[str]) -> dict[str, str]:
        """For a table. `ids` and `truths` are those of the rows that the neighbours are numbered by."""
        return {
            "neighbours": ";".join(ids[row] for row in self.neighbours),
            "neighbour_classes": ";".join(truths[row] for row in self.neighbours),
            "neighbour_weights": ";".join(f"{weight:.4g}" for weight in self.weights),
        }

    def disagrees(self, predicted: int, classes: np.ndarray) -> bool:
        """Whether the neighbours alone, by their heads or by what they add, would not give the predicted class."""
        if not self.contributions:
            return False
        tallies = (np.bincount(classes[self.neighbours], own, predicted + 1) for own in (None, self.weights))
        return sum(self.contributions) < 0 or any(own[predicted] < own.max() * (1 - 1e-9) for own in tallies)


def leads(values: np.ndarray) -> np.ndarray:
    """Each class's value less the mean of the others', along the last axis.

    >>> leads(np.array([0.5, 0.25, 0.25])).tolist()
    [0.25, -0.125, -0.125]
    """
    n = values.shape[-1]
    return (n * values - values.sum(axis=-1, keepdims=True)) / max(n - 1, 1)


def score_of(shares: Sequence[float]) -> float:
    return float(leads(np.asarray(shares)).max())


def by_votes(
    winners: np.ndarray, shares: np.ndarray, voters: Iterable[tuple[np.ndarray, np.ndarray]], classes: np.ndarray
) -> Prediction:
    """`voters` gives, for each row, training rows in order and their parts of the shares. A row may vote twice."""
    per_vote, neighbours, weights, contributions = leads(np.eye(shares.shape[1])).tolist(), [], [], []
    for winner, (rows, parts) in zip(winners.tolist(), voters, strict=True):
        totals: dict[int, float] = {}
        for row, part in zip(rows.tolist(), parts.tolist(), strict=True):
            if row in totals or len(totals) < NAMED:
                totals[row] = totals.get(row, 0) + part
        neighbours.append(list(totals))
        weights.append(list(totals.values()))
        contributions.append([part * per_vote[classes[row]][winner] for row, part in totals.items()])
    return Prediction(winners, shares, neighbours, weights=weights, contributions=contributions)


def by_pulls(
    shares: np.ndarray, pulls: np.ndarray, effects: np.ndarray, rows: np.ndarray, classes: np.ndarray
) -> Prediction:
    """For logits that are linear in the `pulls` of some training `rows`, by `effects`, which is (those rows, class).

    Parts of the logits are brought to the scale of the score by one factor, which keeps their signs and proportions.
    """
    winners, strongest = shares.argmax(axis=1), np.argsort(-pulls, axis=1, kind="stable")[:, :NAMED]
    logits = np.log(np.maximum(shares, np.finfo(float).tiny))
    scales = leads(shares).max(axis=1) / np.maximum(leads(logits).max(axis=1), 1e-12)
    strengths, per_pull = scales[:, None] * np.take_along_axis(pulls, strongest, axis=1), leads(effects)
    weights = np.maximum(strengths * per_pull[strongest, classes[rows[strongest]]], 0)
    contributions = strengths * per_pull[strongest, winners[:, None]]
    return Prediction(winners, shares, rows[strongest].tolist(), 0, weights.tolist(), contributions.tolist())
