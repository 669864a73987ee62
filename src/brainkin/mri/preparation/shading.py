"""Remove the slow shading that a scanner's coils leave. It needs no template, so it comes before all else.

White matter is the brightest tissue, and is found all over a brain. So the field is the smooth surface that lies over
nearly all voxels: a quantile regression of log brightness, with a Gaussian process as its prior. That problem is
convex, so a smooth field that is laid over a scan comes off again, and how much fluid there is hardly matters.
"""

import numpy as np
from scipy.linalg import solve

from brainkin.mri.images.grid import SHADED_MM
from brainkin.mri.images.volume import Volume

QUANTILE = 0.98
# The prior: how far the field runs before it turns, and its weight against each voxel's miss.
SMOOTHNESS_MM, STIFFNESS = 50, 5e-5
SAMPLE_MM, TERMS, STEPS = 4, 5, 10
# In log brightness. Misses under this count by their square, as noise should.
NOISE = 0.03
AIR_SHARE = 0.08


def corrected(image: Volume) -> Volume:
    """The tissue's bounding box is divided by the field. Zeros stay zeros."""
    tissue = image.trimmed()
    is_shaded = tissue.spacing * tissue.data.shape >= SHADED_MM
    if not is_shaded.any():
        return image
    steps = np.maximum(np.rint(SAMPLE_MM / tissue.spacing).astype(int), 1)
    bases = list(map(_basis, tissue.data.shape, tissue.spacing, steps, is_shaded, strict=False))
    sample = tissue.data[tuple(slice(None, None, step) for step in steps)]
    weights = _envelope(sample, [basis[::step] for basis, step in zip(bases, steps, strict=True)])
    data = image.data.astype(np.float32)
    inside = Volume(data, image.affine).around(tissue.corners()).data
    inside *= np.exp(_along_axes(-weights.astype(np.float32), [basis.astype(np.float32) for basis in bases]))
    return Volume(data, image.affine)


def _basis(side: int, spacing: float, step: int, is_shaded: bool) -> np.ndarray:
    """(voxel, term): the prior's leading eigenfunctions along one axis, each as large as the prior expects it."""
    if not is_shaded:
        return np.ones((side, 1))
    places = np.arange(side) * spacing
    kernel = np.exp(-0.5 * ((places[:, None] - places[::step]) / SMOOTHNESS_MM) ** 2)
    values, vectors = np.linalg.eigh(kernel[::step])
    return kernel @ vectors[:, -TERMS:] / np.sqrt(values[-TERMS:].clip(1e-9))


def _envelope(sample: np.ndarray, bases: list[np.ndarray]) -> np.ndarray:
    """The weights of the bases' products, by iteratively reweighted least squares."""
    shape, size = [basis.shape[1] for basis in bases], np.prod([basis.shape[1] for basis in bases])
    if not (sample > 0).any():
        return np.zeros(shape)
    brightest = np.quantile(sample[sample > 0], QUANTILE)
    is_tissue = sample > AIR_SHARE * brightest
    logs, trust = np.log(np.where(is_tissue, sample / brightest, 1), dtype=float), is_tissue * 1.0
    squares = [np.einsum("va,vb->abv", basis, basis).reshape(-1, len(basis)) for basis in bases]
    for _ in range(STEPS):
        trust /= trust.sum()
        gram = _along_axes(trust, squares).reshape(np.repeat(shape, 2)).transpose(0, 2, 4, 1, 3, 5).reshape(size, size)
        moments = _along_axes(trust * logs, [basis.T for basis in bases]).ravel()
        weights = solve(gram + STIFFNESS * np.eye(size), moments, assume_a="pos").reshape(shape)
        misses = logs - _along_axes(weights, bases)
        trust = is_tissue * np.where(misses > 0, QUANTILE, 1 - QUANTILE) / np.maximum(np.abs(misses), NOISE)
    return weights


def _along_axes(data: np.ndarray, matrices: list[np.ndarray]) -> np.ndarray:
    """Each axis multiplied by its own matrix."""
    for matrix in matrices:
        data = np.tensordot(data, matrix, (0, 1))
    return data
