"""The self-smoothing operator of Iglesias, Jiang, Liu and Tu."""

from collections.abc import Sequence

import numpy as np

# Below this share of a matrix's largest entry, a diffused affinity is rounding error.
NEGLIGIBLE = 1e-12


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
    root_degree, eigenvalues, vectors = normalised_spectrum(affinity)
    basis = root_degree[:, None] * vectors
    powers = (eigenvalues.astype(complex) ** (1 + np.asarray(steps)[:, None])).real
    return np.stack(
        [(basis[rows] * power) @ basis.T if p else affinity[rows] for p, power in zip(steps, powers, strict=True)]
    )


def without_rounding_noise(smoothed: np.ndarray) -> np.ndarray:
    """Zero the entries whose order would be decided by rounding error."""
    return np.where(smoothed < NEGLIGIBLE * smoothed.max(axis=(-2, -1), keepdims=True), 0, smoothed)
