"""What makes one of the workflow's classifiers a scikit-learn estimator."""

from collections.abc import Iterator
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_random_state, gen_batches
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from brainkin.api.frames import Encoding, has_text
from brainkin.features.measurements import Measurements, Panel
from brainkin.learning.data import Features, Prediction, Training
from brainkin.learning.explanation import leads
from brainkin.methods.classifier import Classifier, Experiment
from brainkin.methods.fold import Fold

type Seed = int | np.random.RandomState | None


class Estimator(ClassifierMixin, BaseEstimator):
    """X is an array, or a DataFrame, whose columns may also be text, categorical or boolean. Values may be missing."""

    select: bool
    # New rows are measured this many at a time, which bounds the memory of pairwise features.
    _batch = 100_000

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Rows of one group are one person's, and are left out together in tuning."""
        self._names, self._encoding = _row_names(X), self._encoding_of(X)
        X, y = self._validated(X, y=y, ensure_min_samples=2)
        X = self._encoded(X, None)
        check_classification_targets(y)
        self.classes_, classes = np.unique(y, return_inverse=True)
        people = np.arange(len(y)) if groups is None else np.unique(groups, return_inverse=True)[1]
        self._seed = _whole_seed(getattr(self, "random_state", 0))
        self._train, self._training, self._fitted = X, Training(classes, people, len(self.classes_)), self._classifier()
        experiment = Experiment(self._fitted, self._measure_training(), self.select)
        self._choice = experiment.choose(experiment.fold(np.arange(len(X)), self._training))
        return self

    def predict(self, X: Any) -> np.ndarray:
        numbers = self._predicted(X).classes
        return self.classes_[numbers]

    def predict_proba(self, X: Any) -> np.ndarray:
        """Each class's share of the vote, as if the classes were equally common."""
        return self._predicted(X).values

    def neighbours(self, X: Any) -> list[list[int]]:
        """For each row, the positions of the ten training rows that counted most."""
        return self._predicted(X).neighbours

    def explain(self, X: Any) -> pd.DataFrame:
        """A DataFrame of each row's ten neighbours, named by the index.

        Their contributions and the remainder sum to the score: the predicted class's share less the others' mean.
        """
        found, names = self._predicted(X), _row_names(X)
        assert found.weights and found.contributions
        scores = leads(found.values).max(axis=1)
        rows, voters = (
            np.repeat(np.arange(len(found.neighbours)), list(map(len, found.neighbours))),
            np.concatenate(found.neighbours).astype(int),
        )
        columns = {
            "row": rows if names is None else names[rows],
            "neighbour": voters if self._names is None else self._names[voters],
            "class": self.classes_[self._training.classes[voters]],
            "weight": np.concatenate(found.weights),
            "contribution": np.concatenate(found.contributions),
            "score": scores[rows],
            "remainder": (scores - list(map(sum, found.contributions)))[rows],
        }
        return pd.DataFrame(columns)

    def _predicted(self, X: Any) -> Prediction:
        return Prediction.joined(
            [experiment.predict_each_alone(self._choice, fold) for experiment, fold in self._folds(X)]
        )

    def _folds(self, X: Any) -> Iterator[tuple[Experiment, Fold]]:
        check_is_fitted(self)
        X, n = self._encoded(self._validated(X, reset=False), self._train), len(self._train)
        for batch in gen_batches(len(X), self._batch):
            experiment = Experiment(self._fitted, self._measure_with(X[batch]))
            yield experiment, experiment.fold(np.arange(n), self._training, n + np.arange(len(X[batch])))

    def _encoding_of(self, X: Any) -> Encoding | None:
        return Encoding.of(X) if has_text(X) else None

    def _validated(self, X: Any, **options: Any) -> Any:
        if self._encoding:
            return validate_data(self, X, dtype=object, ensure_all_finite=False, **options)
        return validate_data(self, X, dtype=float, ensure_all_finite="allow-nan", **options)

    def _encoded(self, X: np.ndarray, known: np.ndarray | None) -> np.ndarray:
        return self._encoding.numbers(X, known) if self._encoding else X

    def _panel(self, values: np.ndarray) -> Panel:
        """A feature's name is its position."""
        features = Features(values, self._encoding.feature_of_column) if self._encoding else Features.plain(values)
        return Panel(np.arange(len(values)), numbered(features.count), features, [""] * values.shape[1])

    def _classifier(self) -> Classifier:
        raise NotImplementedError

    def _measure_training(self) -> list[Measurements]:
        return self._measure_with(self._train[:0])

    def _measure_with(self, new: np.ndarray) -> list[Measurements]:
        """The training rows, followed by these."""
        return [self._panel(np.vstack([self._train, new]))]


def numbered(count: int) -> list[str]:
    return list(map(str, range(count)))


def _whole_seed(state: Seed) -> int:
    """A number is used as it is, so that an estimator agrees with a study of the same seed."""
    generator = check_random_state(state)
    return int(state if isinstance(state, int | np.integer) else generator.randint(np.iinfo(np.int32).max))


def _row_names(X: Any) -> np.ndarray | None:
    return X.index.to_numpy() if isinstance(X, pd.DataFrame | pd.Series) else None
