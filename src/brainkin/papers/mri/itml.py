"""Information-theoretic metric learning (Davis et al. 2007) on pairwise divergences.

The MRI paper does not say what its vectors are. Here a pair's scaled divergences stand for x_i − x_j.
"""

import numpy as np

from brainkin.common.compiled import vectorised
from brainkin.learning.data import Prediction
from brainkin.papers.mri.diffusion import symmetrised
from brainkin.papers.mri.leave_one_out import Table
from brainkin.papers.mri.selection import KnnVote, Selection, best_selection
from brainkin.papers.search import Scoreboard, Subset

# The settings of Davis et al.: 20c² constraints for c classes, and bounds at the 5th and 95th percentiles.
CONSTRAINTS_PER_SQUARED_CLASS = 20
BOUND_PERCENTILES = (5, 95)
SLACK = 1.0
TOLERANCE = 1e-3
MAX_SWEEPS = 1000


@vectorised
def learn_metric(differences: np.ndarray, is_similar: np.ndarray, bounds: np.ndarray, tolerance: float) -> np.ndarray:
    """The A nearest the identity, in LogDet divergence, that keeps vᵀAv under bounds[0] for similar pairs and over
    bounds[1] for the others, with slack. It is found by Bregman projections onto one constraint at a time."""
    n, d = differences.shape
    metric, pulled, duals = np.eye(d), np.empty(d), np.zeros(n)
    targets = np.where(is_similar, bounds[0], bounds[1])
    for _ in range(MAX_SWEEPS):
        size_before, moved = np.sqrt((duals**2).sum()), 0.0
        for c in range(n):
            distance = 0.0
            for i in range(d):
                total = 0.0
                for j in range(d):
                    total += metric[i, j] * differences[c, j]
                pulled[i] = total
                distance += total * differences[c, i]
            if distance <= 0:
                continue
            sign = 1.0 if is_similar[c] else -1.0
            alpha = min(duals[c], sign * SLACK / (SLACK + 1) * (1 / distance - 1 / targets[c]))
            if alpha == 0:
                continue
            duals[c], moved = duals[c] - alpha, moved + abs(alpha)
            targets[c] = SLACK * targets[c] / (SLACK + sign * alpha * targets[c])
            beta = sign * alpha / (1 - sign * alpha * distance)
            for i in range(d):
                gain = beta * pulled[i]
                for j in range(d):
                    metric[i, j] += gain * pulled[j]
        if moved <= tolerance * (size_before + np.sqrt((duals**2).sum())):
            break
    return metric


def select(divergences: np.ndarray, names: list[str], knn: KnnVote, seed: int, *, search: bool) -> Selection:
    """The same search as SSO's, with a metric learned for each candidate set."""
    vectors, pairs = _vectors(divergences, len(knn.classes)), _constraint_pairs(knn, seed)

    def score(subset: Subset) -> np.ndarray:
        distances = _learned_distances(vectors[list(subset)], pairs, knn, slice(None))
        (table := Table(knn.people, 1, 1)).fill(0, -distances.T[None], distances)
        return knn.leave_one_out(table, [(0,)])[0]

    board = Scoreboard(lambda subsets: np.array([score(subset) for subset in subsets]))
    return best_selection(board, names, (0.0,), search=search)


def predict(divergences: np.ndarray, knn: KnnVote, seed: int) -> Prediction:
    """Classify the rows that follow the training rows, from the selected features' divergences."""
    n = len(knn.classes)
    distances = _learned_distances(_vectors(divergences, n), _constraint_pairs(knn, seed), knn, slice(n, None))
    return knn.predict(-distances, distances)


def _vectors(divergences: np.ndarray, n_training: int) -> np.ndarray:
    """(feature, row, training row), each feature divided by its mean among the training rows."""
    vectors = symmetrised(divergences)[:, :, :n_training]
    return vectors / np.maximum(vectors[:, :n_training].mean(axis=(1, 2), keepdims=True), 1e-30)


def _constraint_pairs(knn: KnnVote, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Random pairs of different people, half of them from one class."""
    rng, wanted = np.random.default_rng(seed), CONSTRAINTS_PER_SQUARED_CLASS * knn.n_classes**2 // 2
    pairs = np.argwhere(np.triu(knn.people[:, None] != knn.people))
    same = knn.classes[pairs[:, 0]] == knn.classes[pairs[:, 1]]
    first, second = rng.permutation(np.vstack([rng.permutation(pairs[kind])[:wanted] for kind in (same, ~same)])).T
    return first, second


def _learned_distances(
    vectors: np.ndarray, pairs: tuple[np.ndarray, np.ndarray], knn: KnnVote, rows: slice
) -> np.ndarray:
    differences = np.ascontiguousarray(vectors[:, pairs[0], pairs[1]].T)
    bounds = np.maximum(np.percentile((differences**2).sum(axis=1), BOUND_PERCENTILES), 1e-9)
    metric = learn_metric(differences, knn.classes[pairs[0]] == knn.classes[pairs[1]], bounds, TOLERANCE)
    return np.einsum("fij,fij->ij", np.tensordot(metric, vectors[:, rows], 1), vectors[:, rows])
