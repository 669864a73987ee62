"""Take the effect of covariates out of measurements. No class is needed to adjust a new row.

A regression that ignores the training classes takes a disease that goes with age or site for their effect, and removes
it. One that keeps the classes has errors that go with the class, and over many columns those add up to a pattern from
which a classifier reads the covariate back. So each slope lies between the two, by how clearly the classes differ.
"""

from dataclasses import dataclass

import numpy as np

from brainkin.learning.data import Features, Training

# From this many training rows, a covariate with many values also gets its square, since ageing is not linear.
CURVED_ROWS, CURVED_VALUES = 100, 10
SAMPLED_PAIRS = 100_000


@dataclass(frozen=True)
class Adjustment:
    terms: np.ndarray  # (row, term), for all rows
    classes: np.ndarray  # of the training rows, and −1 for the others

    @classmethod
    def of(cls, covariates: Features, train: np.ndarray, training: Training) -> Adjustment:
        """A missing covariate takes the training mean, and so does a category that no training row has, such as a new
        site. None is followed beyond the training range."""
        given, owners = covariates.values.copy(), covariates.feature_of_column
        for columns in (np.flatnonzero(owners == at) for at in np.flatnonzero(np.bincount(owners) > 1)):
            is_known = np.nansum(given[train][:, columns], axis=0) > 0
            given[np.ix_(given[:, columns] @ is_known == 0, columns)] = np.nan
        terms, classes = [np.zeros(len(given))], np.full(len(given), -1)
        for column in given.T:
            known = column[train][np.isfinite(column[train])]
            if len(values := np.unique(known)) > 1:
                z = np.nan_to_num((column.clip(values[0], values[-1]) - known.mean()) / known.std())
                terms += [z, z**2 - 1] if len(train) >= CURVED_ROWS and len(values) >= CURVED_VALUES else [z]
        classes[train] = training.classes
        return cls(np.column_stack(terms), classes)

    def regression(self, rows: np.ndarray) -> Regression:
        return Regression.of(self.terms[rows], self.classes[rows])

    def of_columns(self, values: np.ndarray) -> np.ndarray:
        """A column that the covariates explain wholly, such as one of them, becomes zero."""
        adjusted, is_usable = values.copy(), np.isfinite(values) & (self.classes >= 0)[:, None]
        patterns, pattern_of = np.unique(np.packbits(is_usable, axis=0), axis=1, return_inverse=True)
        for columns in (np.flatnonzero(pattern_of == at) for at in range(patterns.shape[1])):
            if len(rows := np.flatnonzero(is_usable[:, columns[0]])) > 1:
                known = values[np.ix_(rows, columns)]
                adjusted[:, columns] -= self.terms @ self.regression(rows).slopes(known, values.shape[1])
                adjusted[:, columns[adjusted[np.ix_(rows, columns)].std(axis=0) < 1e-6 * known.std(axis=0)]] = 0
        return adjusted

    def of_distances(self, distances: np.ndarray) -> np.ndarray:
        """(feature, row, row). A distance's logarithm is fitted on the gap between two people's terms and their sum."""
        train, terms, rng = np.flatnonzero(self.classes >= 0), self.terms, np.random.default_rng(0)
        first, second = rng.choice(train, (2, min(SAMPLED_PAIRS, 2 * len(train) ** 2)))
        first, second = first[first != second], second[first != second]
        design = np.hstack([np.abs(terms[first] - terms[second]), terms[first] + terms[second]])
        kinds = self.classes[first] * (self.classes.max() + 1) + self.classes[second]
        logs = np.log(np.maximum(distances[:, first, second], 1e-12))
        adjusted, slopes = distances.copy(), Regression.of(design, kinds).slopes(logs.T).T
        for own, of_gap, of_sum in zip(adjusted, *np.split(slopes, 2, axis=1), strict=True):
            fitted = sum(slope * np.abs(term[:, None] - term) for slope, term in zip(of_gap, terms.T, strict=True))
            own /= np.exp(fitted + np.add.outer(terms @ of_sum, terms @ of_sum))
        return adjusted


@dataclass(frozen=True)
class Regression:
    """Of any values on the terms. Each array maps the rows to something."""

    plain: np.ndarray  # to slopes
    within: np.ndarray  # to slopes with an intercept for each class
    of_terms: np.ndarray  # to an orthonormal basis of the terms and the constant
    of_classes: np.ndarray  # to one of what the classes add to those

    @classmethod
    def of(cls, terms: np.ndarray, classes: np.ndarray) -> Regression:
        members, ones = (classes[:, None] == np.unique(classes)).astype(float), np.ones((len(terms), 1))
        of_terms = _basis(np.hstack([ones, terms]))
        plain, within = (_estimator(_apart(terms, _basis(groups))) for groups in (ones, members))
        return cls(plain, within, of_terms.T, _basis(_apart(members, of_terms)).T)

    def slopes(self, values: np.ndarray, n_tried: int = 0) -> np.ndarray:
        """(…, term, value), from values as (…, row, value).

        The classes are kept as far as 1 − 1/F, with F over all the values together. If they are among `n_tried`
        separate measurements, one that stands out from so many keeps them too.
        """
        values = values - values.mean(axis=-2, keepdims=True)
        plain, within, by_terms, by_classes = (own.astype(values.dtype) @ values for own in vars(self).values())
        total, explained, between = ((part**2).sum(axis=-2, keepdims=True) for part in (values, by_terms, by_classes))
        spare = values.shape[-2] - len(self.of_terms) - len(self.of_classes)
        chance = np.maximum(total - explained - between, 1e-6 * total) * len(self.of_classes) / max(spare, 1)
        ratios = between / np.maximum(chance, 1e-30)
        kept = 1 - 1 / np.maximum(ratios.mean(axis=-1, keepdims=True), 1)
        if n_tried:
            kept = np.maximum(kept, 1 - (1 + 2 * np.log(n_tried)) / np.maximum(ratios, 1e-30))
        return plain + kept * (within - plain) * (spare > 0)


def _basis(columns: np.ndarray) -> np.ndarray:
    vectors, lengths, _ = np.linalg.svd(columns, full_matrices=False)
    return vectors[:, lengths > 1e-6]


def _apart(columns: np.ndarray, basis: np.ndarray) -> np.ndarray:
    return columns - basis @ (basis.T @ columns)


def _estimator(terms: np.ndarray) -> np.ndarray:
    vectors, lengths, directions = np.linalg.svd(terms, full_matrices=False)
    return directions.T * np.divide(1, lengths, out=np.zeros_like(lengths), where=lengths > 1e-6) @ vectors.T
