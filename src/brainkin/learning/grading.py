"""Grading: a person's score for each class, from where and how their brain resembles those of the training people.

Two scores are added. One is a vote of neighbours at each place, and the other is ridge regression on the same patches.
Both are sums over training people, and sums over places, so a prediction can be told either way.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, cached_property

import numpy as np
from scipy import ndimage
from scipy.special import softmax

from brainkin.learning.adjustment import Adjustment
from brainkin.learning.choices import Grading
from brainkin.learning.data import Prediction, Training, inverse_class_sizes
from brainkin.learning.explanation import by_pulls
from brainkin.learning.folds import validation_splits
from brainkin.learning.resemblance import Patches

# Past this, a sample stands for the training rows, so that time and memory grow only with the rows to classify.
LIBRARY_ROWS = 1_000
QUERIES_AT_ONCE = 2_000
# Places are ranked by how much the classes differ there, and weigh 1/√rank. No one place is trusted on its own.
FIRST_RANK = 8
# Under that broad weighting, a loss of tissue in one structure drowns in the noise of all other places. The focal one
# takes only the first view's best places, by 1/rank. It must explain held-out people better by this log-likelihood.
FOCAL_PLACES, FOCAL_PENALTY = 150, 1
WEIGHTINGS = (False, True)  # whether each is focal
PRIOR_PEOPLE = 10  # of each class
NEIGHBOURING_PLACES = 0.6  # the Gaussian that pools the evidence of adjacent places


@dataclass(frozen=True)
class Anatomy:
    is_place: np.ndarray  # on a grid, whose true cells are each view's places in order
    regions: np.ndarray  # (region, place): each is ranked on its own, and all count equally. The narrowest is last


@dataclass(frozen=True)
class Grader:
    views: tuple[np.ndarray, ...]
    anatomy: Anatomy
    train: np.ndarray  # rows of the views
    training: Training
    seed: int
    adjustment: Adjustment | None = None

    @cached_property
    def library(self) -> np.ndarray:
        """Positions in `train`. A sample takes the classes in turn, so that a rare one is kept whole."""
        shuffled, classes = np.random.default_rng(self.seed).permutation(len(self.train)), self.training.classes
        turns = np.empty(len(classes), int)
        for number in np.unique(classes):
            members = shuffled[classes[shuffled] == number]
            turns[members] = np.arange(len(members))
        return np.sort(np.argsort(turns, kind="stable")[:LIBRARY_ROWS])

    @cached_property
    def _known(self) -> Training:
        return self.training.rows(self.library)

    @cached_property
    def _patches(self) -> Patches:
        return Patches(self.views, self.train[self.library], self.adjustment)

    @cached_property
    def place_weights(self) -> np.ndarray:
        """(broad or focal, place)."""
        return self._weigh([np.arange(len(self.library))])[:, 0]

    @cached_property
    def _products(self) -> Callable[[bool], np.ndarray]:
        patches, weights = self._patches, self.place_weights
        return cache(lambda is_focal: patches.library_products(weights[int(is_focal)]))

    def calibrate(self) -> Grading:
        known = self._known
        splits = validation_splits(known.people, known.classes, self.seed)
        parts = self._refitted_parts(splits[: len(splits) // 2]) if self.adjustment else self._inner_parts(splits)
        fits = (self._fitted(own, is_focal) for own, is_focal in zip(parts, WEIGHTINGS, strict=True))
        grading, scores = max(
            fits, key=lambda fit: _log_likelihood(fit[0], fit[1], known) - FOCAL_PENALTY * fit[0].is_focal
        )
        everyones, others = (
            np.empty((len(self.train), known.n_classes)),
            np.setdiff1d(np.arange(len(self.train)), self.library),
        )
        everyones[self.library], everyones[others] = scores, self.scores(grading, self.train[others])
        return replace(grading, training_scores=everyones.tolist())

    def _fitted(self, parts: np.ndarray, is_focal: bool) -> tuple[Grading, np.ndarray]:
        """With the library's held-out scores."""
        gains = 1 / np.maximum(np.sqrt(parts.var(axis=1).sum(axis=1)), 1e-12)
        gains /= np.sqrt(np.tensordot(gains, parts, 1).var(axis=0).sum()) or 1
        scores = np.tensordot(gains, parts, 1)
        # Adjusted maps still hold a trace of the covariates, which many voxels add up. So the scores lose it too.
        rows = self._patches.library
        drift = (self.adjustment.regression(rows).within @ scores).tolist() if self.adjustment else None
        scores = scores - self._drift(drift, rows)
        slopes, intercepts = _discriminant(scores, self._known)
        return Grading(gains.tolist(), slopes.tolist(), intercepts.tolist(), [], drift, is_focal), scores

    def _inner_parts(self, splits: list[tuple[np.ndarray, np.ndarray]]) -> np.ndarray:
        """(broad or focal, the vote or the ridge, library row, class).

        Resemblance uses no class, so one pass serves all the splits.
        """
        known, parts = self._known, np.zeros((len(WEIGHTINGS), 2, len(self.library), self.training.n_classes))
        for own, weights in zip(parts, self._weigh([inner for inner, _ in splits]), strict=True):
            found = self._patches.weighted(self._patches.library, weights, known.people[:, None] == known.people)
            for (inner, held), votes, products in zip(splits, found.votes, found.products, strict=True):
                pulls = _pulls(votes[held][:, inner], products[held][:, inner], products[inner][:, inner])
                own[:, held] += pulls @ _contrasts(known.rows(inner)) / 2
        return parts

    def _refitted_parts(self, splits: list[tuple[np.ndarray, np.ndarray]]) -> np.ndarray:
        """The same, with the adjustment fitted again in each split, so that held rows are like new ones."""
        rows, parts = self._patches.library, np.zeros((len(WEIGHTINGS), 2, len(self.library), self.training.n_classes))
        for inner, held in splits:
            own = replace(self, train=rows[inner], training=self._known.rows(inner))
            parts[:, :, held] = [
                own._both_pulls(rows[held], is_focal) @ _contrasts(own.training) for is_focal in WEIGHTINGS
            ]
        return parts

    def _both_pulls(self, rows: np.ndarray, is_focal: bool) -> np.ndarray:
        found = self._patches.weighted(rows, self.place_weights[[int(is_focal)]])
        return _pulls(found.votes[0], found.products[0], self._products(is_focal))

    def pulls(self, grading: Grading, rows: np.ndarray) -> np.ndarray:
        """(row, library row): how strongly each library row draws the row towards its own class."""
        pulls = np.empty((len(rows), len(self.library)), np.float32)
        for batch in (slice(at, at + QUERIES_AT_ONCE) for at in range(0, len(rows), QUERIES_AT_ONCE)):
            pulls[batch] = np.tensordot(grading.gains, self._both_pulls(rows[batch], grading.is_focal), 1)
        return pulls

    def scores(self, grading: Grading, rows: np.ndarray, pulls: np.ndarray | None = None) -> np.ndarray:
        pulls = self.pulls(grading, rows) if pulls is None else pulls
        return pulls @ _contrasts(self._known) - self._drift(grading.covariate_slopes, rows)

    def _drift(self, slopes: list[list[float]] | None, rows: np.ndarray) -> np.ndarray:
        """The part of the rows' scores that goes with their covariates."""
        return self.adjustment.terms[rows] @ slopes if self.adjustment and slopes else np.zeros(1)

    def predict(self, grading: Grading, rows: np.ndarray) -> Prediction:
        pulls = self.pulls(grading, rows)
        shares = shares_of(grading, self.scores(grading, rows, pulls))
        return by_pulls(shares, pulls, _contrasts(self._known) @ grading.slopes, self.library, self.training.classes)

    def likeness(self, grading: Grading, rows: np.ndarray) -> np.ndarray:
        """(row, class, place): each place's part in the logits. The softmax of their sum is the prediction."""
        contrasts, weights = _contrasts(self._known), self.place_weights[int(grading.is_focal)]
        duals = np.linalg.solve(_penalised(self._products(grading.is_focal)), contrasts)
        found = np.zeros((self._patches.n_places, len(rows), self.training.n_classes))
        for places, some, local in self._patches.local(rows, weights > 0):
            scores = grading.gains[0] * local.votes @ contrasts + grading.gains[1] * local.products @ duals
            scores -= self._drift(grading.covariate_slopes, rows[some])
            found[places, some] = weights[places, None, None] * (scores @ np.array(grading.slopes) + grading.intercepts)
        return found.reshape(len(self.views), -1, *found.shape[1:]).sum(axis=0).transpose(1, 2, 0)

    def _weigh(self, subsets: list[np.ndarray]) -> np.ndarray:
        """(broad or focal, subset, place), from the classes of each subset of the library alone."""
        contrasts = np.zeros((len(subsets), self.training.n_classes, len(self.library)))
        for own, rows in zip(contrasts, subsets, strict=True):
            own[:, rows] = _contrasts(self._known.rows(rows)).T
        separations = np.split(self._patches.separations(contrasts), len(self.views), axis=1)
        evidence = np.hstack([_standing_out(view, self.anatomy.is_place) for view in separations])
        weights, regions = np.zeros((len(WEIGHTINGS), *evidence.shape)), self.anatomy.regions
        for region in np.tile(regions, len(self.views)):
            own = region / np.sqrt(_ranks(evidence, region) + FIRST_RANK)
            weights[0] += own / np.linalg.norm(own, axis=1, keepdims=True)
        ranks = _ranks(evidence[:, : regions.shape[1]], regions[-1])
        weights[1, :, : regions.shape[1]] = regions[-1] * (ranks < FOCAL_PLACES) / (ranks + FIRST_RANK)
        return weights / weights.sum(axis=2, keepdims=True)


def _ranks(evidence: np.ndarray, region: np.ndarray) -> np.ndarray:
    return np.where(region, -evidence, np.inf).argsort(kind="stable").argsort()


def _log_likelihood(grading: Grading, scores: np.ndarray, training: Training) -> float:
    """With the classes counted equally."""
    own = shares_of(grading, scores)[np.arange(len(scores)), training.classes]
    weights = inverse_class_sizes(training.classes, training.n_classes)[training.classes]
    return float(len(scores) * weights @ np.log(np.maximum(own, 1e-6)))


def shares_of(grading: Grading, scores: np.ndarray) -> np.ndarray:
    return softmax(scores @ np.array(grading.slopes) + grading.intercepts, axis=1)


def _contrasts(training: Training) -> np.ndarray:
    """(row, class): multiplied by this, a value for each row gives each class's mean less the mean of those."""
    members = np.eye(training.n_classes)[training.classes]
    means = members / np.maximum(members.mean(axis=0), 1e-9)
    return (means - means.mean(axis=1, keepdims=True)) * members.any(axis=0)


def _discriminant(scores: np.ndarray, training: Training) -> tuple[np.ndarray, np.ndarray]:
    """Slopes and intercepts from scores to logits, by linear discriminant analysis with equal priors.

    It starts from the belief that each class scores highest on its own score, and departs from that, as a class between
    two others needs, only as far as the people allow. A free fit to a few people often learns the reverse.
    """
    members, ideal = np.eye(training.n_classes)[training.classes], np.eye(training.n_classes) - 1 / training.n_classes
    averaging = members / np.maximum(members.sum(axis=0), 1)
    means, trust = averaging.T @ scores, members.sum(axis=0).min() / (members.sum(axis=0).min() + PRIOR_PEOPLE)
    residuals, centre = scores - means[training.classes], means.mean(axis=0)
    scatter = residuals.T * averaging.mean(axis=1) @ residuals
    scatter = trust * scatter + (1 - trust) * np.eye(len(means)) * max(scatter.trace(), 0.1) / (len(means) - 1)
    gap = np.vdot(means - centre, ideal) / np.vdot(ideal, ideal)
    means = max(gap, len(scores) ** -0.5) * ideal + trust * (means - centre - gap * ideal)
    slopes = np.linalg.solve(scatter, means.T)
    return slopes, -centre @ slopes - (means @ slopes).diagonal() / 2


def _standing_out(separations: np.ndarray, is_place: np.ndarray) -> np.ndarray:
    """Robust z-scores among one view's places. The cube root makes a share of variance nearly normal."""
    grid = np.zeros((len(separations) + 1, *is_place.shape))
    grid[:, is_place] = np.vstack([np.cbrt(separations), np.ones(separations.shape[1])])
    pooled = ndimage.gaussian_filter(grid, NEIGHBOURING_PLACES, mode="constant", axes=(1, 2, 3))[:, is_place]
    pooled = pooled[:-1] / pooled[-1]
    pooled -= np.median(pooled, axis=1, keepdims=True)
    return pooled / np.maximum(np.median(np.abs(pooled), axis=1, keepdims=True), 1e-9)


def _pulls(votes: np.ndarray, products: np.ndarray, known: np.ndarray) -> np.ndarray:
    """(the vote or the ridge, query, known row). Each query's pulls sum to zero."""
    means = known.mean(axis=0) - known.mean()
    products, known = (part - part.mean(axis=1, keepdims=True) - means for part in (products, known))
    shares = votes / np.maximum(votes.sum(axis=1, keepdims=True), 1e-30)
    return np.stack([shares - 1 / len(known), np.linalg.solve(_penalised(known), products.T).T])


def _penalised(products: np.ndarray) -> np.ndarray:
    """The ridge's penalty is the mean of the diagonal, so it has no setting."""
    return products + (products.diagonal().mean() or 1) * np.eye(len(products))
