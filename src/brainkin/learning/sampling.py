"""Even out the classes of the training rows."""

from functools import lru_cache

import numpy as np

from brainkin.learning.neighbours import SYNTHETIC, Sample, by_brute_force, suits_brute_force

SMOTE_NEIGHBOURS = 7


@lru_cache(maxsize=256)
def _draws(seed: int, n_links: int, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Which links between neighbours get a new point, and how far along. They are the same for every subset."""
    rng = np.random.RandomState(seed)
    return rng.randint(0, n_links, count), rng.uniform(size=(count, 1))


def synthetic_points(own: np.ndarray, neighbours: int, count: int, seed: int) -> np.ndarray:
    """SMOTE on one class. The samples are imbalanced-learn's, as a test holds, in a small part of its time."""
    links, steps = _draws(seed, len(own) * neighbours, count)
    rows, ranks = np.divmod(links, neighbours)
    if not suits_brute_force(len(own), neighbours + 1):
        nearest = _scikit_learns_neighbours(own, np.arange(len(own)), neighbours + 1)
    else:
        _, nearest, is_tied = by_brute_force(own, own, neighbours + 1)
        if len(unsure := rows[is_tied[rows, ranks] | is_tied[rows, ranks + 1]]):
            nearest[unsure] = _scikit_learns_neighbours(own, unsure, neighbours + 1)
    return own[rows] + steps * (own[nearest[rows, ranks + 1]] - own[rows])


def _scikit_learns_neighbours(own: np.ndarray, rows: np.ndarray, count: int) -> np.ndarray:
    import sklearn
    from sklearn.neighbors import KDTree, NearestNeighbors

    with sklearn.config_context(assume_finite=True, skip_parameter_validation=True):
        if own.shape[1] <= 15 and count < len(own) // 2:  # The estimator would use this tree, after slow checks.
            return KDTree(own, leaf_size=30).query(own[rows], count, return_distance=False)
        return NearestNeighbors(n_neighbors=count).fit(own).kneighbors(own, return_distance=False)[rows]


def resample(name: str, points: np.ndarray, classes: np.ndarray, seed: int) -> Sample:
    """`name` is "smote", "borderline_smote", "undersample" or "none"."""
    origins, sizes = np.arange(len(classes)), np.bincount(classes)
    # The input checks see to seven neighbours, but an inner split of people with many visits can still fall short.
    neighbours = min(SMOTE_NEIGHBOURS, int(sizes[sizes > 0].min()) - 1)
    if name == "none" or not neighbours or np.ptp(sizes[sizes > 0]) == 0:
        return Sample(points, classes, origins)
    if name == "undersample":
        from imblearn.under_sampling import RandomUnderSampler

        kept = RandomUnderSampler(random_state=seed)
        points, classes = kept.fit_resample(points, classes)
        return Sample(points, classes, kept.sample_indices_)
    if name == "smote":
        added = np.where(sizes > 0, sizes.max() - sizes, 0)
        made = [
            synthetic_points(points[classes == at], neighbours, int(added[at]), seed) for at in np.flatnonzero(added)
        ]
        points, classes = np.vstack([points, *made]), np.append(classes, np.repeat(np.arange(len(sizes)), added))
    else:
        from imblearn.over_sampling import BorderlineSMOTE

        points, classes = BorderlineSMOTE(k_neighbors=neighbours, random_state=seed).fit_resample(points, classes)
    return Sample(points, classes, np.append(origins, np.full(len(classes) - len(origins), SYNTHETIC)))
