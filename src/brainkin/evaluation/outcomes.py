"""One method's out-of-fold predictions, pooled over folds and repeats."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from brainkin.evaluation import metrics
from brainkin.evaluation.design import Design


@dataclass(frozen=True)
class Outcome:
    design: Design
    folds: list[dict[str, Any]]  # each with repeat, fold, rows, predicted, shares, neighbours and details

    def pooled(self, key: str) -> np.ndarray:
        return np.concatenate([fold[key] for fold in self.folds if fold["rows"]])

    @property
    def true(self) -> np.ndarray:
        return self.design.classes[self.pooled("rows")]

    @property
    def confusion(self) -> np.ndarray:
        return metrics.confusion_matrix(self.true, self.pooled("predicted"), self.design.n_classes)

    def confusion_by_row(self) -> np.ndarray:
        """(row, true, predicted), summed over repeats. A row that the method left out is all zeros."""
        counts = np.zeros((len(self.design.ids), self.design.n_classes, self.design.n_classes))
        np.add.at(counts, (self.pooled("rows"), self.true, self.pooled("predicted")), 1)
        return counts

    def by_repeat(self) -> list["Outcome"]:
        repeats = sorted({fold["repeat"] for fold in self.folds})
        return [Outcome(self.design, [fold for fold in self.folds if fold["repeat"] == repeat]) for repeat in repeats]

    def figures(self) -> dict[str, Any]:
        confusion, names, rows = self.confusion, self.design.class_names.tolist(), np.unique(self.pooled("rows"))
        aucs = [metrics.auc(self.pooled("shares")[:, number], self.true == number) for number in range(len(names))]
        return {
            "n": len(np.unique(self.design.people[rows])),
            "rows": len(rows),
            "classes": names,
            "simulated": bool(self.design.is_simulated),
            "accuracy": metrics.accuracy(confusion),
            "balanced_accuracy": metrics.balanced_accuracy(confusion),
            "balanced_accuracy_by_repeat": [metrics.balanced_accuracy(part.confusion) for part in self.by_repeat()],
            "confusion": confusion,
            "sensitivity": dict(zip(names, metrics.sensitivity(confusion), strict=True)),
            "specificity": dict(zip(names, metrics.specificity(confusion), strict=True)),
            "auc": np.mean(aucs),
            "auc_by_class": dict(zip(names, aucs, strict=True)),
        }

    def inductive(self) -> "Outcome":
        """As classified one at a time. For a method that never looks at other test rows, this is the same."""
        return Outcome(self.design, [fold | fold.get("inductive", {}) for fold in self.folds])
