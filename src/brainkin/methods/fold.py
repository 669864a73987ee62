"""One split of the rows, and the transforms that are fitted on its training side."""

from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from brainkin.features.measurements import Measurements, Panel
from brainkin.learning import scaling
from brainkin.learning.data import Training
from brainkin.learning.discriminant import strongest_features
from brainkin.learning.folds import VALIDATION_FOLDS, assign_folds

MOST_SCRAMBLED, MOST_DRAWS, SCRAMBLED_ROWS = 30, 8, 1_000


@dataclass(frozen=True)
class Fold:
    """Rows are positions in the measurements. It holds the classes of the training rows, and no others."""

    measurements: list[Measurements]  # in the order of the method's `needs`
    train: np.ndarray
    training: Training
    test: np.ndarray
    _kept: dict[Hashable, Any] = field(default_factory=dict)  # shared with its copies

    def once[Result](self, key: Hashable, work: Callable[[], Result]) -> Result:
        """Keep a method's work for its later steps, as long as the measurements and training rows are the same."""
        given = (*self.measurements, self.train, self.training)
        if (key := (key, *map(id, given))) not in self._kept:
            self._kept[key] = work(), given  # Held, so that their ids cannot pass to other objects.
        return self._kept[key][0]

    @property
    def panel(self) -> Panel:
        """For a method that needs one table of numbers."""
        (panel,) = self.measurements
        assert isinstance(panel, Panel)
        return panel


Transform = Callable[[Fold], Fold]


def inner_splits(fold: Fold) -> Iterator[tuple[np.ndarray, Fold]]:
    """Five splits of the training people, each with a mask of the training rows that it holds out."""
    inner = assign_folds(fold.training.people, fold.training.classes, VALIDATION_FOLDS, 0)
    for is_held in (inner == number for number in np.unique(inner)):
        yield is_held, Fold(fold.measurements, fold.train[~is_held], fold.training.rows(~is_held), fold.train[is_held])


def standardised(fold: Fold) -> Fold:
    """In every table of numbers, missing values take the training median, and each column becomes z-scores."""

    def scaled(panel: Panel) -> Panel:
        # Stored by column, so that a column's sums, and with them its ties, do not depend on the columns beside it.
        scale = scaling.standardised(np.asfortranarray(panel.features.values[fold.train]))
        return panel.with_values(scale(panel.features.values))

    return replace(fold, measurements=[scaled(part) if isinstance(part, Panel) else part for part in fold.measurements])


def complete_rows(fold: Fold) -> Fold:
    """Rows with a missing value take no part."""
    is_complete = fold.panel.is_complete
    kept = is_complete[fold.train]
    return Fold(fold.measurements, fold.train[kept], fold.training.rows(kept), fold.test[is_complete[fold.test]])


def with_each_scrambled(fold: Fold) -> tuple[list[str], Fold]:
    """The test rows, once for each feature and draw, with that feature taken from training rows.

    A row's draws are evenly spaced through the feature's values. Of a wide panel, only the features that best part the
    training classes are tried.
    """
    panel, n = fold.panel, len(fold.test)
    values, owners = panel.features.values, panel.features.feature_of_column
    features = strongest_features(panel.features.rows(fold.train), fold.training, MOST_SCRAMBLED)
    draws = int(np.clip(SCRAMBLED_ROWS // (len(features) * n), 1, MOST_DRAWS))
    places = (np.arange(draws)[:, None] + (np.random.default_rng(0).permutation(n) + 0.5) / n) / draws
    rows, known, ranks = (
        np.tile(values[fold.test], (draws, 1)),
        values[fold.train],
        (places.ravel() * len(fold.train)).astype(int),
    )
    donors = (known[np.lexsort(known[:, owners == feature].T)[ranks]] for feature in features)
    stacked = np.vstack(
        [values, *(np.where(owners == at, own, rows) for at, own in zip(features, donors, strict=True))]
    )
    scrambled = replace(
        fold,
        measurements=[panel.with_values(stacked, np.arange(len(stacked)))],
        test=np.arange(len(values), len(stacked)),
    )
    return [panel.names[feature] for feature in features], scrambled
