"""A saved model: JSON and plain arrays, with no pickle and no need of the training files. Opening one runs nothing."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from brainkin.common.files import as_record, intact, read_arrays, read_json, read_record
from brainkin.common.paths import Layout, ModelLayout
from brainkin.config.settings import Mri, Settings
from brainkin.errors import InputError
from brainkin.evaluation.design import Design
from brainkin.features.measurements import Measurements, Panel
from brainkin.features.registry import feature_sets, scan_features, table_features
from brainkin.methods.classifier import Classifier
from brainkin.methods.method import Method
from brainkin.methods.registry import find_method
from brainkin.model import earlier_formats
from brainkin.mri import preparation, segmentation
from brainkin.mri.maps.space import Space
from brainkin.mri.preparation.records import ScanIndex
from brainkin.outcomes.outcome import FittedStudy, Outcome
from brainkin.outcomes.registry import AnyFittedStudy

FORMAT_VERSION = 5


@dataclass(frozen=True)
class Description:
    format_version: int
    brainkin: str
    settings: Settings
    studies: dict[str, AnyFittedStudy]
    algorithms: dict[str, Any] = field(default_factory=dict)
    aliases: dict[str, list[str]] = field(default_factory=dict)  # the training people's other ids, by column
    id_column: str | None = None


def scan_algorithms(settings: Settings, needs: list[str]) -> dict[str, Any]:
    """New scans must be measured exactly as the model's own were."""
    used = [feature_set for name, feature_set in scan_features().items() if name in needs]
    if not used:
        return {}
    versions = {"preparation": preparation.VERSION}
    if settings.mri_section.for_model(needs).atlas_table:
        versions["segmentation"] = segmentation.VERSION
    return versions | {key: value for feature_set in used for key, value in feature_set.algorithms(settings).items()}


@dataclass(frozen=True)
class Model:
    files: ModelLayout
    description: Description

    @classmethod
    def load(cls, path: Path) -> Model:
        """From a results folder, or from the model folder itself."""
        candidates = (ModelLayout(path.absolute()), Layout(path.absolute()).model)
        files = next((files for files in candidates if files.description.exists()), None)
        if not files:
            raise InputError(f"{path} holds no model. Give the results of a finished study, or their `model` folder.")
        with intact(files.description):
            content = read_json(files.description)
            if content["format_version"] > FORMAT_VERSION:
                raise InputError(f"The model in {path} is from brainkin {content['brainkin']}. Upgrade to read it.")
            if content["format_version"] < 2:
                raise InputError(f"The model in {path} is from before brainkin 0.2.0. Run its study again.")
            return cls(files, as_record(earlier_formats.described(content), Description))

    @property
    def settings(self) -> Settings:
        return self.description.settings

    @property
    def studies(self) -> dict[str, FittedStudy]:
        return self.description.studies

    @property
    def outcome(self) -> Outcome:
        """Its studies share it."""
        return next(iter(self.studies.values())).outcome

    @property
    def has_ids(self) -> bool:
        """False if the study's table had no id column, so that its rows were only numbered."""
        return any(study.person_column for study in self.studies.values()) or not all(
            name.isdecimal() for study in self.studies for name in self.design(study).ids.tolist()
        )

    @property
    def is_simulated(self) -> bool:
        return bool(self.design(next(iter(self.studies))).is_simulated)

    def method(self, study: str) -> Method:
        return find_method(study, self.studies[study].method, self.outcome.kind)

    def fitted(self, study: str) -> tuple[Classifier, Any]:
        """The classifier, and what it chose."""
        classifier = self.method(study).build(self.settings)
        with intact(self.files.description):
            return classifier, as_record(self.studies[study].choice, classifier.choice_type)

    def needs_of(self, study: str) -> list[str]:
        """The method's feature sets, followed by the covariates if it adjusts for any."""
        return [*self.method(study).needs, *["covariates"] * bool(self.settings.covariates)]

    @cached_property
    def needs(self) -> list[str]:
        return list(dict.fromkeys(name for study in self.studies for name in self.needs_of(study)))

    @property
    def mri(self) -> Mri | None:
        """How it prepares new scans, if it takes any."""
        return self.settings.mri_section.for_model(self.needs) if scan_features().keys() & set(self.needs) else None

    @cached_property
    def panels(self) -> dict[str, Panel]:
        """The training people's values in the feature sets that come from tables."""
        found = {name: self.measurements(name) for name in self.needs if name in table_features()}
        return {name: values for name, values in found.items() if isinstance(values, Panel)}

    @cached_property
    def space(self) -> Space:
        return Space.of_arrays(read_arrays(self.files.measurements("maps"), "template", "start", "voxel_size"))

    def design(self, study: str) -> Design:
        return Design.load(self.files.design(study))

    def measurements(self, feature_set: str) -> Measurements:
        if self.description.format_version == 2:
            return earlier_formats.measurements_of_format_2(self.files, feature_set)
        return feature_sets()[feature_set].form.load(self.files.measurements(feature_set))

    def scan_index(self) -> ScanIndex:
        if not scan_algorithms(self.settings, self.needs).items() <= self.description.algorithms.items():
            raise InputError("This brainkin measures scans differently from the model's. Run the study again.")
        return read_record(self.files.scan_index, ScanIndex)
