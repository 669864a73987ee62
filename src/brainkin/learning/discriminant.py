"""A learned metric, and an order of features, from class means and pooled covariance. Classes count equally."""

from dataclasses import dataclass

import numpy as np

RIDGE = 1e-3


@dataclass(frozen=True)
class Scatter:
    means: np.ndarray  # class × column, about their own mean
    within: np.ndarray  # column × column

    @classmethod
    def of(cls, points: np.ndarray, classes: np.ndarray) -> "Scatter":
        _, classes, sizes = np.unique(classes, return_inverse=True, return_counts=True)
        means = np.array([points[classes == number].mean(axis=0) for number in range(len(sizes))])
        residuals = points - means[classes]
        return cls(means - means.mean(axis=0), residuals.T @ residuals / len(points) + RIDGE * np.eye(points.shape[1]))

    def shrunk(self, shrinkage: float) -> "Scatter":
        """With correlations pulled towards zero, which few rows cannot estimate."""
        return Scatter(self.means, (1 - shrinkage) * self.within + shrinkage * np.diag(np.diag(self.within)))

    def only(self, columns: np.ndarray) -> "Scatter":
        return Scatter(self.means[:, columns], self.within[np.ix_(columns, columns)])

    def projection(self) -> np.ndarray:
        """Columns to discriminant scores. Distance between scores ignores whatever does not tell classes apart."""
        return np.linalg.solve(self.within, self.means.T)

    def stepwise_order(self, feature_of_column: np.ndarray, count: int) -> list[int]:
        """Features in turn, each the one that adds most to the Mahalanobis distance between classes."""
        means, within = self.means.copy(), self.within.copy()
        order: list[int] = []
        for _ in range(count):
            gains = np.bincount(feature_of_column, (means**2).sum(axis=0) / np.maximum(np.diag(within), RIDGE))
            gains[order] = -1
            order.append(int(gains.argmax()))
            for column in np.flatnonzero(feature_of_column == order[-1]):
                slopes = within[column] / max(within[column, column], RIDGE)
                means -= np.outer(means[:, column], slopes)
                within -= np.outer(within[:, column], slopes)
        return order
