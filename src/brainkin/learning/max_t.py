"""Tests of one difference between two groups in many columns, corrected by permutations of the largest statistic.

The statistic is Welch's t, with each group's own variance and degrees of freedom (Winkler et al. 2014). Groups that
differ in spread are not exchangeable, so each residual is divided by its group's spread, and after the permutation
takes that of its new group. That keeps the skew of the values too, which flips of sign would lose.
"""

from dataclasses import dataclass

import numpy as np

COLUMNS_AT_ONCE, PRODUCT_ROWS = 1_000, 400
LEAST_VARIANCE = 1e-5  # of a group, as a share of the whole


def max_t_test(
    is_other: np.ndarray, values: np.ndarray, confounds: np.ndarray, permutations: int, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """Each column's t, and its two-sided p. `confounds` are orthonormal, and have means of zero."""
    n, test = len(is_other), _Welch.of(is_other, confounds)
    orders = np.random.default_rng(seed).permuted(np.tile(np.arange(n), (permutations, 1)), axis=1)
    batches = np.array_split(orders, 1 + permutations * len(test.maps) // PRODUCT_ROWS)
    shuffled = [test.maps.astype(np.float32)[:, batch] for batch in batches]
    (t, z), largest = np.empty((2, values.shape[1])), np.zeros(permutations)
    for columns in (slice(at, at + COLUMNS_AT_ONCE) for at in range(0, len(t), COLUMNS_AT_ONCE)):
        residuals = _unexplained(values[:, columns], confounds)
        t[columns], z[columns] = (own[0] for own in test.statistics(test.maps[:, None], residuals, np.ones((2, 1))))
        spreads, errors = (own.astype(np.float32) for own in test.standardised(residuals))
        nulls = [test.statistics(own, errors, spreads)[1].max(axis=1) for own in shuffled]
        largest = np.maximum(largest, np.concatenate(nulls))
    return t, (permutations - np.searchsorted(np.sort(largest), z) + 1) / (permutations + 1)


@dataclass(frozen=True)
class _Welch:
    """Each group's residual sum of squares follows from a few sums over its rows, and so from one matrix product."""

    groups: np.ndarray  # (group, row)
    design: np.ndarray  # (term, row): orthonormal, with the tested term first

    @classmethod
    def of(cls, is_other: np.ndarray, confounds: np.ndarray) -> _Welch:
        n, groups = len(is_other), np.array([1.0 - is_other, 1.0 * is_other])
        return cls(groups, np.vstack([_unexplained(groups[1, :, None], confounds).T, np.full(n, n**-0.5), confounds.T]))

    @property
    def maps(self) -> np.ndarray:
        """To each group's parts of the slopes, and last to the second group's sum."""
        return np.vstack([*(self.design * group for group in self.groups), self.groups[1]])

    @property
    def freedoms(self) -> np.ndarray:
        return np.maximum(self.groups @ (1 - (self.design**2).sum(axis=0)), 1e-9)

    def standardised(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each group's spread, and the residuals with a mean square of one in each group."""
        residuals = values - self.design.T @ (self.design @ values)
        lengths = np.sqrt(np.maximum(self.groups @ residuals**2, LEAST_VARIANCE))
        sizes = self.groups.sum(axis=1, keepdims=True)
        return lengths / np.sqrt(self.freedoms[:, None]), residuals / (self.groups.T @ (lengths / np.sqrt(sizes)))

    def statistics(self, maps: np.ndarray, values: np.ndarray, spreads: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """As (permutation, column): t, and the square of the normal deviate that is as rare."""
        sums = maps[:-1].reshape(-1, len(values)) @ values
        parts = sums.reshape(2, len(self.design), maps.shape[1], -1) * spreads[:, None, None]
        slopes, second, freedoms = parts[0] + parts[1], maps[-1] @ values**2, self.freedoms.tolist()
        variances = []
        for at, squares in enumerate([(values**2).sum(axis=0) - second, second]):
            overlap = (self.design * self.groups[at] @ self.design.T).astype(values.dtype)
            fitted = np.einsum("spc,spc->pc", slopes, 2 * parts[at] - np.tensordot(overlap, slopes, 1))
            unexplained = np.maximum(squares * spreads[at] ** 2 - fitted, LEAST_VARIANCE)
            variances.append(unexplained * (overlap[0, 0] / freedoms[at]))
        variance = variances[0] + variances[1]
        freedom = variance**2 / (variances[0] ** 2 / freedoms[0] + variances[1] ** 2 / freedoms[1])
        t = slopes[0] / np.sqrt(variance)
        return t, np.maximum(freedom - 0.5, 0) * np.log1p(t**2 / freedom)  # Wallace 1959


def _unexplained(values: np.ndarray, confounds: np.ndarray) -> np.ndarray:
    """Of unit length."""
    values = values - values.mean(axis=0, dtype=float)
    values -= confounds @ (confounds.T @ values)
    return values / np.maximum(np.linalg.norm(values, axis=0), 1e-30)
