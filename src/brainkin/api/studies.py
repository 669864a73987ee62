"""Run a study, read its results as DataFrames, and use its model."""

import json
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from brainkin.common.files import digest, read_json, write_text
from brainkin.common.paths import Layout
from brainkin.errors import InputError
from brainkin.model import stored
from brainkin.model.classifying import classify
from brainkin.model.new_people import read_new_people
from brainkin.model.predictions import as_table
from brainkin.pipeline.launch import launch
from brainkin.validation.scoring import validate

SCAN_COLUMNS = ("t1w", "labels", "mask")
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
    """A results folder. Tables are DataFrames."""

    folder: Path

    def __repr__(self) -> str:
        return f"<Results in {self.folder}>"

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
        """Held-out predictions, by default of the first study."""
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

    def __repr__(self) -> str:
        methods = ", ".join(f"{study} by {fitted.method}" for study, fitted in self._model.studies.items())
        return f"<Model: {methods}>"

    def predict(
        self, people: pd.DataFrame | str | Path, *, cores: int = 1, different_people: bool = False
    ) -> pd.DataFrame:
        """What `brainkin predict` writes, sorted by id."""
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
    """Run a config file, or a dictionary whose paths start at the working directory."""
    with tempfile.TemporaryDirectory() as scratch:
        if isinstance(config, dict):
            content = _with_files(config, Path(out, "inputs").absolute()) | {
                "folder": Path(config.get("folder", "")).absolute()
            }
            write_text(config := Path(scratch, "study.json"), json.dumps(content, default=str))
        launch(Path(config), Path(out), str(cores), [])
    return load_results(out)


def load_results(folder: str | Path) -> Results:
    """Open a study's or a validation's results."""
    if not Layout(Path(folder)).summary.exists():
        raise InputError(f"{folder} holds no summary.json. Give the results of a finished study.")
    return Results(Path(folder))


def load_model(folder: str | Path) -> Model:
    """From a results folder, or its `model` folder."""
    return Model(stored.Model.load(Path(folder)))


def _as_file(people: pd.DataFrame | str | Path, scratch: str) -> Path:
    if not isinstance(people, pd.DataFrame):
        return Path(people)
    scans = {name: people[name].map(_from_working_directory) for name in SCAN_COLUMNS if name in people}
    write_text(path := Path(scratch, "DataFrame.csv"), _as_text(people.assign(**scans)))
    return path


def _from_working_directory(cell: Any) -> Any:
    return Path(cell).absolute() if isinstance(cell, str | Path) and Path(cell).is_file() else cell


def _with_files(content: Any, folder: Path) -> Any:
    """Each DataFrame becomes a file that outlives the call, since jobs read it. Its name follows from its content."""
    if isinstance(content, pd.DataFrame):
        text = _as_text(content)
        if not (path := folder / f"DataFrame-{digest(text)[:12]}.csv").exists():
            write_text(path, text)
        return path
    if isinstance(content, dict):
        return {key: _with_files(value, folder) for key, value in content.items()}
    return [_with_files(own, folder) for own in content] if isinstance(content, list | tuple) else content


def _as_text(frame: pd.DataFrame) -> str:
    return frame.to_csv(index=any(frame.index.names))


def _read(path: Path) -> pd.DataFrame:
    if not path.exists():
        others = ", ".join(sorted(own.stem for own in path.parent.glob("*.tsv")))
        raise InputError(f"These results have no {path.name}. They have: {others}.")
    rows = pd.read_csv(path, sep="\t", dtype=dict.fromkeys(TEXT_COLUMNS, str), keep_default_na=False, na_values=[""])
    return rows.replace(r"^'(?=[=+@-])", "", regex=True)  # The apostrophe is there only for spreadsheets.
