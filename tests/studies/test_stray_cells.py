"""Cells and rows that do not belong in their table, and the people who are left out of a study."""

import numpy as np
import openpyxl
import pytest
from helpers import write_rows
from ordinary_tables import studied

from brainkin.config.reading import parse_config
from brainkin.errors import InputError
from brainkin.features.measurements import Panel
from brainkin.model.predictions import assess
from brainkin.studies.checking import read_inputs

FEATURES = ["abeta", "tau", "hippocampus", "score", "crp"]


def markers():
    """Simulated."""
    rng, ill = np.random.default_rng(1), np.arange(80) % 2
    values = [
        rng.normal(1000 - 200 * ill, 130).round(),
        rng.normal(280 + 60 * ill, 50).round(1),
        rng.normal(3.6 - 0.4 * ill, 0.35).round(3),
        rng.poisson(4 + 3 * ill),
        rng.lognormal(0.5, 1, 80).round(2),
    ]
    columns = {"participant_id": [f"P{at:03}" for at in range(80)], "diagnosis": np.where(ill, "AD", "CN")}
    return {
        name: np.array(column, object) for name, column in (columns | dict(zip(FEATURES, values, strict=True))).items()
    }


def with_cells(column, rows, values):
    table = markers()
    table[column][rows] = values(table[column][rows]) if callable(values) else values
    return table


def as_text(folder, change, name="t.csv", separator=","):
    table = markers()
    lines = [separator.join(map(str, row)) for row in [table, *zip(*table.values(), strict=True)]]
    (folder / name).write_text("\n".join(change(lines)))
    return read_inputs({"participants": name, "biomarkers": {"features": FEATURES, "methods": ["logistic"]}}, folder)


def line_after(words, error):
    return parse_config(str(error.value).partition(words)[2].partition("`")[2].partition("`")[0], None)


@pytest.mark.parametrize(
    ("column", "rows", "codes"),
    [
        ("abeta", [3], [-999]),
        ("abeta", [3, 9, 20, 41], [0]),
        ("abeta", [3, 9, 20, 41, 50, 66], [999]),
        ("tau", [3, 9, 20], [-9999]),
        ("tau", [3], [999]),
        ("tau", [3, 9, 20], [-7, -8, -9]),
        ("hippocampus", [3, 9], [9999]),
        ("hippocampus", [3], [-1]),
        ("hippocampus", list(range(50)), [-999]),
        ("score", [3], [99]),
        ("score", [3, 9], [88]),
        ("score", [3, 9, 20], [-4]),
        ("crp", [3], [-99]),
    ],
)
def test_a_code_for_a_missing_value_is_refused_with_both_ways_to_settle_it(tmp_path, column, rows, codes):
    table = with_cells(column, rows, codes)
    with pytest.raises(InputError, match=f"Column {column} .* code for a missing value") as error:
        studied(tmp_path, table, FEATURES)
    found = studied(tmp_path, table, FEATURES, **line_after("If it is, add", error)).panels["biomarkers"]
    assert set(np.flatnonzero(found.missing.any(axis=1))) >= set(rows)
    assert not studied(tmp_path, table, FEATURES, **line_after("are true", error)).panels["biomarkers"].missing.any()


@pytest.mark.parametrize(
    ("column", "rows", "change"),
    [
        ("hippocampus", [0, 1], ["3,048", "3,153"]),
        ("hippocampus", slice(40), lambda values: values * 1000),
        ("hippocampus", [5], lambda values: values * 10),
        ("abeta", slice(None), lambda values: [f"{value:,.0f}".replace(",", ".") for value in values]),
        ("abeta", [7], lambda values: values / 1000),
        ("tau", [7], [3.2]),
    ],
)
def test_another_unit_or_decimal_mark_is_refused(tmp_path, column, rows, change):
    with pytest.raises(InputError, match=f"Column {column} .* another unit"):
        studied(tmp_path, with_cells(column, rows, change), FEATURES)


def test_adnis_codes_are_missing_in_any_column_of_its_tables(tmp_path):
    table = with_cells("score", [0, 13], [-4, -1]) | {"RID": np.arange(80) * 3, "change": np.arange(80) * 7 % 9 - 4}
    missing = studied(tmp_path, table, ["score", "change"]).panels["biomarkers"].missing
    assert np.argwhere(missing).tolist() == [[0, 0], [13, 0]]


@pytest.mark.parametrize("plus", ["+", "pos"])
def test_a_dash_beside_a_plus_is_a_value(tmp_path, plus):
    table = markers()
    panel = studied(tmp_path, table | {"pet": np.where(table["abeta"] < 900, plus, "-")}, ["pet", "tau"]).panels[
        "biomarkers"
    ]
    assert not panel.missing.any()
    assert len(set(zip(panel.features.values[:, 0], table["abeta"] < 900, strict=True))) == 2


def test_a_row_that_lost_a_cell_is_refused_but_trailing_blanks_may_be_left_out(tmp_path):
    def without(lines, rows, at):
        return [",".join(np.delete(line.split(","), at)) if row in rows else line for row, line in enumerate(lines)]

    with pytest.raises(InputError, match="row 6: 6 cells under 7 headings"):
        as_text(tmp_path, lambda lines: without(lines, [5], 2))
    assert as_text(tmp_path, lambda lines: without(lines, [5, 9, 30], 6)).panels["biomarkers"].missing.sum() == 3


def test_a_hash_starts_an_id_a_note_or_a_row_that_is_commented_out(tmp_path):
    def change(lines):
        return [lines[0], "# 1" + lines[1][4:], "# " + lines[2], *lines[3:], "# Exported by the clinic, 2024"]

    inputs = as_text(tmp_path, change)
    assert len(inputs.cohorts["biomarkers"]) == 79
    assert [(row.id, row.reason) for row in inputs.excluded] == [("# P001", "commented out with #")]


def test_spaces_can_part_the_cells(tmp_path):
    assert (
        as_text(tmp_path, list, separator="  ").panels["biomarkers"].features.values.tolist()
        == as_text(tmp_path, list).panels["biomarkers"].features.values.tolist()
    )


@pytest.mark.parametrize("name", ["Mean CN", "Durchschnitt", "P080"])
def test_a_mean_is_not_a_person(tmp_path, name):
    table = markers()
    mean = {column: round(values[::2].mean(), 3) for column, values in table.items() if column in FEATURES}
    table = {
        column: np.append(values, (mean | {"participant_id": name, "diagnosis": "CN"})[column])
        for column, values in table.items()
    }
    with pytest.raises(InputError, match=rf"{name}.? looks like a mean") as error:
        studied(tmp_path, table, FEATURES)
    assert len(studied(tmp_path, table, FEATURES, **line_after("Delete it", error)).cohorts["biomarkers"]) == 80
    assert len(studied(tmp_path, table, FEATURES, **line_after("a person", error)).cohorts["biomarkers"]) == 81


def test_a_formula_with_no_saved_value_is_refused_where_it_is_used(tmp_path):
    book, table = openpyxl.Workbook(), markers()
    book.active.append([*table, "ratio"])
    for at, row in enumerate(zip(*table.values(), strict=True)):
        book.active.append([*(cell if isinstance(cell, str) else float(cell) for cell in row), f"=D{at + 2}/C{at + 2}"])
    book.save(tmp_path / "t.xlsx")
    read_inputs({"participants": "t.xlsx", "biomarkers": {"features": FEATURES}}, tmp_path)
    with pytest.raises(InputError, match=r"row 2, column ratio, and 79 more.*no saved value"):
        read_inputs({"participants": "t.xlsx", "biomarkers": {"features": ["ratio"]}}, tmp_path)


@pytest.mark.parametrize(
    ("cells", "classes", "stranger"),
    [
        (["CN", "EMCI", "LMCI", "EMCI"], ["CN", "EMCI"], "LMCI"),
        (["CN", "MCI", "LMCI", "MCI"], ["CN", "MCI"], "LMCI"),
        (["CN", "AD", "Dementia", "AD"], ["CN", "AD"], "Dementia"),
        (["Control", "Dementia", "CN", "Dementia"], ["CN", "AD"], None),
    ],
)
def test_a_listed_class_takes_in_only_its_own_spellings(tmp_path, cells, classes, stranger):
    table = markers() | {"diagnosis": cells * 20}
    if stranger:
        with pytest.raises(InputError, match=f"'{stranger}' is none of"):
            studied(tmp_path, table, FEATURES, classes=classes)
    else:
        assert studied(tmp_path, table, FEATURES, classes=classes).cohorts["biomarkers"].classes.sum() == 40


def test_everyone_in_a_joined_table_is_in_the_study_or_has_a_true_reason(tmp_path):
    table = markers()
    rows = [
        {"participant_id": name, "diagnosis": dx}
        for name, dx in zip(table["participant_id"], table.pop("diagnosis"), strict=True)
    ]
    write_rows(tmp_path / "dx_02Jan2027.tsv", [*rows[1:], {"participant_id": "P900", "diagnosis": "CN"}])
    inputs = studied(tmp_path, table, FEATURES, join={"file": "dx*.tsv"}, exclude={"p007": "withdrew"})
    assert {row.id: row.reason for row in inputs.excluded} == {
        "P000": "no class: no row in dx_02Jan2027.tsv",
        "P007": "excluded in the config: withdrew",
        "P900": "in dx_02Jan2027.tsv, but not in people.tsv",
    }
    with pytest.raises(InputError, match="`exclude` names P07"):
        studied(tmp_path, table, FEATURES, join={"file": "dx*.tsv"}, exclude={"P07": "withdrew"})


@pytest.fixture
def proteome():
    """Simulated, with the long tails of real ones."""
    rng = np.random.default_rng(0)
    return np.exp(rng.uniform(5, 9, 600) + rng.uniform(0.1, 0.5, 600) * rng.standard_t(5, (60, 600))).round(2)


def wide_study(folder, values):
    features = {f"protein{at}": column for at, column in enumerate(values.T)}
    people = {"participant_id": [f"P{at:03}" for at in range(len(values))], "diagnosis": ["CN", "AD"] * 30}
    return studied(folder, people | features, list(features))


def test_a_wide_panel_keeps_the_extremes_that_a_narrow_one_must_confirm(proteome, tmp_path):
    proteome[7, 0] = 100 * proteome[:, 0].max()
    (note,) = [note for note in wide_study(tmp_path, proteome).notes if "extreme values" in note]
    assert "protein0, " in note
    with pytest.raises(InputError, match="Column protein0 runs from"):
        wide_study(tmp_path, proteome[:, :199])


@pytest.mark.parametrize(
    ("rows", "columns", "factor", "code"),
    [(7, slice(50), 100, 0), (slice(5), 0, 100, 0), (7, 0, 1e5, 0), (7, 0, 0, -999), (slice(6), 0, 0, -1)],
    ids=["a person's unit", "a batch's unit", "a lost decimal mark", "one code", "several codes"],
)
def test_a_wide_panel_is_still_refused_for_faults(proteome, tmp_path, rows, columns, factor, code):
    proteome[rows, columns] = (proteome[rows, columns] * factor + code).round(2)
    with pytest.raises(InputError, match="Column protein0 runs from"):
        wide_study(tmp_path, proteome)


def test_a_new_person_may_have_an_extreme_in_a_wide_panel_but_not_many(proteome):
    names, new = [f"protein{at}" for at in range(600)], np.tile(np.median(proteome, axis=0), (3, 1))
    new[0, 0], new[1, :50], new[2, 0] = 100 * new[0, 0], 100 * new[1, :50], -999
    found = assess(*(Panel.of_numbers(np.arange(len(own)), names, own) for own in (new, proteome)), [])
    assert [bool(own.reasons) for own in found] == [False, True, True]
    assert found[0].unusual == ["protein0"]
