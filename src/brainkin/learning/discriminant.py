"""What parts the classes: each column on its own, or a learned metric and an order of features."""

from dataclasses import dataclass

import numpy as np

from brainkin.learning.data import Features, Training

RIDGE = 1e-3


@dataclass(frozen=True)
class Scatter:
    """Class means, which count equally, and the covariance within classes, which is FᵀF + diag(own).

    It is not kept whole: a proteome's takes a gigabyte.
    """

    means: np.ndarray  # class × column, about their own mean
    factor: np.ndarray  # F, with as many rows as the points have rows or columns, whichever is fewer
    own: np.ndarray

    @classmethod
    def of(cls, points: np.ndarray, classes: np.ndarray) -> Scatter:
        _, classes, sizes = np.unique(classes, return_inverse=True, return_counts=True)
        means = np.array([points[classes == number].mean(axis=0) for number in range(len(sizes))])
        factor = _thin((points - means[classes]) / np.sqrt(len(points)))
        return cls(means - means.mean(axis=0), factor, np.full(points.shape[1], RIDGE))

    @property
    def _shared_variances(self) -> np.ndarray:
        return np.vecdot(self.factor.T, self.factor.T)

    def shrunk(self, shrinkage: float) -> Scatter:
        """With correlations pulled towards zero, which few rows cannot estimate."""
        return Scatter(self.means, np.sqrt(1 - shrinkage) * self.factor, self.own + shrinkage * self._shared_variances)

    def only(self, columns: np.ndarray | slice) -> Scatter:
        return Scatter(self.means[:, columns], self.factor[:, columns], self.own[columns])

    def projection(self) -> np.ndarray:
        """Columns to discriminant scores. Distance between scores ignores whatever does not tell classes apart."""
        if len(self.own) <= len(self.factor):
            return np.linalg.solve(self.factor.T @ self.factor + np.diag(self.own), self.means.T)
        root = np.sqrt(self.own)  # By Woodbury's identity, the system is only as large as the rows.
        factor, means = self.factor / root, (self.means / root).T
        shared = np.linalg.solve(factor @ factor.T + np.eye(len(factor)), factor @ means)
        return (means - factor.T @ shared) / root[:, None]

    def stepwise_order(self, feature_of_column: np.ndarray, count: int) -> list[int]:
        """Features in turn, each the one that adds most to the Mahalanobis distance between classes."""
        means, variances = self.means.copy(), self._shared_variances + self.own
        order: list[int] = []
        explained: list[np.ndarray] = []  # the rows of a Cholesky factor, for the columns taken so far
        for _ in range(count):
            gains = np.bincount(feature_of_column, (means**2).sum(axis=0) / np.maximum(variances, RIDGE))
            gains[order] = -1
            order.append(int(gains.argmax()))
            for column in np.flatnonzero(feature_of_column == order[-1]):
                covariances = self.factor[:, column] @ self.factor - sum(row[column] * row for row in explained)
                covariances[column] += self.own[column]
                deviation = np.sqrt(max(covariances[column], RIDGE))
                explained.append(covariances / deviation)
                means -= np.outer(means[:, column], explained[-1] / deviation)
                variances -= explained[-1] ** 2
        return order


def _thin(factor: np.ndarray) -> np.ndarray:
    return np.asarray(np.linalg.qr(factor, "r")) if len(factor) > factor.shape[1] else factor


def class_separation(values: np.ndarray, training: Training) -> np.ndarray:
    """The share of each column's variance that lies between the classes. Missing values count as its mean."""
    is_known, members = np.isfinite(values), np.eye(training.n_classes)[training.classes]
    centred = np.where(is_known, values - np.nansum(values, axis=0) / np.maximum(is_known.sum(axis=0), 1), 0)
    between = ((members.T @ centred) ** 2 / np.maximum(members.sum(axis=0), 1)[:, None]).sum(axis=0)
    return between / np.maximum((centred**2).sum(axis=0), 1e-300)


def strongest_features(features: Features, training: Training, count: int) -> list[int]:
    """In their own order."""
    by_column = features.feature_of_column[np.argsort(-class_separation(features.values, training), kind="stable")]
    return sorted(list(dict.fromkeys(by_column.tolist()))[:count])
