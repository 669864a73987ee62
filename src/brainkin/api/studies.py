"""Run a study, read its results as DataFrames, and use its model."""

import json
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from brainkin.errors import InputError
from brainkin.files import read_json, write_text
from brainkin.model import stored
from brainkin.model.classifying import classify
from brainkin.model.new_people import read_new_people
from brainkin.model.predictions import as_table
from brainkin.paths import Layout
from brainkin.pipeline.launch import launch
from brainkin.validation.scoring import validate

# These stay text, so that the id 0012 keeps its zeros and a class called NA is not missing.
TEXT_COLUMNS = (
    "participant_id",
    "true",
    "predicted",
    "class",
    "subset",
    "site",
    "neighbours",
    "neighbour_classes",
    "neighbour_weights",
    "neighbour_contributions",
)


@dataclass(frozen=True)
class Results:
    """A results folder, of a study or of a validation."""

    folder: Path

    @property
    def raw_summary(self) -> dict[str, Any]:
        """The whole of summary.json."""
        return read_json(Layout(self.folder).summary)

    @property
    def summary(self) -> pd.DataFrame:
        """One row for each study and method. Nested figures have dotted names, such as `within_site.auc`."""
        found = {(study, method): own for study, methods in self.raw_summary.items() for method, own in methods.items()}
        index = pd.MultiIndex.from_tuples(found, names=["study", "method"])
        return pd.json_normalize(list(found.values())).set_axis(index)

    @property
    def measures(self) -> pd.DataFrame:
        """One row for each scan."""
        return _read(Layout(self.folder).measures)

    @property
    def excluded(self) -> pd.DataFrame:
        """Who was left out, and why."""
        return _read(Layout(self.folder).excluded)

    def predictions(self, study: str | None = None) -> pd.DataFrame:
        """Every held-out prediction of one study, by default the first."""
        study = study or next(iter(self.raw_summary))
        if (of_validation := self.folder / "predictions.tsv").exists() and not Layout(self.folder).predictions(
            study
        ).exists():
            return (rows := _read(of_validation))[rows["study"] == study]
        return _read(Layout(self.folder).predictions(study))

    def table(self, name: str) -> pd.DataFrame:
        """One of the report's tables, such as `biomarkers_results`."""
        return _read(Layout(self.folder).table(name, "tsv"))


@dataclass(frozen=True)
class Model:
    """A study's saved model. Opening it runs nothing."""

    _model: stored.Model

    def predict(
        self, people: pd.DataFrame | str | Path, *, cores: int = 1, different_people: bool = False
    ) -> pd.DataFrame:
        """What `brainkin predict` writes. Paths of scans in a DataFrame must be absolute."""
        with tempfile.TemporaryDirectory() as scratch:
            found = read_new_people(self._model, _as_file(people, scratch), None, are_different=different_people)
            header, rows = as_table(classify(self._model, found, cores), self._model)
        return pd.DataFrame(rows, columns=header)

    def validate(self, cohort: pd.DataFrame | str | Path, out: str | Path, *, cores: int = 1) -> Results:
        """As `brainkin validate` does."""
        from brainkin.validation.report import write_validation

        with tempfile.TemporaryDirectory() as scratch:
            write_validation(validate(self._model, _as_file(cohort, scratch), cores), Path(out))
        return Results(Path(out))


def run_study(config: dict[str, Any] | str | Path, out: str | Path = "results", *, cores: int = 2) -> Results:
    """Run a config file, or the same as a dictionary whose paths start at the working directory."""
    with tempfile.TemporaryDirectory() as scratch:
        if isinstance(config, dict):
            content = config | {"folder": Path(config.get("folder", "")).absolute()}
            write_text(config := Path(scratch, "study.json"), json.dumps(content, default=str))
        launch(Path(config), Path(out), str(cores), [])
    return load_results(out)


def load_results(folder: str | Path) -> Results:
    """Open the folder that `run_study`, `brainkin run` or `brainkin validate` wrote."""
    if not Layout(Path(folder)).summary.exists():
        raise InputError(f"{folder} holds no summary.json. Give the results of a finished study.")
    return Results(Path(folder))


def load_model(folder: str | Path) -> Model:
    """From a results folder, or from its `model` folder."""
    return Model(stored.Model.load(Path(folder)))


def _as_file(people: pd.DataFrame | str | Path, scratch: str) -> Path:
    if not isinstance(people, pd.DataFrame):
        return Path(people)
    people.to_csv(path := Path(scratch, "DataFrame.csv"), index=any(people.index.names))
    return path


def _read(path: Path) -> pd.DataFrame:
    if not path.exists():
        others = ", ".join(sorted(own.stem for own in path.parent.glob("*.tsv")))
        raise InputError(f"These results have no {path.name}. They have: {others}.")
    rows = pd.read_csv(path, sep="\t", dtype=dict.fromkeys(TEXT_COLUMNS, str), keep_default_na=False, na_values=[""])
    return rows.replace(r"^'(?=[=+@-])", "", regex=True)  # The apostrophe is there only for spreadsheets.
