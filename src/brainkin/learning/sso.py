"""The self-smoothing operator of Iglesias, Jiang, Liu and Tu."""

from collections.abc import Callable, Sequence

import numpy as np

# Below this share of a matrix's largest entry, a diffused affinity is rounding error.
NEGLIGIBLE = 1e-12
# One row of a larger matrix comes from so many Lanczos steps, and not from the whole spectrum.
LARGEST_FOR_ONE_ROW, LANCZOS_STEPS = 320, 120


def normalised_spectrum(affinity: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """√D, Λ and U, where D^-½ W D^-½ = U Λ Uᵀ."""
    root_degree = np.sqrt(affinity.sum(axis=1))
    return root_degree, *np.linalg.eigh(affinity / np.outer(root_degree, root_degree))


def self_smooth(
    affinity: np.ndarray, steps: Sequence[float] | np.ndarray, rows: np.ndarray | slice = slice(None)
) -> np.ndarray:
    """The given rows of W⁽ᵖ⁾ = W Pᵖ, with P = D⁻¹W, for each real p ≥ 0 in `steps`.

    This is D^½ U Λ^(1+p) Uᵀ D^½, so one decomposition serves every p. A negative eigenvalue takes the real part of
    its principal power, which is exact at whole p.

    >>> self_smooth(np.array([[1.0, 0.5], [0.5, 1.0]]), [1])[0].round(3)
    array([[0.833, 0.667],
           [0.667, 0.833]])
    """
    if not any(steps):
        return np.stack([affinity[rows]] * len(steps))
    wanted = np.arange(len(affinity))[rows]
    if len(wanted) == 1 and len(affinity) > LARGEST_FOR_ONE_ROW:
        return np.stack([smoothed_row(lambda v: v @ affinity, (1, len(affinity)), wanted[0], p) for p in steps])
    root_degree, eigenvalues, vectors = normalised_spectrum(affinity)
    basis, smoothed = root_degree[:, None] * vectors, np.empty((len(steps), len(wanted), len(affinity)))
    for out, p in zip(smoothed, steps, strict=True):
        power = _power(eigenvalues, p)
        if not p:
            out[:] = affinity[rows]
        elif len(wanted) == len(affinity) and isinstance(rows, slice):
            # Of a matrix times its own transpose, NumPy works out only half. The shift changes only the diagonal.
            shift = min(power.min(), 0)
            np.matmul(root := basis * np.sqrt(power - shift), root.T, out=out)
            out.flat[:: len(out) + 1] += shift * root_degree**2
        else:
            np.matmul(basis[rows] * power, basis.T, out=out)
    return smoothed


def smoothed_row(
    times_affinity: Callable[[np.ndarray], np.ndarray],
    shape: tuple[int, int],
    row: int,
    p: float,
    size: int = LANCZOS_STEPS,
) -> np.ndarray:
    """One row of W⁽ᵖ⁾ for each of several W, by Lanczos' method. Each W is known only by its product with a vector."""
    basis, tridiagonal = np.zeros((size + 1, *shape)), np.zeros((shape[0], size + 1, size))
    basis[0, :, row] = 1
    if not p:
        return times_affinity(basis[0])
    root_degree, length = np.sqrt(times_affinity(np.ones(shape))), np.zeros(shape[0])
    for at in range(size):
        fresh = times_affinity(basis[at] / root_degree) / root_degree - length[:, None] * basis[at - 1]
        tridiagonal[:, at, at] = along = np.vecdot(fresh, basis[at])
        fresh -= along[:, None] * basis[at]
        tridiagonal[:, at + 1, at] = length = np.sqrt(np.vecdot(fresh, fresh))
        basis[at + 1] = fresh / np.where(length > NEGLIGIBLE, length, np.inf)[:, None]
    eigenvalues, vectors = np.linalg.eigh(tridiagonal[:, :size])
    weights = np.vecdot(vectors, (_power(eigenvalues, p) * vectors[:, 0])[:, None])
    return root_degree[:, [row]] * np.einsum("ws,swn->wn", weights, basis[:size]) * root_degree


def _power(eigenvalues: np.ndarray, p: float) -> np.ndarray:
    return (eigenvalues.astype(complex) ** (1 + p)).real


def without_rounding_noise(smoothed: np.ndarray) -> np.ndarray:
    """Zero, in place, the entries whose order would be decided by rounding error."""
    for matrix in smoothed:
        np.putmask(matrix, matrix < NEGLIGIBLE * matrix.max(), 0)
    return smoothed
