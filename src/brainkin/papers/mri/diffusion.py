"""From one feature's N×N divergences to nearness: the kernels, the self-smoothing operator and the diffusion distance.

A kernel gives affinities, in which larger means nearer and the diagonal is one.
"""

from collections.abc import Callable, Sequence

import numpy as np

SCALE_NEIGHBOUR, LEAST_SCALE = 7, 1e-6
ALL_ROWS = slice(None)
# Below this share of a matrix's largest entry, a diffused affinity is rounding error.
NEGLIGIBLE = 1e-12
# One row of a larger matrix comes from so many Lanczos steps, and not from the whole spectrum.
LARGEST_FOR_ONE_ROW, LANCZOS_STEPS = 320, 120

Rows = np.ndarray | slice
# (divergence, is overlap, parameters, rows) → (parameter, row, N)
Nearness = Callable[[np.ndarray, bool, Sequence[float], Rows], np.ndarray]


def symmetrised(divergence: np.ndarray, rows: Rows = ALL_ROWS) -> np.ndarray:
    return (divergence[..., rows, :] + np.swapaxes(divergence[..., rows], -1, -2)) / 2


def off_diagonal(matrix: np.ndarray) -> np.ndarray:
    return matrix[~np.eye(len(matrix), dtype=bool)]


def scaled(divergence: np.ndarray, rows: Rows = ALL_ROWS) -> np.ndarray:
    """Symmetrised and divided by its mean, so that features in different units can be added."""
    return symmetrised(divergence, rows) / (divergence.mean() or 1)


def local_scaling(divergence: np.ndarray) -> np.ndarray:
    """exp(−d_ij² / σ_i σ_j), with σ_i the distance to i's seventh neighbour (Zelnik-Manor and Perona 2004)."""
    distance = scaled(divergence)
    neighbour = min(SCALE_NEIGHBOUR, len(distance) - 1)
    # Tied values, such as a test score's, can put the seventh neighbour at zero.
    floor = max(distance.min(where=distance > 0, initial=1), LEAST_SCALE)
    sigma = np.maximum(np.partition(distance, neighbour, axis=1)[:, neighbour], floor)
    return np.exp(-(distance**2) / np.outer(sigma, sigma))


def published_gaussian(divergence: np.ndarray) -> np.ndarray:
    """exp(−(γ_ij + γ_ji)² / var γ), as the paper prints it."""
    return np.exp(-((divergence + divergence.T) ** 2) / (off_diagonal(divergence).var() or 1))


def published_overlap(divergence: np.ndarray) -> np.ndarray:
    """(O − O_min) / (1 − O_min), where the divergence is 1 − O. The paper prints one minus this, a distance."""
    return 1 - divergence / (off_diagonal(divergence).max() or 1)


def normalised_spectrum(affinity: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """√D, Λ and U, where D^-½ W D^-½ = U Λ Uᵀ."""
    root_degree = np.sqrt(affinity.sum(axis=1))
    return root_degree, *np.linalg.eigh(affinity / np.outer(root_degree, root_degree))


def self_smooth(affinity: np.ndarray, steps: Sequence[float] | np.ndarray, rows: Rows = ALL_ROWS) -> np.ndarray:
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
        return np.stack([_smoothed_row(affinity, wanted[0], p) for p in steps])[:, None]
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


def _smoothed_row(affinity: np.ndarray, row: int, p: float) -> np.ndarray:
    """By Lanczos' method, which needs only products of W with a vector."""
    if not p:
        return affinity[row]
    size, root_degree, length = LANCZOS_STEPS, np.sqrt(affinity.sum(axis=1)), 0.0
    basis, tridiagonal = np.zeros((size + 1, len(affinity))), np.zeros((size + 1, size))
    basis[0, row] = 1
    for at in range(size):
        fresh = (basis[at] / root_degree) @ affinity / root_degree - length * basis[at - 1]
        tridiagonal[at, at] = along = fresh @ basis[at]
        fresh -= along * basis[at]
        tridiagonal[at + 1, at] = length = np.sqrt(fresh @ fresh)
        basis[at + 1] = fresh / length if length > NEGLIGIBLE else 0
    eigenvalues, vectors = np.linalg.eigh(tridiagonal[:size])
    return root_degree[row] * (vectors @ (_power(eigenvalues, p) * vectors[0]) @ basis[:size]) * root_degree


def _power(eigenvalues: np.ndarray, p: float) -> np.ndarray:
    return (eigenvalues.astype(complex) ** (1 + p)).real


def without_rounding_noise(smoothed: np.ndarray) -> np.ndarray:
    """Zero, in place, the entries whose order would be decided by rounding error."""
    for matrix in smoothed:
        np.putmask(matrix, matrix < NEGLIGIBLE * matrix.max(), 0)
    return smoothed


def diffusion_distances(affinity: np.ndarray, steps: Sequence[float]) -> np.ndarray:
    """Coifman and Lafon's (2006) d_t(i, j), for each whole t.

    Here d_t² = Σ_k (Hᵗ_ik − Hᵗ_jk)² / φ₀(k), H = D⁻¹W, and φ₀ is H's equilibrium.
    """
    root_degree, eigenvalues, vectors = normalised_spectrum(affinity)
    # The last eigenvector is the same for everyone. Centring removes it before it can swamp the others.
    coordinates = vectors * (np.linalg.norm(root_degree) / root_degree)[:, None]
    coordinates -= coordinates.mean(axis=0)
    distances = []
    for t in steps:
        points = coordinates * np.abs(eigenvalues) ** t
        products = points @ points.T
        distances.append(np.sqrt(np.maximum(np.add.outer(np.diag(products), np.diag(products)) - 2 * products, 0)))
    return np.array(distances)


def sso_nearness(divergence: np.ndarray, _: bool, steps: Sequence[float], rows: Rows) -> np.ndarray:
    return without_rounding_noise(self_smooth(local_scaling(divergence), steps, rows))


def published_nearness(divergence: np.ndarray, is_overlap: bool, steps: Sequence[float], rows: Rows) -> np.ndarray:
    kernel = published_overlap if is_overlap else published_gaussian
    return without_rounding_noise(self_smooth(kernel(divergence), steps, rows))


def diffusion_nearness(divergence: np.ndarray, _: bool, steps: Sequence[float], rows: Rows) -> np.ndarray:
    return -np.array([scaled(d, rows) for d in diffusion_distances(local_scaling(divergence), steps)])
