"""One small clean table, and ways to save and study it."""

import csv

import pytest

from brainkin.errors import InputError
from brainkin.studies.checking import read_inputs

HEADER = ["participant_id", "diagnosis", "sex", "Score", "Größe"]
ROWS = [
    [f"00{i + 10}", ("CN", "MCI", "AD")[i % 3], "FM"[i % 2], f"{1 + i * 7 % 11 / 8:.3f}", f"0.{i * 5 % 7 + 1}"]
    for i in range(24)
]


def read(folder, name="t.csv", features=("Score", "Größe", "sex"), biomarkers=None, **config):
    section = {"features": list(features), "methods": ["logistic"], "folds": 2, **(biomarkers or {})}
    return read_inputs({"participants": name, "biomarkers": section, **config}, folder)


def essence(inputs):
    cohort = inputs.cohorts["biomarkers"]
    return (
        cohort.ids.tolist(),
        cohort.class_names,
        cohort.classes.tolist(),
        inputs.panels["biomarkers"].features.values.tolist(),
    )


def save(path, rows=ROWS, header=HEADER, separator=",", cell=str, above="", encoding="utf-8", end="\n"):
    with path.open("w", encoding=encoding, newline="") as file:
        file.write(above)
        for row in [header, *rows]:
            csv.writer(file, delimiter=separator, lineterminator="").writerow(map(cell, row))
            file.write(end)
    return path


def edited(row, column, value):
    rows = [list(cells) for cells in ROWS]
    rows[row][HEADER.index(column)] = value
    return rows


def refusal(*arguments, **options):
    with pytest.raises(InputError) as error:
        read(*arguments, **options)
    return str(error.value)
