"""A methods paragraph for each study, from the settings and from what each feature set and method says of itself."""

from brainkin import __version__
from brainkin.features.registry import feature_sets
from brainkin.mri.preparation import description
from brainkin.report.findings import Findings
from brainkin.wording import listed

CITATIONS = {
    "DeLong et al. 1988": "DeLong ER, DeLong DM, Clarke-Pearson DL. Comparing the areas under two or more correlated "
    "receiver operating characteristic curves: a nonparametric approach. Biometrics 1988; 44(3): 837–845."
}


def paragraph(found: Findings) -> str:
    """Its lines are on the data, the methods and the evaluation."""
    study, settings = found.study, found.settings
    if study.name == "mri":
        mri = settings.mri_section
        sentences = [f"A sample of {mri.draw.per_class} people a class was drawn at random."] if mri.draw else []
        sentences += description.sentences(mri, found.scans)
        sentences += [sentence for name in study.feature_sets for sentence in feature_sets()[name].describe(settings)]
    elif study.name == "biomarkers":
        sentences = [f"The study used {len(study.features)} features."]
    else:
        sentences = ["The study took the people who had both a scan and biomarkers."]
    sentences.append(f"The classes were {listed(study.class_names)}.")
    if study.is_adjusted:
        sentences.append(
            f"Measurements were adjusted for {listed(settings.covariates)} by regression in each training set, "
            "which kept the training classes in the model as far as they differed clearly. No held-out person's class "
            "was used."
        )
    repeated = f", repeated {study.repeats} times" if study.repeats > 1 else ""
    sentences += [
        "\n",
        *_of_methods(found),
        "\n",
        f"Accuracy was estimated by stratified {study.folds}-fold cross-validation grouped by person{repeated}, with "
        f"seed {settings.seed}{' and the same folds for every method' if study.methods[1:] else ''}. "
        "The 95% intervals are Wilson's, on an effective number of people that allows for visits, repeats and the "
        "dependence between folds. For the AUC, that number follows from DeLong's variance (DeLong et al. 1988).",
        f"The threshold for {settings.clinical.aim[1]:.0%} {settings.clinical.aim[0]} was set in each training set.",
    ]
    if study.sites_left_out:
        sentences.append("The analysis was repeated with each site left out of training in turn.")
    if study.name == "mri" and "maps" in study.feature_sets:
        sentences.append(
            "Each class was compared with the first on maps smoothed by 8 mm, by t-tests. The error rate "
            "over all voxels and maps was held at 5% by 1,000 permutations of the largest t, and over classes by "
            "Bonferroni's method."
        )
    if any(summary.p_value for summary in found.summary.values()):
        sentences.append("Permutation tests shuffled classes between people, and repeated the folds and all selection.")
    return " ".join([*sentences, f"The analysis used brainkin {__version__}."])


def references(studies: list[Findings]) -> dict[str, str]:
    """The works that the paragraphs cite."""
    works, text = description.CITATIONS | CITATIONS, " ".join(map(paragraph, studies))
    for study in (found.study for found in studies):
        for name in study.feature_sets:
            works |= feature_sets()[name].citations
        for name in study.methods:
            works |= study.method(name).citations
    return dict(sorted((key[0].upper() + key[1:], work) for key, work in works.items() if key in text))


def _of_methods(found: Findings) -> list[str]:
    """A sentence that several methods share is said once."""
    titles: dict[str, list[str]] = {}
    for method in map(found.study.method, found.study.methods):
        for sentence in method.describe(found.settings, len(found.study.features)):
            titles.setdefault(sentence, []).append(f"“{method.title}”")
    return [sentence.replace("{methods}", listed(sharing)) for sentence, sharing in titles.items()]
