"""Even out the classes of the training rows."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np

from brainkin.learning.neighbours import SYNTHETIC, Sample, by_brute_force, suits_brute_force

SMOTE_NEIGHBOURS = 7


@lru_cache(maxsize=256)
def _draws(seed: int, n_rows: int, neighbours: int, count: int) -> tuple[np.ndarray, ...]:
    """The rows that are drawn; and for each new point, which of those, which neighbour, and how far towards it.

    They are the same for every subset.
    """
    rng = np.random.RandomState(seed)
    rows, ranks = np.divmod(rng.randint(0, n_rows * neighbours, count), neighbours)
    return *np.unique(rows, return_inverse=True), ranks, rng.uniform(size=(count, 1))


def synthetic_points(own: np.ndarray, neighbours: int, count: int, seed: int) -> np.ndarray:
    """SMOTE on one class. The samples are imbalanced-learn's, as a test holds, in a small part of its time."""
    drawn, at, ranks, steps = _draws(seed, len(own), neighbours, count)
    if not suits_brute_force(len(own), neighbours + 1):
        nearest = _scikit_learns_neighbours(own, drawn, neighbours + 1)
    else:
        _, nearest, is_tied = by_brute_force(own[drawn], own, neighbours + 1)
        if len(unsure := at[is_tied[at, ranks] | is_tied[at, ranks + 1]]):
            nearest[unsure] = _scikit_learns_neighbours(own, drawn[unsure], neighbours + 1)
    starts = own[drawn[at]]
    return starts + steps * (own[nearest[at, ranks + 1]] - starts)


def _scikit_learns_neighbours(own: np.ndarray, rows: np.ndarray, count: int) -> np.ndarray:
    import sklearn
    from sklearn.neighbors import KDTree, NearestNeighbors

    with sklearn.config_context(assume_finite=True, skip_parameter_validation=True):
        if own.shape[1] <= 15 and count < len(own) // 2:  # The estimator would use this tree, after slow checks.
            return KDTree(own, leaf_size=30).query(own[rows], count, return_distance=False)
        return NearestNeighbors(n_neighbors=count).fit(own).kneighbors(own, return_distance=False)[rows]


def resample(name: str, points: np.ndarray, classes: np.ndarray, seed: int) -> Sample:
    """`name` is "smote", "borderline_smote", "undersample" or "none"."""
    return sampler(name, classes, seed)(points)


def sampler(name: str, classes: np.ndarray, seed: int) -> Callable[[np.ndarray], Sample]:
    """For many sets of columns of the same rows."""
    origins, sizes = np.arange(len(classes)), np.bincount(classes)
    # The input checks see to seven neighbours, but an inner split of people with many visits can still fall short.
    neighbours = min(SMOTE_NEIGHBOURS, int(sizes[sizes > 0].min()) - 1)
    if name == "none" or not neighbours or np.ptp(sizes[sizes > 0]) == 0:
        return lambda points: Sample(points, classes, origins)
    added = np.where(sizes > 0, sizes.max() - sizes, 0)
    short = [(np.flatnonzero(classes == at), int(added[at])) for at in np.flatnonzero(added)]
    evened = np.append(classes, np.repeat(np.arange(len(sizes)), added))
    with_made = np.append(origins, np.full(added.sum(), SYNTHETIC))

    def smote(points: np.ndarray) -> Sample:
        made = [synthetic_points(points[rows], neighbours, count, seed) for rows, count in short]
        return Sample(np.concatenate([points, *made]), evened, with_made)

    def borderline_smote(points: np.ndarray) -> Sample:
        from imblearn.over_sampling import BorderlineSMOTE

        points, own = BorderlineSMOTE(k_neighbors=neighbours, random_state=seed).fit_resample(points, classes)
        return Sample(points, own, with_made[: len(own)])

    def undersample(points: np.ndarray) -> Sample:
        from imblearn.under_sampling import RandomUnderSampler

        kept = RandomUnderSampler(random_state=seed)
        points, own = kept.fit_resample(points, classes)
        return Sample(points, own, kept.sample_indices_)

    return {"smote": smote, "borderline_smote": borderline_smote, "undersample": undersample}[name]
