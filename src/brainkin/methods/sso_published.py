"""SSO as the MRI paper prints it: its own kernels, unweighted votes, and tuning for plain accuracy."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from brainkin.methods import pairwise, sso
from brainkin.methods.method import Method

if TYPE_CHECKING:
    from brainkin.learning.pairwise import Nearness


@dataclass(frozen=True)
class PublishedSso(pairwise.DiffusionClassifier):
    is_balanced = False

    def nearness(self) -> Nearness:
        from brainkin.learning.pairwise import smoothed_as_published

        return smoothed_as_published


METHODS = [
    Method(
        study="mri",
        name="sso_published",
        title="SSO as published",
        needs=("divergences",),
        build=lambda settings: PublishedSso(settings.mri_section.k, sso.STEPS),
        describe=lambda settings, _: [
            "For {methods}, distances became affinities by the kernels of Iglesias et al. 2011: a rescaled Dice "
            "overlap, and a Gaussian whose width is the variance of the divergences.",
            sso.DIFFUSION,
            pairwise.vote_and_selection(settings, balanced=False),
            pairwise.TRANSDUCTIVE,
        ],
        citations=pairwise.CITATIONS,
        least_people=pairwise.a_majority_of_k,
        fold_seconds=pairwise.seconds_at_120(0.1),
        alone_seconds=lambda rows: 0.07 * (rows / 1000) ** 2,
    )
]
