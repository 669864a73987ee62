"""SSO for many new people, each as if alone with the training people, without building a matrix for each.

A newcomer adds a row to the training people's affinities, and changes the scale of the few whose seventh neighbour
they displace. So everyone shares one matrix product in each Lanczos step, with a small correction of their own.
"""

from collections.abc import Iterable

import numpy as np

from brainkin.compiled import vectorised
from brainkin.learning.data import Prediction
from brainkin.papers.mri import diffusion, selection
from brainkin.papers.mri.diffusion import smoothed_row, without_rounding_noise

PEOPLE_AT_ONCE = 160
FAINTEST = 1e-20


def predict(p: float, divergences: Iterable[np.ndarray], knn: selection.KnnVote) -> Prediction:
    """Of the rows that follow the training rows."""
    return selection.predict_from([nearness_and_distances(own, len(knn.classes), p) for own in divergences], knn)


def nearness_and_distances(divergence: np.ndarray, n: int, p: float) -> tuple[np.ndarray, np.ndarray]:
    """Both are (new row, training row)."""
    distance = diffusion.symmetrised(divergence)
    known, new = distance[:n, :n], distance[n:, :n]
    means = (known.sum() + 2 * new.sum(axis=1, keepdims=True)) / (n + 1) ** 2
    means[means == 0] = 1
    rank = diffusion.SCALE_NEIGHBOUR
    sixth, seventh = np.sort(np.partition(known, rank, axis=1)[:, : rank + 1])[:, -2:].T
    least = np.minimum(known.min(where=known > 0, initial=np.inf), new.min(axis=1, where=new > 0, initial=np.inf))
    floors = np.maximum(np.minimum(least[:, None], means), diffusion.LEAST_SCALE * means)
    scales = np.maximum(np.clip(new, sixth, seventh), floors)
    own_scales = np.maximum(np.partition(new, rank - 1, axis=1)[:, [rank - 1]], floors)
    borders, usual, squares = np.exp(-(new**2) / (scales * own_scales)), np.maximum(seventh, floors.max()), known**2
    affinity, batches = _single(np.exp(-squares / np.outer(usual, usual))), range(0, len(new), PEOPLE_AT_ONCE)
    nearness = [
        _smoothed(affinity, squares, usual, scales[rows], borders[rows], p)
        for rows in (slice(at, at + PEOPLE_AT_ONCE) for at in batches)
    ]
    return without_rounding_noise(np.vstack(nearness))[:, :n], new / means


def _smoothed(
    affinity: np.ndarray, squares: np.ndarray, usual: np.ndarray, scales: np.ndarray, borders: np.ndarray, p: float
) -> np.ndarray:
    n, is_changed = len(affinity), scales != usual
    people, rows = np.nonzero(is_changed)
    changes = _single(np.exp(-squares[rows] / (scales[people, rows, None] * scales[people]))) - affinity[rows]
    changes[is_changed[people]] /= 2  # Between two changed rows, each adds its half.

    def times_affinity(vectors: np.ndarray) -> np.ndarray:
        old, own, product = vectors[:, :n].astype(np.float32), vectors[:, n], np.empty_like(vectors)
        _add_changes(shared := old @ affinity, old, changes, people, rows)
        product[:, :n] = shared + borders * own[:, None]
        product[:, n] = np.vecdot(borders, vectors[:, :n]) + own
        return product

    return smoothed_row(times_affinity, (len(scales), n + 1), n, p, _lanczos_steps(p))


def _lanczos_steps(p: float) -> int:
    """The nearest people's nearness then agrees to about one part in 10,000. A higher power is a smoother function."""
    return 32 if p < 0.6 else 16


def _single(affinity: np.ndarray) -> np.ndarray:
    """Single precision is ample for the products, which take nearly all the time. Its tiniest numbers are slow."""
    return np.where(affinity > FAINTEST, affinity, 0).astype(np.float32)


@vectorised
def _add_changes(
    product: np.ndarray, vectors: np.ndarray, changes: np.ndarray, people: np.ndarray, rows: np.ndarray
) -> None:
    """Each change is to one row, and the same column, of one person's matrix."""
    for at in range(len(changes)):
        out, vector, change = product[people[at]], vectors[people[at]], changes[at]
        entry, along_row = vector[rows[at]], np.float32(0)
        for j in range(len(change)):
            out[j] += entry * change[j]
            along_row += change[j] * vector[j]
        out[rows[at]] += along_row
