"""Undo what exports and pipelines do to a scan's brightness. An ordinary scan passes unchanged."""

import numpy as np

from brainkin.mri.images.volume import Volume

# A stripped scan's background is one value, and fills at least this share of it.
BACKGROUND_SHARE = 0.1
# Interpolation leaves a few voxels darker than the background. More than this share means that zero was moved.
DARKER_SHARE = 0.15
# Vessels and fat reach about 2.3 times the 99th percentile.
STRAY_FACTOR = 4
WRAP = 2**16
NEIGHBOURS = np.vstack([np.eye(3, dtype=int), -np.eye(3, dtype=int)])


def mended(image: Volume) -> Volume:
    """With the background at zero, the tissue above it, and no stray bright voxels."""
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
