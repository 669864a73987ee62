"""One method's out-of-fold predictions, pooled over folds and repeats."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from brainkin.evaluation.design import Design
from brainkin.learning import metrics
from brainkin.learning.data import Prediction
from brainkin.learning.explanation import Explanation, score_of


@dataclass(frozen=True)
class Votes:
    """One entry for each test row."""

    predicted: list[int] = field(default_factory=list)
    shares: list[list[float]] = field(default_factory=list)
    neighbours: list[list[int]] = field(default_factory=list)  # rows of the design
    vanished: int = 0
    weights: list[list[float]] | None = None  # of the neighbours
    contributions: list[list[float]] | None = None

    @classmethod
    def of(cls, found: Prediction) -> Votes:
        return cls(
            found.classes.tolist(),
            found.shares.tolist(),
            found.neighbours,
            found.vanished,
            found.weights,
            found.contributions,
        )

    def explanation(self, at: int) -> Explanation:
        weights, contributions = (own[at] if own else [] for own in (self.weights, self.contributions))
        return Explanation(self.neighbours[at], weights, contributions, score_of(self.shares[at]))


@dataclass(frozen=True)
class Extras:
    """Of the headline method's fold."""

    threshold: float  # on the positive classes' share, set inside the training rows
    with_baseline: list[list[float]] | None = None  # each row's shares when the covariates are added
    losses: dict[str, list[float]] | None = None  # by feature, for the first rows of the first repeat


@dataclass(frozen=True)
class FoldResult[Choice]:
    repeat: int
    fold: int
    rows: list[int]
    votes: Votes
    choice: Choice | None = None  # None if the method could take none of the test rows
    alone: Votes | None = None  # each row classified without the others, where that can differ
    extras: Extras | None = None


@dataclass(frozen=True, kw_only=True)
class Performance:
    n: int  # people
    rows: int
    classes: list[str]
    simulated: bool
    accuracy: float
    balanced_accuracy: float
    balanced_accuracy_by_repeat: list[float]
    confusion: list[list[int]]
    sensitivity: dict[str, float]
    specificity: dict[str, float]
    auc: float
    auc_by_class: dict[str, float]


@dataclass(frozen=True)
class OutOfFold:
    design: Design
    folds: list[FoldResult]
    site_folds: list[FoldResult] = field(default_factory=list)
    is_external: bool = False  # predicted by one fixed model, and so with no dependence between folds

    @cached_property
    def rows(self) -> np.ndarray:
        return np.array([row for fold in self.folds for row in fold.rows])

    @cached_property
    def predicted(self) -> np.ndarray:
        return np.array([number for fold in self.folds for number in fold.votes.predicted])

    @cached_property
    def shares(self) -> np.ndarray:
        return np.array([shares for fold in self.folds for shares in fold.votes.shares])

    @property
    def true(self) -> np.ndarray:
        return self.design.classes[self.rows]

    @property
    def confusion(self) -> np.ndarray:
        return metrics.confusion_matrix(self.true, self.predicted, self.design.n_classes)

    @property
    def balanced_accuracy(self) -> float:
        return float(metrics.balanced_accuracy(self.confusion))

    @property
    def mean_shares(self) -> np.ndarray:
        """By row of the design, over the repeats. NaN for a row that the method left out."""
        totals, counts = (
            np.zeros((len(self.design.ids), self.design.n_classes)),
            np.bincount(self.rows, minlength=len(self.design.ids)),
        )
        np.add.at(totals, self.rows, self.shares)
        return totals / np.where(counts, counts, np.nan)[:, None]

    def by_repeat(self) -> list[OutOfFold]:
        repeats = sorted({fold.repeat for fold in self.folds})
        return [OutOfFold(self.design, [fold for fold in self.folds if fold.repeat == repeat]) for repeat in repeats]

    def performance(self) -> Performance:
        confusion, names, rows = self.confusion, self.design.class_names.tolist(), np.unique(self.rows)
        present = {name: number for number, name in enumerate(names) if confusion[number].any()}
        aucs = {name: metrics.auc(self.shares[:, number], self.true == number) for name, number in present.items()}
        return Performance(
            n=len(np.unique(self.design.people[rows])),
            rows=len(rows),
            classes=names,
            simulated=bool(self.design.is_simulated),
            accuracy=float(metrics.accuracy(confusion)),
            balanced_accuracy=self.balanced_accuracy,
            balanced_accuracy_by_repeat=[part.balanced_accuracy for part in self.by_repeat()],
            confusion=confusion.tolist(),
            sensitivity={name: float(metrics.sensitivity(confusion)[number]) for name, number in present.items()},
            specificity={name: float(metrics.specificity(confusion)[number]) for name, number in present.items()},
            auc=float(np.mean(list(aucs.values()))),
            auc_by_class=aucs,
        )

    def left_out_sites(self) -> OutOfFold:
        return OutOfFold(self.design, self.site_folds)

    def with_baseline(self) -> OutOfFold:
        """As classified by the headline method and the covariates together."""
        folds = []
        for fold in self.folds:
            if fold.extras and (shares := fold.extras.with_baseline):
                folds.append(replace(fold, votes=Votes(np.argmax(shares, axis=1).tolist(), shares)))
        return OutOfFold(self.design, folds)

    def only(self, is_kept: np.ndarray) -> OutOfFold:
        """The predictions for some of the design's rows."""
        folds = []
        for fold in self.folds:
            kept, votes = np.flatnonzero(is_kept[fold.rows]).tolist(), fold.votes
            own = Votes([votes.predicted[at] for at in kept], [votes.shares[at] for at in kept])
            folds.append(FoldResult(fold.repeat, fold.fold, [fold.rows[at] for at in kept], own, fold.choice))
        return self if is_kept[self.rows].all() else replace(self, folds=folds)

    def inductive(self) -> OutOfFold:
        """As classified one at a time. For a method that never looks at other test rows, this is the same."""
        return OutOfFold(self.design, [replace(fold, votes=fold.alone or fold.votes) for fold in self.folds])
