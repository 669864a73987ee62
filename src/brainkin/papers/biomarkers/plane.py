"""The two features on which the biomarker paper's pictures are drawn."""

from dataclasses import dataclass

import numpy as np

from brainkin.learning.discriminant import Scatter
from brainkin.learning.scaling import median_imputer, z_scores
from brainkin.report.findings import Findings
from brainkin.studies.study import Study


@dataclass(frozen=True)
class Plane:
    names: list[str]
    points: np.ndarray  # rows × 2, in the features' own units
    classes: np.ndarray

    @classmethod
    def of(cls, found: Findings) -> Plane:
        """It only illustrates, so it may look at everyone's class."""
        panel, classes = found.panels[-1], found.design.classes
        numeric = np.flatnonzero(np.array(panel.levels) == "")
        values = median_imputer(panel.features.values)(panel.features.values)[:, numeric]
        ends = np.isin(classes, (0, classes.max()))
        best = Scatter.of(z_scores(values)(values)[ends], classes[ends]).stepwise_order(np.arange(len(numeric)), 2)
        names = [panel.names[feature] for feature in panel.features.feature_of_column[numeric[best]]]
        return cls(names, values[:, best], classes)

    @property
    def scale(self) -> np.ndarray:
        return np.maximum(self.points.std(axis=0), 1e-9)

    def oversampled(self, number: int, neighbours: int, percent: int) -> tuple[np.ndarray, np.ndarray]:
        """A class's rows, and the same followed by `percent` more from SMOTE."""
        from brainkin.learning.sampling import synthetic_points

        own = self.points[self.classes == number]
        made = synthetic_points(own / self.scale, min(neighbours, len(own) - 1), len(own) * percent // 100, 0)
        return own, np.vstack([own, made * self.scale])


def has_a_plane(study: Study) -> bool:
    return "smote_knn" in study.methods and study.n_numbers >= 2


def bhattacharyya_distance(first: np.ndarray, second: np.ndarray) -> float:
    """The distance between normal fits to two samples. The paper's formula lacks the second term's logarithm."""
    covariances = [np.atleast_2d(np.cov(sample, rowvar=False)) for sample in (first, second)]
    pooled, gap = sum(covariances) / 2, first.mean(axis=0) - second.mean(axis=0)
    log_first, log_second, log_pooled = (np.linalg.slogdet(matrix)[1] for matrix in (*covariances, pooled))
    if not np.isfinite(log_first + log_second):
        return np.nan
    return float(gap @ np.linalg.solve(pooled, gap) / 8 + (log_pooled - (log_first + log_second) / 2) / 2)
