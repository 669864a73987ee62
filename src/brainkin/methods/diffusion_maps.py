"""Nearest neighbours by diffusion distance, which the MRI paper compares with SSO."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from brainkin.methods import pairwise, sso
from brainkin.methods.method import Method

if TYPE_CHECKING:
    from brainkin.learning.pairwise import Nearness

TIMES = (1, 2, 4, 8, 16)
CITATION = {
    "Coifman and Lafon 2006": "Coifman RR, Lafon S. Diffusion maps. "
    "Applied and Computational Harmonic Analysis 2006; 21(1): 5–30."
}


@dataclass(frozen=True)
class DiffusionMaps(pairwise.DiffusionClassifier):
    def nearness(self) -> Nearness:
        from brainkin.learning.pairwise import diffusion_nearness

        return diffusion_nearness


METHODS = [
    Method(
        study="mri",
        name="diffusion_maps",
        title="Diffusion maps",
        needs=("divergences",),
        build=lambda settings: DiffusionMaps(settings.mri_section.k, TIMES),
        describe=lambda settings, _: [
            sso.KERNEL,
            "For {methods}, scans were compared by their diffusion distance (Coifman and Lafon 2006), with its time "
            "chosen from 1, 2, 4, 8 and 16.",
            pairwise.vote_and_selection(settings),
            pairwise.TRANSDUCTIVE,
        ],
        citations=pairwise.CITATIONS | CITATION,
        least_people=pairwise.a_majority_of_k,
        fold_seconds=pairwise.seconds_at_120(0.05),
        alone_seconds=lambda rows: 0.6 * (rows / 1000) ** 2.8,
    )
]
