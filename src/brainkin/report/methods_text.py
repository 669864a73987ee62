"""A methods paragraph for each study, written from the run's settings, and the works that it cites."""

from brainkin import __version__
from brainkin.learning.search import EXHAUSTIVE_LIMIT
from brainkin.report.findings import Findings
from brainkin.report.narrative import listed
from brainkin.settings import Biomarkers, Mri, Registration

REFERENCES = {
    "Avants et al. 2008": "Symmetric diffeomorphic image registration with cross-correlation. "
    "Medical Image Analysis 12(1).",
    "Chawla et al. 2002": "SMOTE: synthetic minority over-sampling technique. "
    "Journal of Artificial Intelligence Research 16.",
    "Coifman and Lafon 2006": "Diffusion maps. Applied and Computational Harmonic Analysis 21(1).",
    "Davis et al. 2007": "Information-theoretic metric learning. Proceedings of ICML.",
    "Han et al. 2005": "Borderline-SMOTE: a new over-sampling method in imbalanced data sets learning. ICIC.",
    "Iglesias et al. 2011": "Classification of Alzheimer's disease using a self-smoothing operator. MICCAI.",
    "Stearns 1976": "On selecting features for pattern classifiers. "
    "3rd International Joint Conference on Pattern Recognition.",
    "Wang et al. 2013": "Multi-atlas segmentation with joint label fusion. IEEE TPAMI 35(3).",
    "the biomarker paper": "Feature selection in Alzheimer's biomarkers using kNN algorithm with SMOTE oversampling.",
}
ALIGNMENTS = {
    "affine": "aligned to the ICBM 2009a MNI template by a whole-brain affine transform (ANTsPy)",
    "rigid": "aligned to the ICBM 2009a MNI template by a whole-brain rigid transform (ANTsPy)",
    "centre": "translated to the centroid of their labels",
    "none": "taken as already aligned",
}
SAMPLINGS = {
    "smote": "SMOTE with 7 neighbours (Chawla et al. 2002)",
    "borderline_smote": "Borderline-SMOTE (Han et al. 2005)",
    "undersample": "random undersampling",
    "none": "no resampling",
}
COMPARISONS = {
    "sso_published": "SSO with the paper's printed kernels and unweighted votes",
    "knn": "the same neighbours without diffusion",
    "diffusion_maps": "diffusion maps (Coifman and Lafon 2006)",
    "itml": "information-theoretic metric learning (Davis et al. 2007)",
    "volumes": "class-weighted logistic regression on the structures' volumes",
    "age_sex": "class-weighted logistic regression on age and sex",
}


def paragraph(found: Findings) -> str:
    section, methods = found.inputs.section(found.study), found.inputs.methods[found.study]
    if isinstance(section, Biomarkers):
        sentences = _biomarkers(section, methods, len(found.inputs.panel.names) if found.inputs.panel else 0)
    elif found.study == "mri":
        sentences = _imaging(section) + _pairwise(section, methods)
    else:
        sentences = [
            "Each biomarker joined the MRI features in one SSO selection, through the same kernel on the absolute "
            "difference of z-scores. Each part was also selected alone, on the same people and folds."
        ]
    repeated = f", repeated {section.repeats} times" if section.repeats > 1 else ""
    sentences.append(
        f"Accuracy was estimated by stratified {section.folds}-fold cross-validation grouped by person"
        f"{repeated}, with seed {found.inputs.settings.seed}. "
        "Intervals come from resampling people within classes, conditional on the fitted models."
    )
    if any("p_value" in figures for figures in found.summary.values()):
        sentences.append("Permutation tests shuffled classes between people, and repeated the folds and all selection.")
    return " ".join([*sentences, f"The analysis used brainkin {__version__}."])


def cited(paragraphs: list[str]) -> dict[str, str]:
    return {
        key[0].upper() + key[1:]: work for key, work in REFERENCES.items() if any(key in text for text in paragraphs)
    }


def _imaging(mri: Mri) -> list[str]:
    sentences = [f"A sample of {mri.draw.per_class} people a class was drawn at random."] if mri.draw else []
    if mri.atlas_table:
        sentences.append("Structures were labelled by joint label fusion of registered atlases (Wang et al. 2013).")
    elif mri.segment:
        sentences.append("Structures were labelled by an external program.")
    return [
        *sentences,
        f"Scans were {ALIGNMENTS[mri.align]}, resampled to {mri.voxel_size:g} mm, and cropped to the structures "
        f"with a margin of {mri.margin:g} mm.",
        _registration(mri.registration),
        f"For each of {listed([name.replace('_', ' ') for name in mri.scheme])}, the features were the Dice overlap "
        "after aligning centroids, and the curvature and diffusion of the displacement field (Iglesias et al. 2011).",
    ]


def _registration(settings: Registration) -> str:
    engine = "ANTs SyN" if settings.engine == "ants" else "brainkin's implementation of SyN"
    how = f"by {engine} with local cross-correlation (Avants et al. 2008)"
    if settings.route == "direct":
        return f"Every pair of scans was registered {how}."
    template = "the study's own template" if settings.template else "the MNI template"
    return f"Every scan was registered to {template} {how}, and each pair's field was found by composition."


def _pairwise(mri: Mri, methods: list[str]) -> list[str]:
    sentences = []
    if "sso" in methods:
        sentences.append(
            "Divergences became affinities by a locally scaled Gaussian kernel, and were diffused by the "
            "self-smoothing operator (SSO), with its step p between 0 and 2. Held-out scans joined the diffusion "
            "without their labels, so the estimate is transductive."
        )
    if set(methods) - {"volumes", "age_sex"}:
        sentences.append(
            f"Each person was classified by the {mri.k} nearest training scans, with votes weighted by inverse "
            "class size. Features were chosen by plus-2-take-away-1 (Stearns 1976) on leave-one-out balanced "
            "accuracy within the training people."
        )
    if others := [COMPARISONS[method] for method in methods if method in COMPARISONS]:
        sentences.append(f"The same folds were used for {listed(others)}.")
    return sentences


def _biomarkers(settings: Biomarkers, methods: list[str], n_features: int) -> list[str]:
    search = "an exhaustive search" if n_features <= EXHAUSTIVE_LIMIT else "forward selection"
    votes = "distance-weighted kNN" if settings.weighted_votes else "kNN"
    descriptions = {
        "auto": "The tuned neighbour classifier imputed missing values by the training median. It scored "
        "combinations of scaling, Euclidean or discriminant metric, sampling, subset and k by their Brier score on "
        "ten inner splits, and the best combinations voted together.",
        "smote_knn": "Following the biomarker paper, complete rows were decimally scaled, given "
        f"{SAMPLINGS[settings.sampling]}, and classified by {votes}. Its subset, by {search}, and its odd k were "
        "chosen on ten stratified 80/20 splits inside the training rows.",
        "logistic": "The baseline was class-weighted logistic regression on z-scores, with median imputation.",
    }
    return [f"The study used {n_features} features.", *(descriptions[method] for method in methods)]
