"""The default for scans: grading, by where and how a brain resembles those of the training people."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from brainkin.config.settings import Settings
from brainkin.features.measurements import BrainMaps
from brainkin.learning.choices import Grading
from brainkin.learning.data import Prediction
from brainkin.methods.classifier import Classifier
from brainkin.methods.fold import Fold
from brainkin.methods.method import Method

if TYPE_CHECKING:
    from brainkin.learning.grading import Grader

GRADED_KINDS = ("grey_matter", "shift")
CITATIONS = {
    "Coupé et al. 2012": "Coupé P, Eskildsen SF, Manjón JV, et al. Scoring by nonlocal image patch estimator for "
    "early detection of Alzheimer's disease. NeuroImage: Clinical 2012; 1(1): 141–152."
}


def grader(fold: Fold, seed: int) -> Grader:
    """Of a fold whose first measurements are the maps."""
    from brainkin.learning.grading import Anatomy, Grader

    maps = fold.measurements[0]
    assert isinstance(maps, BrainMaps)
    views, anatomy = tuple(maps.values[kind] for kind in GRADED_KINDS), Anatomy(maps.space.is_place, maps.regions)
    return fold.once((Grader, seed), lambda: Grader(views, anatomy, fold.train, fold.training, seed, maps.adjustment))


@dataclass(frozen=True)
class GradedBrains(Classifier):
    seed: int

    choice_type = Grading

    def choose(self, fold: Fold, *, select: bool) -> Grading:
        return grader(fold, self.seed).calibrate()

    def predict(self, choice: Grading, fold: Fold) -> Prediction:
        return grader(fold, self.seed).predict(choice, fold.test)

    def training_shares(self, choice: Grading, fold: Fold) -> np.ndarray:
        from brainkin.learning.grading import shares_of

        return shares_of(choice, np.array(choice.training_scores))

    def without_each(self, choice: Grading, fold: Fold) -> dict[str, np.ndarray]:
        """A region is left out by leaving its places out of the sum."""
        from scipy.special import softmax

        maps, likeness = fold.measurements[0], self.likeness(choice, fold)
        assert isinstance(maps, BrainMaps)
        return {
            name: softmax(likeness[..., ~places].sum(axis=2), axis=1) for name, places in maps.named_regions.items()
        }

    def likeness(self, choice: Grading, fold: Fold) -> np.ndarray:
        """(test row, class, place): how much each place speaks for each class."""
        return grader(fold, self.seed).likeness(choice, fold.test)


def describe(settings: Settings, _: int) -> list[str]:
    also = ", both over the whole scan and around the labelled structures" if settings.mri_section.scheme else ""
    return [
        "For {methods}, the maps were cut into cubes of about 9 mm. Each person was scored by a vote of the most "
        "similar training people in each cube (grading; Coupé et al. 2012), and by ridge regression. Cubes counted "
        f"more where the training classes differed more{also}. The two scores were added, and calibrated by "
        "shrunken linear discriminant analysis on inner splits. Where those splits favoured it, only the grey matter "
        "of the cubes that differed most was used."
    ]


METHODS = [
    Method(
        study="mri",
        name="auto",
        title="Whole-brain grading (auto)",
        needs=("maps",),
        build=lambda settings: GradedBrains(settings.seed),
        describe=describe,
        citations=CITATIONS,
        fold_seconds=lambda rows, _: min(rows, 1000) * (1 + rows / 200) / 110,
    )
]
