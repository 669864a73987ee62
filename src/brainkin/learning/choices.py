"""What each kind of classifier chooses inside the training rows. Folds and models store these."""

from dataclasses import dataclass


@dataclass(frozen=True)
class NoChoice:
    pass


@dataclass(frozen=True)
class Setting:
    scaling: str
    sampling: str
    size: int  # how many features, in stepwise order
    shrinkage: float | None = None


Member = tuple[Setting, int]  # with its k


@dataclass(frozen=True)
class Committee:
    committee: list[Member]


@dataclass(frozen=True)
class Grading:
    gains: list[float]  # of the vote and of the ridge
    slopes: list[list[float]]  # from scores to logits
    intercepts: list[float]
    training_scores: list[list[float]]  # each from a fit that did not see its person
    covariate_slopes: list[list[float]] | None = None  # of the scores, on the terms of the adjustment
    is_focal: bool = False  # which weighting of the places


@dataclass(frozen=True)
class GradedCommittee:
    """For scans and biomarkers together."""

    grading: Grading
    committee: list[Member]
