"""t-tests of one difference in many columns, corrected by permutations of the largest t.

It is Freedman and Lane's scheme, with many permutations in each matrix product.
"""

import numpy as np

COLUMNS_AT_ONCE, PRODUCT_ROWS = 4_000, 2_000


def max_t_test(
    tested: np.ndarray, values: np.ndarray, confounds: np.ndarray, permutations: int, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """Each column's t, and its two-sided p. `confounds` are orthonormal, and have means of zero."""
    n = len(tested)
    design = np.vstack([_unexplained(tested[:, None], confounds).T, confounds.T])
    orders = np.random.default_rng(seed).permuted(np.tile(np.arange(n), (permutations, 1)), axis=1)
    batches = np.array_split(orders, 1 + permutations * len(design) // PRODUCT_ROWS)
    shuffled, freedom = [design[:, batch].astype(np.float32) for batch in batches], n - len(design) - 1
    t, largest = np.empty(values.shape[1]), np.zeros(permutations)
    for columns in (slice(at, at + COLUMNS_AT_ONCE) for at in range(0, len(t), COLUMNS_AT_ONCE)):
        residuals = _unexplained(values[:, columns], confounds)
        t[columns], rough = _t(design @ residuals, freedom), residuals.astype(np.float32)
        nulls = [np.abs(_t(own @ rough, freedom)).max(axis=1) for own in shuffled]
        largest = np.maximum(largest, np.concatenate(nulls))
    # A permutation that repeats the true classes must count, however it was rounded.
    as_large = permutations - np.searchsorted(np.sort(largest), np.abs(t) * (1 - 1e-3))
    return t, (as_large + 1) / (permutations + 1)


def _unexplained(values: np.ndarray, confounds: np.ndarray) -> np.ndarray:
    """Of unit length."""
    values = values - values.mean(axis=0, dtype=float)
    values -= confounds @ (confounds.T @ values)
    return values / np.maximum(np.linalg.norm(values, axis=0), 1e-30)


def _t(slopes: np.ndarray, freedom: int) -> np.ndarray:
    """From the slopes on the tested variable, and then on each confound."""
    return slopes[0] * np.sqrt(freedom / np.maximum(1 - (slopes**2).sum(axis=0), 1e-4))
