"""The two papers' classifiers as scikit-learn estimators."""

from typing import Any, Self, get_args

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from brainkin.learning import pairwise
from brainkin.learning.features import Features, Training
from brainkin.learning.smote_knn import SmoteKnn, odd_ks
from brainkin.learning.vote import Prediction
from brainkin.settings import Sampling


class _NeighbourClassifier(ClassifierMixin, BaseEstimator):
    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Select and tune. Rows with the same value in `groups` are one person's, and are left out together."""
        X, y = validate_data(self, X, y, dtype=float, ensure_min_samples=2)
        check_classification_targets(y)
        self.classes_, classes = np.unique(y, return_inverse=True)
        people = np.arange(len(y)) if groups is None else np.unique(groups, return_inverse=True)[1]
        self._train, self._training = X, Training(classes, people, len(self.classes_))
        self._choose()
        return self

    def predict(self, X: Any) -> np.ndarray:
        numbers = self._checked(X).classes
        return self.classes_[numbers]

    def predict_proba(self, X: Any) -> np.ndarray:
        """Each class's share of the vote."""
        return self._checked(X).shares

    def neighbours(self, X: Any) -> list[list[int]]:
        """For each row, the positions of the training rows that voted, nearest first."""
        return self._checked(X).neighbours

    def _checked(self, X: Any) -> Prediction:
        check_is_fitted(self)
        return self._vote(validate_data(self, X, dtype=float, reset=False))

    def _choose(self) -> None:
        raise NotImplementedError

    def _vote(self, X: np.ndarray) -> Prediction:
        raise NotImplementedError


class SSOClassifier(_NeighbourClassifier):
    """Nearest neighbours after the self-smoothing operator. New rows are appended and diffused one at a time.

    Parameters
    ----------
    k : int
        The number of neighbours.
    p : float, optional
        The diffusion step. By default it is chosen from 0 to 2 by leave-one-out.
    select : bool
        Whether to choose features by plus-2-take-away-1.
    divergences : array of shape (features, N, N), optional
        With this, such as the `values` in divergences.npz, X has one column, which holds each row's position in it.
        Without it, each column of X is a feature, and rows differ by its absolute difference.

    Attributes
    ----------
    features_ : the positions of the selected features.
    p_ : the diffusion step in use.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> X, y = load_iris(return_X_y=True)
    >>> bool(SSOClassifier().fit(X[::2], y[::2]).score(X[1::2], y[1::2]) > 0.9)
    True
    """

    def __init__(self, *, k: int = 10, p: float | None = None, select: bool = True, divergences: Any = None) -> None:
        self.k, self.p, self.select, self.divergences = k, p, select, divergences

    def _choose(self) -> None:
        if self.k < 1 or (self.p or 0) < 0:
            raise ValueError("k must be at least 1, and p at least 0")
        method = pairwise.METHODS["sso"]
        method = method if self.p is None else pairwise.Method(method.nearness, (self.p,))
        values = self._among(self._train, slice(None))
        chosen = pairwise.select(method, values, np.zeros(len(values), bool), self._voters(), search=self.select)
        self.features_, self.p_ = list(chosen.features), chosen.parameter

    def _vote(self, X: np.ndarray) -> Prediction:
        method, no_overlap = pairwise.METHODS["sso"], np.zeros(len(self.features_), bool)
        appended = (self._among(np.vstack([self._train, row]), self.features_) for row in X)
        each = [pairwise.predict(method, self.p_, values, no_overlap, self._voters()) for values in appended]
        return Prediction(
            np.hstack([p.classes for p in each]), np.vstack([p.shares for p in each]), [p.neighbours[0] for p in each]
        )

    def _voters(self) -> pairwise.Voters:
        return pairwise.Voters.of(self._training, int(self.k))

    def _among(self, X: np.ndarray, features: list[int] | slice) -> np.ndarray:
        if self.divergences is None:
            columns = X.T[features]
            return np.abs(columns[:, :, None] - columns[:, None, :])
        if X.shape[1] != 1 or not np.isin(X, np.arange(np.shape(self.divergences)[1])).all():
            raise ValueError("with `divergences`, X must be one column of positions in it")
        rows = X[:, 0].astype(int)
        return np.asarray(self.divergences, float)[np.ix_(np.arange(len(self.divergences))[features], rows, rows)]


class SmoteKnnClassifier(_NeighbourClassifier):
    """Decimal scaling, SMOTE and nearest neighbours, with the subset and k chosen on ten inner 80/20 splits.

    Parameters
    ----------
    k : int, optional
        The number of neighbours. By default it is the best odd number below the root of the number of rows.
    select : bool
        Whether to search subsets: all of them for up to ten features, and by forward selection beyond.
    sampling : {"smote", "borderline_smote", "undersample", "none"}
    weighted_votes : bool
        Whether nearer neighbours count for more.
    random_state : int

    Attributes
    ----------
    features_ : the positions of the selected features.
    k_ : the number of neighbours in use.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> X, y = load_iris(return_X_y=True)
    >>> bool(SmoteKnnClassifier().fit(X[:130:2], y[:130:2]).score(X[1::2], y[1::2]) > 0.85)
    True
    """

    def __init__(
        self,
        *,
        k: int | None = None,
        select: bool = False,
        sampling: str = "smote",
        weighted_votes: bool = False,
        random_state: int = 0,
    ) -> None:
        self.k, self.select, self.sampling = k, select, sampling
        self.weighted_votes, self.random_state = weighted_votes, random_state

    def _choose(self) -> None:
        if (self.k is not None and self.k < 1) or self.sampling not in get_args(Sampling):
            raise ValueError(f"k must be at least 1, and sampling one of {', '.join(get_args(Sampling))}")
        ks = odd_ks(len(self._train)) if self.k is None else (int(self.k),)
        self._method = SmoteKnn(ks, self.sampling, bool(self.weighted_votes), self.random_state or 0)
        subset, self.k_, _ = self._method.choose(Features.plain(self._train), self._training, subsets=self.select)
        self.features_ = list(subset)

    def _vote(self, X: np.ndarray) -> Prediction:
        return self._method.predict(self._train[:, self.features_], self._training, X[:, self.features_], self.k_)
