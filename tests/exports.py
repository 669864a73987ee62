"""One simulated table of markers, to be exported in many ways, and a user who follows each piece of advice."""

import re

import numpy as np
import pandas as pd
import pytest
from snakemake.utils import update_config

from brainkin.config.reading import parse_config
from brainkin.errors import InputError
from brainkin.studies.checking import read_inputs

MARKERS = ["abeta", "tau", "volume"]


def markers(n=60, seed=0):
    rng, ill = np.random.default_rng(seed), np.arange(n) % 2
    values = rng.normal([900, 250, 7], [120, 40, 0.6], (n, 3)) + np.outer(ill, [-150, 50, -0.5])
    named = {"participant_id": [f"S{seed}{at:03}" for at in range(n)], "diagnosis": np.where(ill, "AD", "CN")}
    return pd.DataFrame(named | dict(zip(MARKERS, values.round(2).T, strict=True)))


def study(folder, table, features=MARKERS, advice=None, **config):
    """`table` is a DataFrame, the text of a CSV file, or the name of a file in the folder."""
    if not isinstance(table, str) or "\n" in table:
        (folder / "t.csv").write_text(table if isinstance(table, str) else table.to_csv(index=False))
        table = "t.csv"
    content = {
        "participants": table,
        "biomarkers": {"features": features, "methods": ["logistic"], "folds": 2},
        **config,
    }
    update_config(content, advice or {})
    return read_inputs(content, folder)


def numbers(inputs):
    """All that decides a study's figures."""
    cohort, found = inputs.cohorts["biomarkers"], inputs.studies["biomarkers"]
    panel = inputs.panels["biomarkers"].of(cohort.ids)
    values = np.nan_to_num(panel.features.values, nan=-1e9).tolist()
    return (
        panel.names,
        values,
        cohort.classes.tolist(),
        found.outcome.positive,
        inputs.design("biomarkers").folds.tolist(),
    )


def people_in(inputs):
    return len(inputs.cohorts["biomarkers"]), len(set(inputs.cohorts["biomarkers"].people))


def lines_in(message):
    return [parse_config(line, None) for line in re.findall(r"`(\w+: [^`]+)`", message)]


def after_each_advice(folder, table, cause, *arguments, **config):
    """The study under each config line that its refusal offers, in turn."""
    with pytest.raises(InputError, match=cause) as error:
        study(folder, table, *arguments, **config)
    return [study(folder, table, *arguments, advice=line, **config) for line in lines_in(error.value.problems[0])]
