"""The model that a finished study leaves: JSON and plain arrays, with no pickle and no need of the training files."""

import shutil
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from brainkin import __version__
from brainkin.biomarkers.panel import Panel
from brainkin.errors import InputError
from brainkin.evaluation.design import Design
from brainkin.files import read_json, read_record, write_json, write_record
from brainkin.inputs.checked import Inputs
from brainkin.layout import Layout, ModelLayout
from brainkin.mri import preparation
from brainkin.mri.cache import Entry
from brainkin.mri.divergences import Divergences
from brainkin.mri.pairs import algorithms
from brainkin.mri.template import Template
from brainkin.settings import Mri, Settings
from brainkin.study.pairing import load_pairs

FORMAT_VERSION = 2


@dataclass(frozen=True)
class Imaging:
    scans: list[Entry]  # in the order of the model's divergences
    atlases: list[Entry]


def save_model(inputs: Inputs) -> None:
    """Each study's leading method, selected and tuned on all of its people. model.json is written last."""
    files = ModelLayout(inputs.layout.model)
    description = {
        "format_version": FORMAT_VERSION,
        "brainkin": __version__,
        "settings": inputs.settings.model_dump(mode="json"),
        "studies": {study: _fitted(inputs, study) for study in inputs.methods},
    }
    for study in inputs.methods:
        inputs.design(study).save(files.design(study))
    if inputs.panel:
        inputs.panel.save(files.panel)
    if "mri" in inputs.methods:
        _copy_imaging(inputs.layout, files)
        description["algorithms"] = _algorithms(inputs.mri)
    write_json(files.description, description)


def _fitted(inputs: Inputs, study: str) -> dict[str, Any]:
    method, cohort = inputs.methods[study][0], inputs.cohorts[study]
    return {
        "method": method,
        "choice": read_json(inputs.layout.final_choice(study)),
        "cross_validated": read_json(inputs.layout.summary)[study][method]["inductive"],
        "people": sorted(set(cohort.people.tolist())),
        "person_column": cohort.role_columns.get("person"),
    }


def _algorithms(mri: Mri) -> dict[str, Any]:
    """New scans must be measured exactly as the model's own were."""
    return algorithms(mri) | {"preparation": preparation.VERSION}


def _copy_imaging(layout: Layout, files: ModelLayout) -> None:
    pairs = load_pairs(layout)
    write_record(files.imaging, Imaging(pairs.entries, pairs.cache.atlases))
    shutil.copyfile(layout.divergences, files.divergences)
    files.scans.mkdir(exist_ok=True)
    for entry in pairs.entries + pairs.cache.atlases:
        pairs.cache.load(entry)  # Mends it, if it was damaged.
        shutil.copy(pairs.cache.folder / entry.file, files.scans)
    if pairs.template:
        pairs.template.save(files.template, pairs.mri.voxel_size)
        pairs.map_to_template(pairs.unmapped(np.arange(len(pairs.scans))))
        files.fields.mkdir(exist_ok=True)
        for path in map(pairs.template_route().fields_file, pairs.scans):
            shutil.copy(path, files.fields)


@dataclass(frozen=True)
class Model:
    files: ModelLayout
    description: dict[str, Any]

    @classmethod
    def load(cls, path: Path) -> "Model":
        """From a results folder, or from the model folder itself."""
        candidates = (ModelLayout(folder.absolute()) for folder in (path, Layout(path).model))
        files = next((files for files in candidates if files.description.exists()), None)
        if not files:
            raise InputError(f"{path} holds no model. Give the results of a finished study, or their `model` folder.")
        description = read_json(files.description)
        if description["format_version"] > FORMAT_VERSION:
            raise InputError(f"The model in {path} is from brainkin {description['brainkin']}. Upgrade to read it.")
        return cls(files, description)

    @cached_property
    def settings(self) -> Settings:
        return Settings.model_validate(self.description["settings"])

    @property
    def mri(self) -> Mri:
        assert self.settings.mri
        return self.settings.mri

    @property
    def studies(self) -> dict[str, dict[str, Any]]:
        return self.description["studies"]

    def design(self, study: str) -> Design:
        return Design.load(self.files.design(study))

    @cached_property
    def panel(self) -> Panel:
        return Panel.load(self.files.panel)

    @cached_property
    def divergences(self) -> Divergences:
        return Divergences.load(self.files.divergences)

    def imaging(self) -> Imaging:
        if self.description["algorithms"] != _algorithms(self.mri):
            raise InputError("This brainkin measures scans differently from the model's. Run the study again.")
        return read_record(self.files.imaging, Imaging)

    def template(self) -> Template | None:
        is_used = self.mri.registration.route == "template"
        return Template.load(self.files.template, self.mri.voxel_size) if is_used else None
