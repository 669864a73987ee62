"""The records of the MRI paper's methods, and of SSO on scans and biomarkers together."""

from collections.abc import Callable
from dataclasses import replace

from brainkin.config.settings import Settings
from brainkin.features.divergences import MRI_PAPER
from brainkin.methods.method import Ablation, Method
from brainkin.papers.mri.classifiers import STEPS, DiffusionMaps, Itml, PublishedSso, Sso

TIMES = (1, 2, 4, 8, 16)
CITATIONS = MRI_PAPER | {
    "Stearns 1976": "Stearns SD. On selecting features for pattern classifiers. "
    "3rd International Joint Conference on Pattern Recognition, 1976: 71–75.",
    "Coifman and Lafon 2006": "Coifman RR, Lafon S. Diffusion maps. "
    "Applied and Computational Harmonic Analysis 2006; 21(1): 5–30.",
    "Davis et al. 2007": "Davis JV, Kulis B, Jain P, Sra S, Dhillon IS. Information-theoretic metric learning. "
    "Proceedings of ICML 2007: 209–216.",
}
KERNEL = "For {methods}, distances became affinities by a locally scaled Gaussian kernel."
DIFFUSION = (
    "For {methods}, the affinities were diffused by the self-smoothing operator (Iglesias et al. 2011), with its step "
    "p chosen between 0 and 2."
)
TRANSDUCTIVE = "With {methods}, held-out scans took part without their classes, so the estimate is transductive."


def vote_and_selection(settings: Settings, *, balanced: bool = True) -> str:
    votes = "votes weighted by inverse class size" if balanced else "unweighted votes"
    return (
        f"For {{methods}}, each person was classified by the {settings.mri_section.k} nearest training scans, with "
        f"{votes}, and features were chosen by plus-2-take-away-1 (Stearns 1976) on leave-one-out "
        f"{'balanced ' if balanced else ''}accuracy within the training people."
    )


def a_majority_of_k(settings: Settings) -> dict[str, int]:
    k = settings.mri_section.k
    majority = max(k // 2 + 1, 2)
    return {f"k = {k} needs {majority}": majority}


def seconds_at_120(seconds: float) -> Callable[[int, int], float]:
    """A fold's cost, from what it is for the paper's 120 scans and 18 features. Large ones go by the cube."""
    return lambda rows, features: seconds * (rows / 120) ** 2 * (1 + rows / 1200) * (features / 18) ** 2


def _describe_fused(settings: Settings, n_features: int) -> list[str]:
    distance = "For {methods}, each biomarker was one feature, whose distance was the absolute difference of z-scores."
    return [distance, *_SSO.describe(settings, n_features)]


def _registers_pairs(mri_methods: list[str]) -> bool:
    """Beside `auto`, the fused SSO runs only where the pairs are registered anyway."""
    return "auto" not in mri_methods or bool(set(mri_methods) - {"auto", "volumes"})


_SSO = Method(
    study="mri",
    name="sso",
    title="SSO",
    needs=("divergences",),
    build=lambda settings: Sso(settings.mri_section.k, STEPS),
    describe=lambda settings, _: [KERNEL, DIFFUSION, vote_and_selection(settings), TRANSDUCTIVE],
    citations=CITATIONS,
    least_people=a_majority_of_k,
    fold_seconds=seconds_at_120(0.11),
    alone_seconds=lambda rows: 0.2 * (rows / 1000) ** 2,
    is_pairwise=True,
)
_FUSED = replace(_SSO, study="fused", runs_if=_registers_pairs)
_PART = replace(_FUSED, is_baseline=True, part_of="sso")

METHODS = [
    replace(_SSO, ablation=Ablation(method="knn", lacks="Diffusion", difference="SSO minus plain kNN")),
    replace(
        _SSO,
        name="sso_published",
        title="SSO as published",
        build=lambda settings: PublishedSso(settings.mri_section.k, STEPS),
        describe=lambda settings, _: [
            "For {methods}, distances became affinities by the kernels of Iglesias et al. 2011: a rescaled Dice "
            "overlap, and a Gaussian whose width is the variance of the divergences.",
            DIFFUSION,
            vote_and_selection(settings, balanced=False),
            TRANSDUCTIVE,
        ],
        fold_seconds=seconds_at_120(0.1),
    ),
    replace(
        _SSO,
        name="knn",
        title="kNN without diffusion",
        build=lambda settings: Sso(settings.mri_section.k, (0.0,)),
        describe=lambda settings, _: [KERNEL, vote_and_selection(settings), TRANSDUCTIVE],
        fold_seconds=seconds_at_120(0.01),
    ),
    replace(
        _SSO,
        name="diffusion_maps",
        title="Diffusion maps",
        build=lambda settings: DiffusionMaps(settings.mri_section.k, TIMES),
        describe=lambda settings, _: [
            KERNEL,
            "For {methods}, scans were compared by their diffusion distance (Coifman and Lafon 2006), with its time "
            "chosen from 1, 2, 4, 8 and 16.",
            vote_and_selection(settings),
            TRANSDUCTIVE,
        ],
        fold_seconds=seconds_at_120(0.05),
        alone_seconds=lambda rows: 0.6 * (rows / 1000) ** 2.8,
    ),
    replace(
        _SSO,
        name="itml",
        title="ITML",
        build=lambda settings: Itml(settings.mri_section.k, settings.seed),
        describe=lambda settings, _: [
            "For {methods}, a metric over each pair's scaled divergences was found by information-theoretic metric "
            "learning (Davis et al. 2007).",
            vote_and_selection(settings),
        ],
        alone_seconds=lambda _: 0,
        fold_seconds=lambda rows, features: (1.5 + 0.15 * (rows / 120) ** 2) * (features / 18) ** 2,
    ),
    replace(_FUSED, title="SSO on both parts", needs=("divergences", "biomarkers"), describe=_describe_fused),
    replace(_PART, name="mri_alone", title="MRI alone (SSO)"),
    replace(
        _PART, name="biomarkers_alone", title="Biomarkers alone (SSO)", needs=("biomarkers",), describe=_describe_fused
    ),
]
