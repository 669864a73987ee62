"""The neighbours that SSO starts from: its step p is 0."""

from brainkin.methods import pairwise, sso
from brainkin.methods.method import Method

METHODS = [
    Method(
        study="mri",
        name="knn",
        title="kNN without diffusion",
        needs=("divergences",),
        build=lambda settings: sso.Sso(settings.mri_section.k, (0.0,)),
        describe=lambda settings, _: [sso.KERNEL, pairwise.vote_and_selection(settings), pairwise.TRANSDUCTIVE],
        citations=pairwise.CITATIONS,
        least_people=pairwise.a_majority_of_k,
        fold_seconds=pairwise.seconds_at_120(0.01),
    )
]
