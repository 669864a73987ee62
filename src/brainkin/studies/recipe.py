"""All that a job needs to run one method on one subset, besides the measurements."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from brainkin.evaluation.headline import Question
from brainkin.features.measurements import Measurements, Panel
from brainkin.features.registry import feature_sets
from brainkin.methods.classifier import Classifier, Experiment


@dataclass(frozen=True, kw_only=True)
class Recipe:
    classifier: Classifier
    needs: tuple[str, ...]  # feature sets
    narrowed: list[str]  # those of them that a subset narrows
    chosen: list[str] | None  # the subset's features, unless it is all of them
    search: bool  # among those
    is_adjusted: bool
    question: Question | None  # if it is the study's headline
    baseline: str | None  # the feature set that the headline is combined with

    def experiment(self, files: Mapping[str, Any], ids: np.ndarray) -> Experiment:
        """`files` are by feature set."""
        measurements = [
            self._narrowed(name, feature_sets()[name].form.load(files[name]).of(ids)) for name in self.needs
        ]
        covariates = Panel.load(files["covariates"]).of(ids) if self.is_adjusted else None
        return Experiment(self.classifier, measurements, self.search, covariates)

    def asked(self, files: Mapping[str, Any], ids: np.ndarray) -> Question | None:
        if self.question and self.baseline:
            return replace(self.question, baseline=Panel.load(files[self.baseline]).of(ids))
        return self.question

    def _narrowed(self, name: str, values: Measurements) -> Measurements:
        if self.chosen is None or name not in self.narrowed:
            return values
        return values.only(
            [at for at, own in enumerate(values.names) if feature_sets()[name].is_chosen(own, self.chosen)]
        )
