"""The default biomarker classifier: neighbours under a scaling, metric, sampling, subset and k chosen by validation.

Hundreds of settings score within noise of each other on a few hundred rows, so picking one would be a lottery. The
best few vote together. They are judged by a Brier score, which is steadier than accuracy.
"""

import itertools
from collections.abc import Iterator
from functools import cache

import numpy as np
from scipy.sparse import csr_array

from brainkin.learning.choices import Member, Setting
from brainkin.learning.data import Features, Prediction, Training, inverse_class_sizes
from brainkin.learning.discriminant import Scatter
from brainkin.learning.explanation import NAMED, by_votes
from brainkin.learning.folds import validation_splits
from brainkin.learning.neighbours import (
    Neighbourhood,
    Sample,
    nearest_real_rows,
)
from brainkin.learning.sampling import resample
from brainkin.learning.scaling import median_imputer, normal_scores, z_scores

SCALINGS = {"z-scores": z_scores, "normal scores": normal_scores}
SAMPLINGS = ("none", "smote")  # With "none", votes are weighted by inverse class size.
SHRINKAGES = (None, 0.1, 0.5, 0.9)  # None is plain Euclidean distance; the others are discriminant metrics.
ORDER_SHRINKAGE = 0.2
SIZES = (1, 2, 3, 4, 6, 9, 14, 22, 35)
KS = (5, 9, 15, 25, 41, 65, 101, 161)
COMMITTEE = 40


class Space:
    """The training rows under one scaling."""

    def __init__(self, features: Features, training: Training, scaling: str, seed: int) -> None:
        self._fill = median_imputer(features.values)
        self._scale = SCALINGS[scaling](self._fill(features.values))
        # None of these holds `self`, so that a wide panel's arrays are freed at once.
        points = self.scaled(features.values)
        scatter = Scatter.of(points, training.classes)
        self._sample = sample = cache(lambda sampling: resample(sampling, points, training.classes, seed))
        self.stands_for = cache(lambda sampling: nearest_real_rows(sample(sampling)))
        self.class_weights = cache(lambda sampling: inverse_class_sizes(sample(sampling).classes, training.n_classes))
        order = cache(lambda: _stepwise_order(scatter, features))
        self._columns = columns = cache(
            lambda size: features.columns(order()[:size]) if size < features.count else slice(None)
        )
        self._projection = cache(lambda size, by: scatter.only(columns(size)).shrunk(by).projection())

    def scaled(self, values: np.ndarray) -> np.ndarray:
        return self._scale(self._fill(values))

    def votes(self, setting: Setting, points: np.ndarray, ks: list[int]) -> tuple[Neighbourhood, np.ndarray]:
        """The neighbours of scaled points, and their class shares as (k, row, class)."""
        sample, columns = self._sample(setting.sampling), self._columns(setting.size)
        known, points = sample.points[:, columns], points[:, columns]
        if setting.shrinkage is not None:
            projection = self._projection(setting.size, setting.shrinkage)
            known, points = known @ projection, points @ projection
        found = Neighbourhood.of(points, Sample(known, sample.classes, sample.origins), max(ks), min(ks))
        return found, found.votes(np.array(ks), self.class_weights(setting.sampling), weighted=True)[1]


def _stepwise_order(scatter: Scatter, features: Features) -> list[int]:
    return scatter.shrunk(ORDER_SHRINKAGE).stepwise_order(features.feature_of_column, min(features.count, max(SIZES)))


def choose(features: Features, training: Training, seed: int, *, subsets: bool) -> list[Member]:
    """The committee, best first. Everything, the order of features too, is learned again in every split."""
    sizes = [size for size in SIZES if subsets and size < features.count] + [features.count]
    settings = [Setting(*choice) for choice in itertools.product(SCALINGS, SAMPLINGS, sizes, SHRINKAGES)]
    ks = [k for k in KS if k < len(training.classes)] or [1]
    losses = np.zeros((len(settings), len(ks)))
    row_weights = inverse_class_sizes(training.classes, training.n_classes)[training.classes]
    for train, test in validation_splits(training.people, training.classes, seed):
        inner = training.rows(train)
        truth = np.eye(training.n_classes)[training.classes[test]]
        for scaling in SCALINGS:
            space = Space(features.rows(train), inner, scaling, seed)
            points = space.scaled(features.values[test])
            for at, setting in enumerate(settings):
                if setting.scaling == scaling:
                    losses[at] += ((space.votes(setting, points, ks)[1] - truth) ** 2).sum(axis=2) @ row_weights[test]
    best = np.argsort(losses.round(10), axis=None, kind="stable")[: min(COMMITTEE, losses.size // 8)]
    return [(settings[at // len(ks)], ks[at % len(ks)]) for at in best]


def _ballots(
    committee: list[Member], features: Features, training: Training, test: np.ndarray, seed: int
) -> Iterator[tuple[Space, Member, Neighbourhood, np.ndarray]]:
    """Each member's neighbours and shares. Members that differ only in k share one search."""
    for scaling in SCALINGS:
        if settings := dict.fromkeys(setting for setting, _ in committee if setting.scaling == scaling):
            points = (space := Space(features, training, scaling, seed)).scaled(test)
            for setting in settings:
                ks = [k for own, k in committee if own == setting]
                found, votes = space.votes(setting, points, ks)
                yield from ((space, (setting, k), found, own) for k, own in zip(ks, votes, strict=True))


def shares(committee: list[Member], features: Features, training: Training, test: np.ndarray, seed: int) -> np.ndarray:
    return np.mean([votes for *_, votes in _ballots(committee, features, training, test, seed)], axis=0)


def predict(committee: list[Member], features: Features, training: Training, test: np.ndarray, seed: int) -> Prediction:
    """The members' mean shares, and the training rows that cast those votes."""
    total, cast = np.zeros((len(test), training.n_classes)), csr_array((len(test), len(training.classes)))
    for space, (setting, k), found, votes in _ballots(committee, features, training, test, seed):
        total += votes / len(committee)
        weights = found.weights(k, space.class_weights(setting.sampling), weighted=True)[:, :k]
        rows, ranks = np.nonzero(weights)
        voters = space.stands_for(setting.sampling)[found.ranked[rows, ranks]]
        cast += csr_array((weights[rows, ranks] / weights.sum(axis=1)[rows], (rows, voters)), cast.shape)
    ballots = zip(
        *(np.split(part, cast.indptr[1:-1]) for part in (cast.indices, cast.data / len(committee))), strict=True
    )
    heaviest = (
        (rows[order], parts[order]) for rows, parts in ballots for order in [np.lexsort((rows, -parts))[:NAMED]]
    )
    return by_votes(total.argmax(axis=1), total, heaviest, training.classes)
