"""One person is never on both sides of a fold."""

import numpy as np
import pytest
from ordinary_tables import false_alarm, studied

from brainkin.config.reading import parse_config
from brainkin.errors import InputError
from brainkin.tables.reading import read_table

FEATURES = [f"f{at}" for at in range(6)]
PERSON, VISIT = np.divmod(np.arange(180), 3)


def visits(noise=0.15, **columns):
    """Simulated: sixty people whose features say nothing of their class, and repeat from visit to visit."""
    rng = np.random.default_rng(0)
    values = (rng.normal(size=(60, 6))[PERSON] + rng.normal(0, noise, (180, 6))).round(3)
    named = {"participant_id": rng.permutation(180) + 1000, "diagnosis": np.where(PERSON % 2, "AD", "CN")}
    return named | dict(zip(FEATURES, values.T, strict=True)) | columns


def ids(form):
    return {"participant_id": [form.format(p=p, v=v, letter="abc"[v]) for p, v in zip(PERSON, VISIT, strict=True)]}


def settling_line(error):
    return parse_config(str(error.value).rpartition("add `")[2].partition("`")[0], None)


@pytest.mark.parametrize(
    "columns",
    [
        {"record_id": PERSON + 1},
        {"Nummer": PERSON * 37 % 61},
        {"code": [f"K{p * 7919 % 1000}" for p in PERSON]},
        ids("sub-{p:02}_ses-{v:02}"),
        ids("P{p}{letter}"),
        ids("{p:03}-{v}"),
        ids("m{v}_P{p}"),
        ids("site1/{p}/2020-0{v}-15"),
    ],
    ids=lambda columns: str(next(iter(columns.values()))[4]),
)
def test_visits_are_grouped_by_whatever_names_the_person(tmp_path, columns):
    inputs = studied(tmp_path, visits(**columns), FEATURES)
    assert len(set(inputs.cohorts["biomarkers"].people)) == 60
    assert "visits of 60 people" in inputs.notes[0]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (visits(), "near-cop"),
        (visits(0), "copies or near-copies"),
        (visits(0.8, code=PERSON * 37 % 61), r"set `columns: \{person: code\}`"),
    ],
)
def test_visits_that_cannot_be_grouped_for_certain_are_refused_and_can_be_settled(tmp_path, table, message):
    with pytest.raises(InputError, match=message) as error:
        studied(tmp_path, table, FEATURES)
    assert len(set(studied(tmp_path, table, FEATURES, **settling_line(error)).cohorts["biomarkers"].people)) == 180


def test_a_single_copied_row_is_found(tmp_path):
    table = {name: np.append(values[::3], values[30]) for name, values in visits().items()}
    table["participant_id"][-1] = 9999
    with pytest.raises(InputError, match="and 9999") as error:
        studied(tmp_path, table, FEATURES)
    assert settling_line(error)["confirmed"]["different_people"] == [[str(table["participant_id"][10]), "9999"]]
    studied(tmp_path, table, FEATURES, **settling_line(error))


@pytest.mark.parametrize("hidden", [False, True])
def test_real_visits_without_their_person_column(real_data, tmp_path, hidden):
    table, features = read_table(real_data / "tables/oasis_longitudinal.csv"), ["Age", "EDUC", "SES", "eTIV", "nWBV"]
    columns = {name: table[name].cells for name in features} | {"diagnosis": table["Group"].cells}
    columns["participant_id"] = np.random.default_rng(0).permutation(373) if hidden else table["MRI ID"].cells
    select = {"diagnosis": ["Nondemented", "Demented"]}
    if hidden:
        with pytest.raises(InputError, match="near-copy"):
            studied(tmp_path, columns, features, select=select)
    else:
        assert len(set(studied(tmp_path, columns, features, select=select).cohorts["biomarkers"].people)) == 136


@pytest.mark.parametrize(
    "numbers", [np.arange(1, 61), np.arange(60) * 10 + 500, np.random.default_rng(0).permutation(70)[:60]]
)
def test_a_row_number_is_not_a_feature(tmp_path, numbers):
    table = {name: values[::3] for name, values in visits().items()} | {"No": numbers}
    with pytest.raises(InputError, match="Column No only numbers the rows") as error:
        studied(tmp_path, table, {"all_except": []})
    studied(tmp_path, table, {"all_except": []}, **settling_line(error))


def test_ordinary_tables_raise_few_false_alarms(tmp_path):
    alarms = [message for seed in range(2000, 2200) if (message := false_alarm(tmp_path, seed))]
    assert len(alarms) <= 4, alarms
