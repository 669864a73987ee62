"""The diffusion distance of Coifman and Lafon (2006), which the MRI paper compares with SSO."""

from collections.abc import Sequence

import numpy as np

from brainkin.learning.sso import normalised_spectrum


def diffusion_distances(affinity: np.ndarray, steps: Sequence[float]) -> np.ndarray:
    """d_t(i, j) for each whole t, where d_t² = Σ_k (Hᵗ_ik − Hᵗ_jk)² / φ₀(k), H = D⁻¹W, and φ₀ is H's equilibrium."""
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
