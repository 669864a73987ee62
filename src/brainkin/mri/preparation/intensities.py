"""Undo what exports, pipelines and coils do to a scan's brightness. It needs no template, so it comes first."""

import numpy as np
from scipy.linalg import solve

from brainkin.mri.images.grid import SHADED_MM
from brainkin.mri.images.volume import Volume

# A stripped scan's background is one value, and fills at least this share of it.
BACKGROUND_SHARE = 0.1
# Interpolation leaves a few voxels darker than the background. More than this share means that zero was moved.
DARKER_SHARE = 0.15
# Vessels and fat reach about 2.3 times the 99th percentile.
STRAY_FACTOR = 4
WRAP = 2**16
NEIGHBOURS = np.vstack([np.eye(3, dtype=int), -np.eye(3, dtype=int)])

QUANTILE = 0.98  # of the voxels lie under the shading's field
# The prior: how far the field runs before it turns, and its weight against each voxel's miss.
SMOOTHNESS_MM, STIFFNESS = 50, 5e-5
SAMPLE_MM, TERMS, STEPS = 4, 5, 10
# In log brightness. Misses under this count by their square, as noise should.
NOISE = 0.03
AIR_SHARE = 0.08


def mended(image: Volume) -> Volume:
    """With the background at zero, the tissue above it, and no stray bright voxels. An ordinary scan is unchanged."""
    data = _without_strays(_from_zero(_unwrapped(image.data)))
    return image if data is image.data else Volume(data, image.affine)


def _sample(data: np.ndarray) -> np.ndarray:
    step = max(round((data.size / 200_000) ** (1 / 3)), 1)
    return data[::step, ::step, ::step].ravel()


def _unwrapped(data: np.ndarray) -> np.ndarray:
    """Unsigned 16-bit values that were saved as signed: the brightest voxels lie at the far negative end."""
    if not (-WRAP / 2 <= data.min() < -0.45 * WRAP and 0.45 * WRAP < data.max() < WRAP / 2):
        return data
    return np.where(data < 0, data + np.float32(WRAP), data) if np.mean(_sample(data) < 0) < DARKER_SHARE else data


def _from_zero(data: np.ndarray) -> np.ndarray:
    sample = _sample(data)
    corners, counts = np.unique(data[np.ix_(*[[0, -1]] * 3)], return_counts=True)
    background = corners[counts.argmax()]
    if np.mean(sample == background) < BACKGROUND_SHARE:  # A crop, or a whole head in noisy air.
        low, high = np.percentile(sample, [1, 99])
        return np.maximum(data - low, 0) if low < -0.05 * (high - low) else data
    tissue = sample[sample != background]
    if len(tissue) and np.mean(tissue < background) > DARKER_SHARE:  # z-scores of the brain alone
        darkest, brightest = np.percentile(tissue, [0.01, 99])
        floor = np.float32(1e-3 * (brightest - darkest))
        return np.where(data == background, 0, np.maximum(data - np.float32(darkest), floor))
    return data - background if background else data


def _without_strays(data: np.ndarray) -> np.ndarray:
    sample = _sample(data)
    limit = STRAY_FACTOR * np.percentile(sample[sample > 0], 99) if (sample > 0).any() else np.inf
    if data.max() <= limit:
        return data
    strays, data = np.argwhere(data > limit), data.copy()
    around = data[tuple(np.clip(strays[:, None] + NEIGHBOURS, 0, np.subtract(data.shape, 1)).T)]
    data[tuple(strays.T)] = np.ma.median(np.ma.masked_greater(around, limit), axis=0).filled(limit / STRAY_FACTOR)
    return data


def corrected(image: Volume) -> Volume:
    """Remove the slow shading that a scanner's coils leave. Zeros stay zeros.

    White matter is the brightest tissue, and is found all over a brain. So the field is the smooth surface that lies
    over nearly all voxels: a quantile regression of log brightness, with a Gaussian process as its prior. That problem
    is convex, so a smooth field that is laid over a scan comes off again, and how much fluid there is hardly matters.
    """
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
