"""A methods paragraph for each study, from the settings and from what each feature set and method says of itself."""

from brainkin import __version__
from brainkin.common.wording import counted, listed, said
from brainkin.config.settings import allowed
from brainkin.features.registry import feature_sets
from brainkin.mri.preparation import description
from brainkin.report.evidence import Evidence
from brainkin.report.findings import Findings
from brainkin.report.sections import sections_of
from brainkin.tables.cells import canonical

MOST_VALUES = 8
CITATIONS = {
    "DeLong et al. 1988": "DeLong ER, DeLong DM, Clarke-Pearson DL. Comparing the areas under two or more correlated "
    "receiver operating characteristic curves: a nonparametric approach. Biometrics 1988; 44(3): 837–845.",
    "Winkler et al. 2014": "Winkler AM, Ridgway GR, Webster MA, Smith SM, Nichols TE. Permutation inference for the "
    "general linear model. NeuroImage 2014; 92: 381–397.",
}


def paragraph(found: Findings) -> str:
    """Its lines are on the data, the methods and the evaluation."""
    study, settings = found.study, found.settings
    sentences = [selection(found)]
    if study.name == "mri":
        mri = settings.mri_section
        sentences += [f"A sample of {mri.draw.per_class} people a class was drawn at random."] if mri.draw else []
        sentences += description.sentences(mri, found.scans)
        sentences += [sentence for name in study.feature_sets for sentence in feature_sets()[name].describe(settings)]
    elif study.name == "biomarkers":
        sentences += [f"The study used {counted(len(study.features), 'feature')}."]
    else:
        sentences += ["The study took the people who had both a scan and biomarkers."]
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
        f"seed {settings.seed}{' and the same folds for every method' if study.methods[1:] else ''}.",
        *sections_of(study.outcome).evaluation(found),
    ]
    if any(map(settings.permutations_of, study.methods)):
        sentences.append("Permutation tests shuffled classes between people, and repeated the folds and all selection.")
    return " ".join([*sentences, f"The analysis used brainkin {__version__}."])


def selection(found: Evidence) -> str:
    """The rules that chose the people, and how many rows they left."""
    settings, design, names = (
        found.settings,
        found.design,
        {found.study.role_columns.get(role) for role in ("id", "person")},
    )
    conditions = [*settings.select.items(), *(pair for join in settings.join for pair in join.select.items())]
    rules = [
        f"{name} was among {len(rule):,} listed values"
        if isinstance(rule, list)
        and (len(rule) > MOST_VALUES or canonical(name) in {canonical(own) for own in names if own})
        else f"{name} was {allowed(rule)}"
        for name, rule in conditions
    ]
    reasons, people = found.left_out, len(found.first_rows)
    return said(
        rules and f"Rows were selected in which {listed(rules)}.",
        sections_of(found.study.outcome).outcome(found),
        reasons
        and f"Of {len(design.ids) + reasons.total():,} rows, {reasons.total():,} were left out"
        f" ({'; '.join(f'{count:,} {reason}' for reason, count in reasons.most_common())}).",
        f"{people:,} people of the classes {listed(list(found.class_sizes))} were studied"
        f"{f', in {len(design.ids):,} rows' if len(design.ids) > people else ''}.",
    )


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
