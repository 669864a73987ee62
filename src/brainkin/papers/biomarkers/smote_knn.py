"""The biomarker paper's method: decimal scaling, SMOTE, and kNN with a search over subsets and k."""

import math
from dataclasses import dataclass

import numpy as np

from brainkin.learning import metrics
from brainkin.learning.data import Features, Prediction, Training
from brainkin.learning.discriminant import strongest_features
from brainkin.learning.explanation import NAMED
from brainkin.learning.folds import validation_splits
from brainkin.learning.neighbours import Neighbourhood, Sample
from brainkin.learning.sampling import resample, sampler
from brainkin.learning.scaling import Transform
from brainkin.papers import search
from brainkin.papers.search import Scoreboard, Subset


def decimal_scaling(train: np.ndarray) -> Transform:
    """Divide each column by the power of ten that brings its largest magnitude under 1.

    >>> decimal_scaling(np.array([[30.0, -100.0]]))(np.array([15.0, 50.0]))
    array([0.15, 0.05])
    """
    largest = np.abs(train).max(axis=0)
    divisor = 10.0 ** (np.floor(np.log10(np.where(largest > 0, largest, 0.1))) + 1)
    return lambda rows: rows / divisor


def odd_ks(n_rows: int) -> tuple[int, ...]:
    """Odd k below √m.

    >>> odd_ks(659)[-1]
    25
    """
    return tuple(range(1, max(math.ceil(math.sqrt(n_rows)), 2), 2))


def smallest_subset(n_features: int) -> int:
    return min(2, n_features)


def searched_features(features: Features, training: Training) -> list[int]:
    if features.count <= search.UNSCREENED_LIMIT:
        return list(range(features.count))
    return strongest_features(features, training, search.SCREENED)


@dataclass(frozen=True)
class SmoteKnn:
    ks: tuple[int, ...]
    sampling: str = "smote"
    weighted: bool = False
    seed: int = 0

    def predict(self, train: np.ndarray, training: Training, test: np.ndarray, k: int) -> Prediction:
        """With the columns and k fixed."""
        scale = decimal_scaling(train)
        sample = resample(self.sampling, scale(train), training.classes, self.seed)
        found = Neighbourhood.of(scale(test), sample, max(k, 2 * NAMED))  # Several points can stand for one row.
        return found.predict(k, np.ones(training.n_classes), self.weighted)

    def confusions(self, found: Neighbourhood, true: np.ndarray, n_classes: int) -> np.ndarray:
        """One matrix for each k."""
        winners, _ = found.votes(np.array(self.ks), np.ones(n_classes), self.weighted)
        cells = (np.arange(len(self.ks))[:, None] * n_classes + true) * n_classes + winners
        return np.bincount(cells.ravel(), minlength=len(self.ks) * n_classes**2).reshape(-1, n_classes, n_classes)

    def published_training_accuracy(self, values: np.ndarray, training: Training) -> np.ndarray:
        """Leave-one-out after oversampling, for each k. It is optimistic: a row's synthetic children vote for it."""
        sample = resample(self.sampling, decimal_scaling(values)(values), training.classes, self.seed)
        found = _each_left_out(sample, max(self.ks))
        return metrics.accuracy(self.confusions(found, sample.classes, training.n_classes))

    def choose(self, features: Features, training: Training, *, subsets: bool) -> tuple[Subset, int]:
        """The subset (or else all features) and the k with the best val(P) inside these rows."""
        board = Validation(self, features, training).board
        pool, smallest = searched_features(features, training), smallest_subset(features.count)
        if not subsets:
            candidates = [tuple(range(features.count))]
        elif features.count <= search.EXHAUSTIVE_LIMIT:
            candidates = search.all_subsets(pool, smallest)
        else:
            candidates = search.forward_selection(board, pool)[smallest - 1 :]
        best = board.best(candidates)
        return best, self.ks[board.parameter(best)]


class Validation:
    """val(P) of any subset at every k, over ten stratified 80/20 splits of people."""

    def __init__(self, method: SmoteKnn, features: Features, training: Training) -> None:
        self._method, self._features, self._training = method, features, training
        values, classes = features.values, training.classes
        self._splits = [
            (
                sampler(method.sampling, classes[train], method.seed),
                scale(values[train]),
                scale(values[test]),
                classes[test],
            )
            for train, test in validation_splits(training.people, classes, method.seed)
            for scale in [decimal_scaling(values[train])]
        ]
        self.confusions: dict[Subset, np.ndarray] = {}  # split × k × true × predicted
        self.board = Scoreboard(lambda subsets: np.array([self._validate(subset) for subset in subsets]))

    def _validate(self, subset: Subset) -> np.ndarray:
        method, columns, results = self._method, self._features.columns(subset), []
        for sampled, train, test, true in self._splits:
            found = Neighbourhood.of(test.take(columns, axis=1), sampled(train.take(columns, axis=1)), max(method.ks))
            results.append(method.confusions(found, true, self._training.n_classes))
        self.confusions[subset] = np.array(results, np.int32)
        return metrics.balanced_accuracy(self.confusions[subset]).mean(axis=0)


def _each_left_out(sample: Sample, largest_k: int) -> Neighbourhood:
    """Each of the sample's own points, without itself."""
    found = Neighbourhood.of(sample.points, sample, largest_k + 1)
    is_other = found.ranked != np.arange(len(found.ranked))[:, None]
    is_other[is_other.all(axis=1), -1] = False  # Its copies have crowded it out.
    return Neighbourhood(sample, *(part[is_other].reshape(len(part), -1) for part in (found.ranked, found.distances)))
