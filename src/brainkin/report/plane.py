"""The two features on which the biomarker paper's pictures are drawn."""

from dataclasses import dataclass

import numpy as np

from brainkin.learning.discriminant import Scatter
from brainkin.learning.scaling import median_imputer, z_scores
from brainkin.report.findings import Findings


@dataclass(frozen=True)
class Plane:
    names: list[str]
    points: np.ndarray  # rows × 2, in the features' own units
    classes: np.ndarray

    @classmethod
    def of(cls, found: Findings) -> Plane:
        """It only illustrates, so it may look at everyone's class."""
        panel, classes = found.biomarkers, found.design.classes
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
