"""The biomarker paper's method: decimal scaling, SMOTE, and kNN with a search over subsets and k."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from brainkin.config.settings import Settings
from brainkin.learning.data import Prediction
from brainkin.learning.folds import LEAST_FOR_SMOTE, LEAST_TO_VALIDATE
from brainkin.methods.classifier import Classifier
from brainkin.methods.fold import Fold, complete_rows
from brainkin.methods.method import Method
from brainkin.papers.search import BACKWARD_LIMIT, EXHAUSTIVE_LIMIT, SCREENED, UNSCREENED_LIMIT

if TYPE_CHECKING:
    from brainkin.papers.biomarkers.smote_knn import SmoteKnn

RANKED = "smote_knn"
SAMPLINGS = {
    "smote": "SMOTE with 7 neighbours (Chawla et al. 2002)",
    "borderline_smote": "Borderline-SMOTE (Han et al. 2005)",
    "undersample": "random undersampling",
    "none": "no resampling",
}
CITATIONS = {
    "the biomarker paper": "Feature selection in Alzheimer's biomarkers using kNN algorithm with SMOTE oversampling.",
    "Chawla et al. 2002": "Chawla NV, Bowyer KW, Hall LO, Kegelmeyer WP. SMOTE: synthetic minority over-sampling "
    "technique. Journal of Artificial Intelligence Research 2002; 16: 321–357.",
    "Han et al. 2005": "Han H, Wang WY, Mao BH. Borderline-SMOTE: a new over-sampling method in imbalanced data sets "
    "learning. ICIC 2005: 878–887.",
}


@dataclass(frozen=True)
class SubsetAndK:
    features: list[str]
    k: int


@dataclass(frozen=True)
class SampledKnn(Classifier):
    sampling: str
    weighted_votes: bool
    seed: int
    k: int | None = None  # By default it is chosen.

    transforms = (complete_rows,)
    choice_type = SubsetAndK

    @property
    def is_balanced(self) -> bool:  # type: ignore[override]
        return self.sampling != "none"

    def learner(self, fold: Fold) -> SmoteKnn:
        """As in the paper, the range of k follows from the rows before any split."""
        from brainkin.papers.biomarkers.smote_knn import SmoteKnn, odd_ks

        ks = (self.k,) if self.k else odd_ks(int(fold.panel.is_complete.sum()))
        return SmoteKnn(ks, self.sampling, self.weighted_votes, self.seed)

    def choose(self, fold: Fold, *, select: bool) -> SubsetAndK:
        subset, k = self.learner(fold).choose(fold.panel.features.rows(fold.train), fold.training, subsets=select)
        return SubsetAndK([fold.panel.names[feature] for feature in subset], k)

    def predict(self, choice: SubsetAndK, fold: Fold) -> Prediction:
        values = fold.panel.features.only(map(fold.panel.names.index, choice.features)).values
        return self.learner(fold).predict(values[fold.train], fold.training, values[fold.test], choice.k)


def build(settings: Settings) -> SampledKnn:
    return SampledKnn(settings.biomarker_section.sampling, settings.biomarker_section.weighted_votes, settings.seed)


def _describe(settings: Settings, n_features: int) -> list[str]:
    section = settings.biomarker_section
    search = "an exhaustive search" if n_features <= EXHAUSTIVE_LIMIT else "forward selection"
    if n_features > UNSCREENED_LIMIT:
        search += f" among the {SCREENED} features that best parted the training classes"
    votes = "distance-weighted kNN" if section.weighted_votes else "kNN"
    return [
        "For {methods}, following the biomarker paper, complete rows were decimally scaled, given "
        f"{SAMPLINGS[section.sampling]}, and classified by {votes}. Its subset, by {search}, and its odd k were "
        "chosen on ten stratified 80/20 splits inside the training rows."
    ]


def _least_people(settings: Settings) -> dict[str, int]:
    sampling = settings.biomarker_section.sampling
    least = LEAST_FOR_SMOTE if "smote" in sampling else LEAST_TO_VALIDATE
    return {f"`smote_knn` with `sampling: {sampling}` needs {least}": least}


def _notes(n_features: int) -> list[str]:
    notes = {
        EXHAUSTIVE_LIMIT: f"With {n_features:,} features, more than {EXHAUSTIVE_LIMIT}, the exhaustive ranking of "
        "subsets gives way to the wrapper searches.",
        BACKWARD_LIMIT: f"With more than {BACKWARD_LIMIT} features, backward elimination is not run.",
        UNSCREENED_LIMIT: f"With more than {UNSCREENED_LIMIT:,} features, the searches take the {SCREENED} that "
        "best part the training classes.",
    }
    return [note for limit, note in notes.items() if n_features > limit]


METHODS = [
    Method(
        study="biomarkers",
        name=RANKED,
        title="SMOTE with kNN",
        needs=("biomarkers",),
        build=build,
        describe=_describe,
        citations=CITATIONS,
        least_people=_least_people,
        notes=_notes,
        is_baseline=True,
        ranks_subsets=True,
        fold_seconds=lambda rows, features: (0.1 + rows / 500) * min(2 ** min(features, 10) / 256, 4),
    )
]
