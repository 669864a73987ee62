"""The default classifiers as scikit-learn estimators."""

import tempfile
from pathlib import Path
from typing import Any

import nibabel as nib
import numpy as np
import pandas as pd
from joblib import effective_n_jobs
from sklearn.utils.validation import check_is_fitted, validate_data

from brainkin.api.base import Estimator, Seed
from brainkin.api.frames import Encoding
from brainkin.config.settings import Mri
from brainkin.features import maps
from brainkin.features.measurements import BrainMaps, Measurements
from brainkin.methods.auto import TunedNeighbours
from brainkin.methods.fusion import GradedNeighbours
from brainkin.methods.grading import GradedBrains
from brainkin.mri.maps.export import likeness_image, template_image
from brainkin.mri.maps.mapping import space_of
from brainkin.mri.maps.space import Space
from brainkin.mri.preparation.cache import PreparedScans, ScanCache
from brainkin.mri.sources import Source


class AutoClassifier(Estimator):
    """The default for biomarkers: a committee of neighbour classifiers, chosen on ten inner splits.

    Parameters
    ----------
    select : bool
        Whether members may use a subset of the features.
    random_state : int, RandomState or None

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> X, y = load_iris(return_X_y=True, as_frame=True)
    >>> model = AutoClassifier().fit(X[::2], y[::2])
    >>> bool(model.score(X[1::2], y[1::2]) > 0.9)
    True
    >>> list(model.explain(X[1:2]).columns)
    ['row', 'neighbour', 'class', 'weight', 'contribution', 'score', 'remainder']
    """

    def __init__(self, *, select: bool = True, random_state: Seed = 0) -> None:
        self.select, self.random_state = select, random_state

    def _classifier(self) -> TunedNeighbours:
        return TunedNeighbours(self._seed)


class AutoMRIClassifier(Estimator):
    """The default for scans: whole-brain grading, which needs no labels.

    X's first column holds paths of T1 scans. Any others are biomarkers, which make it the fused `auto`.

    Parameters
    ----------
    align : {"affine", "centre", "none"}
    voxel_size : float
        Both as in a config's `mri` section.
    store : path, optional
        Keeps prepared scans and maps, so that cross-validation makes them once.
    n_jobs : int
    random_state : int, RandomState or None

    Attributes
    ----------
    template_ : the template, as a NIfTI image.
    """

    select = True
    _batch = 200

    def __init__(
        self,
        *,
        align: str = "affine",
        voxel_size: float = 1.0,
        store: str | Path | None = None,
        n_jobs: int = 1,
        random_state: Seed = 0,
    ) -> None:
        self.align, self.voxel_size, self.store = align, voxel_size, store
        self.n_jobs, self.random_state = n_jobs, random_state

    @property
    def template_(self) -> nib.Nifti1Image:
        check_is_fitted(self)
        return template_image(self._maps.space).nifti(is_mni=self._mri.uses_mni)

    def likeness(self, X: Any) -> list[nib.Nifti1Image]:
        """For each scan, an image of how much each place speaks for each class."""
        check_is_fitted(self)
        grading, classifier = getattr(self._choice, "grading", self._choice), GradedBrains(self._seed)
        found = (own for _, fold in self._folds(X) for own in classifier.likeness(grading, fold))
        return [likeness_image(own, self._maps.space).nifti(is_mni=self._mri.uses_mni) for own in found]

    def _encoding_of(self, X: Any) -> Encoding | None:
        biomarkers = pd.DataFrame(_as_table(X)).iloc[:, 1:]
        return Encoding.of(biomarkers) if biomarkers.shape[1] else None

    def _validated(self, X: Any, **options: Any) -> Any:
        return validate_data(self, _as_table(X), dtype=object, ensure_all_finite=False, **options)

    def _encoded(self, X: np.ndarray, known: np.ndarray | None) -> np.ndarray:
        return np.hstack([X[:, :1], super()._encoded(X[:, 1:], None if known is None else known[:, 1:])])

    def _classifier(self) -> GradedBrains | GradedNeighbours:
        return (GradedNeighbours if self.n_features_in_ > 1 else GradedBrains)(self._seed)

    def _measure_training(self) -> list[Measurements]:
        self._mri = Mri.model_validate({"labels": "none", "align": self.align, "voxel_size": self.voxel_size})
        self._maps = self._maps_of(self._train, None)
        return [self._maps, *self._biomarkers(self._train)]

    def _measure_with(self, new: np.ndarray) -> list[Measurements]:
        return [
            self._maps.followed_by(self._maps_of(new, self._maps.space)),
            *self._biomarkers(np.vstack([self._train, new])),
        ]

    def _biomarkers(self, rows: np.ndarray) -> list[Measurements]:
        return [self._panel(rows[:, 1:].astype(float))] if self.n_features_in_ > 1 else []

    def _maps_of(self, rows: np.ndarray, space: Space | None) -> BrainMaps:
        sources, cores = [Source(str(path), Path(path)) for path in rows[:, 0]], effective_n_jobs(self.n_jobs)
        with tempfile.TemporaryDirectory(prefix="brainkin-maps-") as scratch:
            folder = Path(self.store or scratch)
            cache = ScanCache(self._mri.preparation, folder / "scans", keeps_brains=True)
            prepared = PreparedScans(cache, cache.add_all(sources, cores=cores))
            return maps.gather(prepared, space or space_of(prepared), folder, cores)


def _as_table(X: Any) -> pd.DataFrame | np.ndarray:
    return X if isinstance(X, pd.DataFrame) else np.array(X, object).reshape(len(X), -1)
