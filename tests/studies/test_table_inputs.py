import numpy as np
import openpyxl
import pytest
from tables_on_disk import HEADER, ROWS, edited, essence, read, refusal, save


@pytest.fixture
def clean(tmp_path):
    return essence(read(tmp_path, save(tmp_path / "clean.csv").name))


def test_the_clean_table_reads_as_written(clean):
    ids, names, classes, values = clean
    assert (ids[:2], names, classes[:4]) == (["0010", "0011"], ["CN", "MCI", "AD"], [0, 1, 2, 0])
    assert values[:2] == [[1.0, 0.1, 0.0], [1.875, 0.6, 1.0]]


FORMS = {
    "semicolons and decimal commas": {"separator": ";", "cell": lambda cell: cell.replace(".", ",")},
    "quoted decimal commas": {"cell": lambda cell: cell.replace(".", ",")},
    "tabs in UTF-16": {"separator": "\t", "encoding": "utf-16"},
    "byte-order mark": {"encoding": "utf-8-sig"},
    "Windows": {"encoding": "cp1252", "end": "\r\n"},
    "upper case": {"cell": str.upper},
    "stray spaces": {"cell": lambda cell: f" {cell}\xa0"},
    "empty rows": {"end": "\n,,,,\n\n"},
    "title": {"above": "Study of diagnosis; export, 2024,,,\n\n"},
    "sep line": {"separator": ";", "above": "sep=;\n"},
    "reversed rows": {"rows": ROWS[::-1]},
    "other spellings": {"cell": lambda cell: {"CN": "Normal", "AD": "Dementia", "M": "male"}.get(cell, cell)},
}


@pytest.mark.parametrize("form", FORMS)
def test_ordinary_forms_give_the_clean_result(clean, tmp_path, form):
    save(tmp_path / "t.csv", **FORMS[form])
    assert essence(read(tmp_path)) == clean


def test_xlsx_with_a_notes_sheet_and_formatted_ids(clean, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes"])
    sheet = book.create_sheet("data")
    for row in (["A title"], [], HEADER):
        sheet.append(row)
    for name, diagnosis, sex, *numbers in ROWS:
        sheet.append([int(name), diagnosis, sex, *map(float, numbers)])
        sheet.cell(sheet.max_row, 1).number_format = "0000"
    book.save(tmp_path / "t.xlsx")
    assert essence(read(tmp_path, "t.xlsx")) == clean


def test_a_comma_that_may_group_thousands_is_not_guessed(tmp_path):
    save(tmp_path / "t.csv", [[*row[:3], row[3].replace(".", ","), "7"] for row in ROWS], separator="\t")
    assert "row 2, column Score: '1,000' is ambiguous" in refusal(tmp_path)


@pytest.mark.parametrize(
    ("column", "value", "message"),
    [
        ("diagnosis", "MCl", "t.csv, row 6, column diagnosis: 'MCl' is none of CN, MCI, AD"),
        ("Score", "12 pg", "t.csv, row 6, column Score: '12 pg' is not a number"),
        ("Score", "1e999", "is not a number"),
        ("sex", "X", "'X' in t.csv, row 6"),
        ("participant_id", "", "row 6, column participant_id is blank"),
    ],
)
def test_a_bad_cell_is_named_by_row_and_column(tmp_path, column, value, message):
    save(tmp_path / "t.csv", edited(4, column, value))
    assert message in refusal(tmp_path)


def test_rows_that_are_too_long_or_never_closed_are_refused(tmp_path):
    text = save(tmp_path / "t.csv").read_text()
    (tmp_path / "t.csv").write_text(text.replace("1.875", "1,875"))
    assert "row 3: 6 cells under 5 headings" in refusal(tmp_path)
    (tmp_path / "t.csv").write_text(text.replace("1.875", '"1.875'))
    assert "quotation mark" in refusal(tmp_path)


def test_adni_codes_and_limits(tmp_path):
    header = [*HEADER[:3], "ABETA", "Change"]
    save(tmp_path / "t.csv", [[*ROWS[0][:3], ">1700", "-1"], [*ROWS[1][:3], "-4", "-9"], *ROWS[2:]], header)
    inputs = read(
        tmp_path,
        features=["ABETA", "Change", "sex"],
        missing={"Change": [-9]},
        confirmed={"values": ["ABETA", "Change"]},
    )
    np.testing.assert_array_equal(inputs.panels["biomarkers"].features.values[:2, :2], [[1700, -1], [np.nan, np.nan]])
    assert inputs.notes[0].endswith("the lowest or highest value: ABETA 1.")


def test_every_excluded_row_has_its_reason(tmp_path):
    rows = edited(0, "diagnosis", "n/a")
    rows[1][2:], rows[2][3] = ["", "", "NA"], "9"
    save(tmp_path / "t.csv", [[*row, "bl" if at == 3 else "M12"] for at, row in enumerate(rows)], [*HEADER, "VISCODE"])
    excluded = read(tmp_path, select={"viscode": "m12"}).cohorts["biomarkers"].excluded
    assert dict(excluded) == {
        "0010": "no class",
        "0011": "no biomarkers",
        "0013": "not selected: VISCODE is bl",
    }
    assert ("0012", "not selected: Score is 9") in read(tmp_path, select={"Score": {"max": 5}}).cohorts[
        "biomarkers"
    ].excluded


def test_joins(clean, tmp_path):
    save(tmp_path / "t.csv", [row[:4] for row in ROWS], HEADER[:4])
    extra, join = [[row[0], row[2], row[4]] for row in ROWS[::-1]], {"file": "u.csv", "keys": {"participant_id": "ID"}}
    for rows, message in [
        ([[extra[0][0], "F", "1"], *extra[1:]], "t.csv, row 25, column sex is 'M', but u.csv, row 2"),
        ([*extra, [*extra[0][:2], "5"]], "same join keys but differ in Größe"),
        ([["x", "F", "1"]], "No row of u.csv matches"),
    ]:
        save(tmp_path / "u.csv", rows, ["ID", "sex", "Größe"])
        assert message in refusal(tmp_path, join=[join])
    unpadded = [[name.lstrip("0"), *rest] for name, *rest in extra]
    save(tmp_path / "u.csv", unpadded, ["ID", "sex", "Größe"], ";", lambda cell: cell.replace(".", ","))
    assert essence(read(tmp_path, join=[join])) == clean


def test_repeated_visits_share_a_fold_without_being_asked(tmp_path):
    save(
        tmp_path / "t.csv", [[f"{row[0]}{visit}", *row[1:], row[0]] for row in ROWS for visit in "ab"], [*HEADER, "RID"]
    )
    folds = read(tmp_path).design("biomarkers").folds
    np.testing.assert_array_equal(folds[:, ::2], folds[:, 1::2])


def test_without_ids_row_order_still_changes_nothing(tmp_path):
    found = []
    for rows in (ROWS, ROWS[::-1]):
        save(tmp_path / "t.csv", [row[1:] for row in rows], HEADER[1:])
        found.append((essence(inputs := read(tmp_path))[1:], inputs.design("biomarkers").folds.tolist()))
    assert found[0] == found[1]


def test_features_that_give_the_class_away(tmp_path):
    extra = [
        [str(at % 3 / 2), "" if at % 3 == 2 else str(at), str(at % 3 * 100 + at), "abc"[at // 8]] for at in range(24)
    ]
    save(
        tmp_path / "t.csv",
        [row + more for row, more in zip(ROWS, extra, strict=True)],
        [*HEADER, "CDR", "PET", "Sum", "APOE"],
    )
    message = refusal(tmp_path, features=["diagnosis", "CDR", "PET", "APOE", "Scoer"])
    for part in (
        "diagnosis is the class's own",
        "CDR is a recoding",
        "PET is missing for all of AD",
        "categorical",
        "mean Score",
    ):
        assert part in message
    inputs = read(tmp_path, features=["Sum", "APOE"], biomarkers={"categorical": ["apoe"]})
    assert [note[:15] for note in inputs.notes] == ["Sum alone tells"]
    assert inputs.panels["biomarkers"].features.feature_of_column.tolist() == [0, 1, 1, 1]


@pytest.mark.parametrize("units", [["", "", "", "points", "µg/l"], ["", "", "", "-", "-"]])
def test_a_row_of_units_is_passed_over(tmp_path, units):
    save(tmp_path / "t.csv")
    save(tmp_path / "units.csv", [units, *ROWS])
    assert essence(read(tmp_path, "units.csv")) == essence(read(tmp_path))


def test_a_blank_class_column_is_named(tmp_path):
    save(tmp_path / "t.csv", [[row[0], "", *row[2:]] for row in ROWS])
    assert "Column diagnosis is blank in every row" in refusal(tmp_path)


def test_a_class_can_take_those_who_were_not_rated(tmp_path):
    save(tmp_path / "t.csv", edited(0, "diagnosis", "n/a"))
    cohort = read(tmp_path, classes={"CN": ["CN", "n/a"], "MCI": [], "AD": []}).cohorts["biomarkers"]
    assert (len(cohort), cohort.classes[0]) == (24, 0)
