"""The model that a finished study leaves: JSON and plain arrays, with no pickle and no path to the training data."""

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
from brainkin.files import read_json, write_json
from brainkin.imaging.volume import Volume
from brainkin.mri.divergences import Divergences
from brainkin.settings import Settings
from brainkin.study.classifiers import usable_rows
from brainkin.study.experiments import load_experiment, training_of
from brainkin.study.imaging import load_atlases, load_pairs
from brainkin.study.inputs import Inputs
from brainkin.subsets import ALL

FORMAT_VERSION = 1


def save_model(inputs: Inputs) -> None:
    """Each study's leading method, selected and tuned on all of its people. model.json is written last."""
    layout, folder, summary, studies = inputs.layout, inputs.layout.model, read_json(inputs.layout.summary), {}
    folder.mkdir(parents=True, exist_ok=True)
    for study, (method, *_) in inputs.methods.items():
        classifier, design = load_experiment(inputs.settings, layout, study, method, ALL)
        rows = usable_rows(classifier, np.arange(len(design.ids)))
        design.save(folder / f"{study}.npz")
        studies[study] = {
            "method": method,
            "choice": classifier.choose(rows, training_of(design, rows)),
            "cross_validated": summary[study][method]["inductive"],
            "people": sorted(set(inputs.cohorts[study].people.tolist())),
            "person_column": inputs.cohorts[study].role_columns.get("person"),
        }
    if inputs.panel:
        inputs.panel.save(folder / "panel.npz")
    imaging = _copy_imaging(inputs, folder) if "mri" in studies else {}
    settings = inputs.settings.model_dump(mode="json")
    description = {"format_version": FORMAT_VERSION, "brainkin": __version__, "settings": settings, "studies": studies}
    write_json(folder / "model.json", description | imaging)


def _copy_imaging(inputs: Inputs, folder: Path) -> dict[str, Any]:
    pairs, atlases = load_pairs(inputs.layout), load_atlases(inputs.layout)
    shutil.copyfile(inputs.layout.divergences, folder / "divergences.npz")
    (folder / "scans").mkdir(exist_ok=True)
    for entry in pairs.entries + atlases:
        shutil.copyfile(pairs.cache / entry["file"], folder / "scans" / entry["file"])
    if pairs.template:
        Volume(pairs.template.image, pairs.template.box.affine(pairs.mri.voxel_size)).save(folder / "template.nii.gz")
        pairs.map_to_template(pairs.unmapped(np.arange(len(pairs.digests))))
        (folder / "fields").mkdir(exist_ok=True)
        for name in (f"fields/{digest}.npz" for digest in pairs.digests):
            shutil.copyfile(pairs.store.folder / name, folder / name)
    return {"scans": pairs.entries, "atlases": atlases, "algorithms": pairs.algorithms}


@dataclass(frozen=True)
class Model:
    folder: Path
    description: dict[str, Any]

    @classmethod
    def load(cls, path: Path) -> "Model":
        """From a results folder, or from the model folder itself."""
        folder = path if (path / "model.json").exists() else path / "model"
        if not (folder / "model.json").exists():
            raise InputError(
                f"{path} holds no model. Give the results folder of a finished study, or its `model` folder."
            )
        description = read_json(folder / "model.json")
        if description["format_version"] > FORMAT_VERSION:
            raise InputError(f"The model in {folder} is from brainkin {description['brainkin']}. Upgrade to read it.")
        return cls(folder.absolute(), description)

    @cached_property
    def settings(self) -> Settings:
        return Settings.model_validate(self.description["settings"])

    @property
    def studies(self) -> dict[str, dict[str, Any]]:
        return self.description["studies"]

    def design(self, study: str) -> Design:
        return Design.load(self.folder / f"{study}.npz")

    @cached_property
    def panel(self) -> Panel:
        return Panel.load(self.folder / "panel.npz")

    @cached_property
    def divergences(self) -> Divergences:
        return Divergences.load(self.folder / "divergences.npz")
