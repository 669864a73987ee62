"""The self-smoothing operator of Iglesias, Jiang, Liu and Tu."""

from collections.abc import Sequence

import numpy as np

# Below this share of a matrix's largest entry, a diffused affinity is rounding error.
NEGLIGIBLE = 1e-12
KRYLOV_SIZE = 80


def normalised_spectrum(affinity: np.ndarray, only_row: int | None = None) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """√D, Λ and U, where D^-½ W D^-½ = U Λ Uᵀ. For one row of a large matrix, a part of the spectrum is enough."""
    root_degree = np.sqrt(affinity.sum(axis=1))
    normalised = affinity / np.outer(root_degree, root_degree)
    if only_row is None or len(affinity) <= 4 * KRYLOV_SIZE:
        return root_degree, *np.linalg.eigh(normalised)
    basis, images = _krylov_space(normalised, only_row)
    eigenvalues, vectors = np.linalg.eigh(basis @ images.T)
    return root_degree, eigenvalues, basis.T @ vectors


def _krylov_space(matrix: np.ndarray, row: int) -> tuple[np.ndarray, np.ndarray]:
    """An orthonormal basis of e, Se, S²e, …, and S times each of its vectors."""
    basis, images = np.zeros((2, KRYLOV_SIZE + 1, len(matrix)))
    basis[0, row] = 1
    for size in range(1, KRYLOV_SIZE + 1):
        fresh = images[size - 1] = matrix @ basis[size - 1]
        for _ in range(2):  # Once leaves rounding error that grows.
            fresh = fresh - basis[:size].T @ (basis[:size] @ fresh)
        if np.linalg.norm(fresh) < NEGLIGIBLE:
            break
        basis[size] = fresh / np.linalg.norm(fresh)
    return basis[:size], images[:size]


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
    root_degree, eigenvalues, vectors = normalised_spectrum(affinity, wanted[0] if len(wanted) == 1 else None)
    basis = root_degree[:, None] * vectors
    powers = (eigenvalues.astype(complex) ** (1 + np.asarray(steps)[:, None])).real
    smoothed = np.empty((len(steps), len(wanted), len(affinity)))
    for at, (p, power) in enumerate(zip(steps, powers, strict=True)):
        smoothed[at] = (basis[rows] * power) @ basis.T if p else affinity[rows]
    return smoothed


def without_rounding_noise(smoothed: np.ndarray) -> np.ndarray:
    """Zero, in place, the entries whose order would be decided by rounding error."""
    for matrix in smoothed:
        matrix[matrix < NEGLIGIBLE * matrix.max()] = 0
    return smoothed
