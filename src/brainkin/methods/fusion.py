"""The fused study: scans and biomarkers together, by `auto`, and each part alone on the same people."""

from dataclasses import dataclass, replace

import numpy as np

from brainkin.config.settings import Settings
from brainkin.features.measurements import Panel
from brainkin.learning.choices import Committee, GradedCommittee, Grading
from brainkin.learning.data import Prediction
from brainkin.methods import auto, grading
from brainkin.methods.classifier import NO_ROWS, Classifier
from brainkin.methods.fold import Fold


@dataclass(frozen=True)
class GradedNeighbours(Classifier):
    """The biomarkers' `auto`, with the scan's grading as one more feature."""

    seed: int

    choice_type = GradedCommittee

    def choose(self, fold: Fold, *, select: bool) -> GradedCommittee:
        calibration = grading.grader(fold, self.seed).calibrate()
        found = self._neighbours.choose(self._scored(calibration, replace(fold, test=NO_ROWS)), select=select)
        return GradedCommittee(calibration, found.committee)

    def predict(self, choice: GradedCommittee, fold: Fold) -> Prediction:
        return self._neighbours.predict(Committee(choice.committee), self._scored(choice.grading, fold))

    def training_shares(self, choice: GradedCommittee, fold: Fold) -> np.ndarray:
        scored = self._scored(choice.grading, replace(fold, test=NO_ROWS))
        return self._neighbours.training_shares(Committee(choice.committee), scored)

    def without_each(self, choice: GradedCommittee, fold: Fold) -> dict[str, np.ndarray]:
        return self._neighbours.without_each(Committee(choice.committee), self._scored(choice.grading, fold))

    @property
    def _neighbours(self) -> auto.TunedNeighbours:
        return auto.TunedNeighbours(self.seed)

    def _scored(self, calibration: Grading, fold: Fold) -> Fold:
        """The scores sum to zero, so the first class needs no column."""
        biomarkers, grader = fold.measurements[1], grading.grader(fold, self.seed)
        assert isinstance(biomarkers, Panel)
        scores = np.full((len(biomarkers.ids), fold.training.n_classes), np.nan)
        scores[fold.train], scores[fold.test] = (
            calibration.training_scores,
            grader.scores(calibration, fold.test),
        )
        return replace(fold, measurements=[biomarkers.beside("MRI grading", scores[:, 1:] - scores[:, :1])])


def _describe_auto(settings: Settings, n_features: int) -> list[str]:
    joined = "For {methods}, that score, taken from inner splits for the training people, joined the biomarkers."
    return [*grading.describe(settings, n_features), joined, *auto.METHODS[0].describe(settings, n_features)]


def _grades(mri_methods: list[str]) -> bool:
    return "auto" in mri_methods


_AUTO = replace(auto.METHODS[0], study="fused", runs_if=_grades)

METHODS = [
    replace(
        _AUTO,
        title="Grading and biomarkers (auto)",
        needs=("maps", "biomarkers"),
        build=lambda settings: GradedNeighbours(settings.seed),
        describe=_describe_auto,
        citations=grading.CITATIONS,
        fold_seconds=lambda rows, _: grading.METHODS[0].fold_seconds(rows, 0) + _AUTO.fold_seconds(rows, 8),
    ),
    replace(
        grading.METHODS[0], study="fused", runs_if=_grades, name="auto_mri", title="MRI alone (auto)", is_baseline=True
    ),
    replace(_AUTO, name="auto_biomarkers", title="Biomarkers alone (auto)", is_baseline=True),
]
