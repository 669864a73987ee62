"""Nearest neighbours after the self-smoothing operator, with a locally scaled kernel and balanced votes."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from brainkin.config.settings import Settings
from brainkin.learning.choices import Selection
from brainkin.learning.data import Prediction
from brainkin.methods import pairwise
from brainkin.methods.fold import Fold
from brainkin.methods.method import Method

if TYPE_CHECKING:
    from brainkin.learning.pairwise import Nearness

STEPS = tuple(step / 10 for step in range(21))
MOST_DONE_EXACTLY = 100
KERNEL = "For {methods}, distances became affinities by a locally scaled Gaussian kernel."
DIFFUSION = (
    "For {methods}, the affinities were diffused by the self-smoothing operator (Iglesias et al. 2011), with its step "
    "p chosen between 0 and 2."
)


@dataclass(frozen=True)
class Sso(pairwise.DiffusionClassifier):
    def nearness(self) -> Nearness:
        from brainkin.learning.pairwise import smoothed

        return smoothed

    def estimate_each_alone(self, choice: Selection, fold: Fold) -> Prediction | None:
        from brainkin.learning import one_at_a_time

        if len(fold.train) <= MOST_DONE_EXACTLY:
            return None
        divergences = pairwise.Distances.of(fold).among(choice.features, fold.train, fold.test)
        return one_at_a_time.predict(choice.parameter, divergences, self.vote(fold))


def build(settings: Settings) -> Sso:
    return Sso(settings.mri_section.k, STEPS)


def describe(settings: Settings, _: int) -> list[str]:
    return [KERNEL, DIFFUSION, pairwise.vote_and_selection(settings), pairwise.TRANSDUCTIVE]


METHODS = [
    Method(
        study="mri",
        name="sso",
        title="SSO",
        needs=("divergences",),
        build=build,
        describe=describe,
        citations=pairwise.CITATIONS,
        least_people=pairwise.a_majority_of_k,
        fold_seconds=pairwise.seconds_at_120(0.11),
    )
]
