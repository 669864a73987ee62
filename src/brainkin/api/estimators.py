"""The two papers' classifiers as scikit-learn estimators."""

from typing import Any, get_args

import numpy as np
from sklearn.utils.validation import check_is_fitted

from brainkin.api.base import Estimator, Seed, numbered
from brainkin.config.settings import Sampling
from brainkin.features.measurements import Measurements, Pairwise
from brainkin.learning.scaling import median_imputer
from brainkin.papers.biomarkers.methods import SampledKnn
from brainkin.papers.mri.classifiers import STEPS, Sso


class _Selecting(Estimator):
    @property
    def _chosen(self) -> Any:
        check_is_fitted(self)
        return self._choice

    @property
    def features_(self) -> list[int]:
        return list(map(int, self._chosen.features))


class SSOClassifier(_Selecting):
    """Nearest neighbours after the self-smoothing operator. New rows are diffused one at a time.

    Parameters
    ----------
    k : int
    p : float, optional
        The diffusion step. By default, the best from 0 to 2.
    select : bool
        Whether to choose features by plus-2-take-away-1.
    divergences : array of shape (features, N, N), optional
        Such as the `values` in divergences.npz. X is then one column of positions in it.
        By default, rows differ by each column's absolute difference.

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

    _batch = 100

    def __init__(self, *, k: int = 10, p: float | None = None, select: bool = True, divergences: Any = None) -> None:
        self.k, self.p, self.select, self.divergences = k, p, select, divergences

    @property
    def p_(self) -> float:
        return self._chosen.parameter

    def _classifier(self) -> Sso:
        if self.k < 1 or (self.p or 0) < 0:
            raise ValueError("k must be at least 1, and p at least 0")
        return Sso(int(self.k), STEPS if self.p is None else (self.p,))

    def _measure_with(self, new: np.ndarray) -> list[Measurements]:
        return [self._pairwise(np.vstack([self._train, new]))]

    def _pairwise(self, X: np.ndarray) -> Pairwise:
        if self.divergences is None:
            panel = self._panel(median_imputer(self._train)(X))
            distances = [panel.distances(at, panel.ids) for at in range(len(panel.names))]
            return Pairwise(panel.ids, panel.names, np.array(distances))
        values = np.asarray(self.divergences, float)
        if X.shape[1] != 1 or not np.isin(X, np.arange(values.shape[1])).all():
            raise ValueError("with `divergences`, X must be one column of positions in it")
        return Pairwise(np.arange(values.shape[1]), numbered(len(values)), values).take(X[:, 0].astype(int))


class SmoteKnnClassifier(_Selecting):
    """Decimal scaling, SMOTE and nearest neighbours, tuned on ten inner splits of the complete rows.

    Parameters
    ----------
    k : int, optional
        By default, the best odd number below the root of the number of rows.
    select : bool
        Whether to search subsets: exhaustively up to ten features, then by forward selection.
    sampling : {"smote", "borderline_smote", "undersample", "none"}
    weighted_votes : bool
        Whether nearer neighbours count for more.
    random_state : int, RandomState or None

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
        random_state: Seed = 0,
    ) -> None:
        self.k, self.select, self.sampling = k, select, sampling
        self.weighted_votes, self.random_state = weighted_votes, random_state

    @property
    def k_(self) -> int:
        return self._chosen.k

    def _classifier(self) -> SampledKnn:
        if (self.k is not None and self.k < 1) or self.sampling not in get_args(Sampling):
            raise ValueError(f"k must be at least 1, and sampling one of {', '.join(get_args(Sampling))}")
        return SampledKnn(self.sampling, bool(self.weighted_votes), self._seed, self.k and int(self.k))

    def _measure_with(self, new: np.ndarray) -> list[Measurements]:
        """As in the paper, only complete rows train it. But every new row must get a class."""
        is_complete = ~np.isnan(self._train).any(axis=1)
        if len(lacking := np.setdiff1d(self._training.classes, self._training.classes[is_complete])):
            raise ValueError(f"every row of class {self.classes_[lacking[0]]} has a missing value")
        return super()._measure_with(median_imputer(self._train)(new))
