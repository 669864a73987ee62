"""Each export gives the numbers of the clean table."""

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest
from exports import MARKERS, after_each_advice, lines_in, markers, numbers, people_in, study

from brainkin.errors import InputError
from brainkin.tables.reading import read_table


@pytest.fixture
def clean(tmp_path):
    return numbers(study(tmp_path, markers()))


def workbook(folder, table, change):
    with pd.ExcelWriter(folder / "t.xlsx") as writer:
        table.to_excel(writer, index=False)
        change(writer.book.active)
    return "t.xlsx"


@pytest.mark.parametrize(
    "header",
    [
        "participant_id,diagnosis,abeta,tau,volume\nstudy code,arm,pg/mL,pg/mL,mL",
        "participant_id,diagnosis,CSF,,MRI\n,,abeta,tau,volume",
        "Who,,CSF,,MRI\nparticipant_id,diagnosis,abeta,tau,volume",
        "A title\nparticipant_id,diagnosis,CSF,CSF,MRI\n,,abeta,tau,volume\n,,pg/mL,pg/mL,mL",
        "participant_id,diagnosis,abeta,tau,volume\nYour id,Group?,Amyloid?,Tau?,Size?\n{Q1},{Q2},{Q3},{Q4},{Q5}",
    ],
)
def test_a_header_of_several_rows(clean, tmp_path, header):
    assert numbers(study(tmp_path, f"{header}\n{markers().to_csv(index=False, header=False)}")) == clean


def test_a_name_that_two_groups_share_takes_each_groups(tmp_path):
    (tmp_path / "t.csv").write_text("id,Left,,Right,\n,volume,area,volume,area\na,1,2,3,4\nb,5,6,7,8\n")
    assert read_table(tmp_path / "t.csv", ["id"])["Right volume"].cells == ["3", "7"]


def test_a_first_person_with_a_remark_is_no_header(tmp_path):
    table = markers().astype(object)
    table.loc[0, MARKERS] = "haemolysed"
    with pytest.raises(InputError, match="row 2, column abeta: 'haemolysed' is not a number"):
        study(tmp_path, table)
    (tmp_path / "t.csv").write_text("id,t1w\npilot,a.nii\n1,b.nii\n2,c.nii\n")
    assert read_table(tmp_path / "t.csv", ["id"])["id"].cells == ["pilot", "1", "2"]


def test_merged_cells_hold_their_value_in_every_row(clean, tmp_path):
    table = markers().sort_values("diagnosis")
    assert numbers(study(tmp_path, workbook(tmp_path, table, lambda sheet: sheet.merge_cells("B2:B31")))) == clean
    visits = markers().assign(participant_id=np.arange(60) // 3, diagnosis=np.repeat(["CN", "AD"], 30))
    visits = visits.rename(columns={"participant_id": "Patient"})
    name = workbook(tmp_path, visits, lambda sheet: [sheet.merge_cells(f"A{at}:A{at + 2}") for at in range(2, 62, 3)])
    assert people_in(study(tmp_path, name)) == (60, 20)
    as_csv = visits.assign(Patient=np.where(np.arange(60) % 3, "", visits["Patient"].astype(str)))
    assert list(map(people_in, after_each_advice(tmp_path, as_csv, "is blank"))) == [(60, 20), (60, 60)]
    as_csv = table.assign(diagnosis=table["diagnosis"].mask(table["diagnosis"].duplicated(), ""))
    with pytest.raises(InputError, match="column diagnosis is blank, as are 57 more") as error:
        study(tmp_path, as_csv)
    assert numbers(study(tmp_path, as_csv, advice=lines_in(str(error.value))[0])) == clean


def test_hidden_rows_are_counted_with_the_line_that_drops_them(tmp_path):
    name = workbook(tmp_path, markers(), lambda sheet: sheet.row_dimensions.group(52, 61, hidden=True))
    (note,) = study(tmp_path, name, {"all_except": []}).notes
    assert note.startswith("10 rows that t.xlsx hides")
    without = study(tmp_path, name, {"all_except": []}, advice=lines_in(note)[0])
    assert (numbers(without), without.notes) == (numbers(study(tmp_path, markers()[:50])), [])


@pytest.mark.parametrize("suffix", ["sav", "dta", "xpt"])
def test_statistical_files_with_their_labels_and_missing_codes(tmp_path, suffix):
    table = markers().rename(columns={"participant_id": "id", "diagnosis": "dx"})
    table.loc[[3, 8], "tau"] = np.nan
    clean, path = numbers(study(tmp_path, table, columns={"class": "dx"})), tmp_path / f"t.{suffix}"
    coded, labels = table.assign(dx=np.where(table["dx"] == "AD", 1, 2)), {"dx": {1: "Dementia", 2: "Control"}}
    if suffix == "sav":
        pyreadstat.write_sav(coded.fillna(-9), path, variable_value_labels=labels, missing_ranges={"tau": [-9]})
    elif suffix == "dta":
        coded["tau"] = coded["tau"].astype(object).fillna("a")
        pyreadstat.write_dta(coded, path, variable_value_labels=labels, missing_user_values={"tau": ["a"]})
    else:
        pyreadstat.write_xport(table, path)
    found = numbers(study(tmp_path, path.name, columns={"class": "dx"}))
    np.testing.assert_allclose(found[1], clean[1])
    assert found[2:] == clean[2:]
    if suffix != "xpt":
        by_code = study(tmp_path, path.name, columns={"class": "dx"}, classes={"CN": 2, "AD": 1})
        assert numbers(by_code)[2:] == clean[2:]
    path.write_bytes(b"no such file")
    with pytest.raises(InputError, match="cannot be read as a table"):
        study(tmp_path, path.name)


@pytest.mark.parametrize("word", ["#NULL!", "#DIV/0!", ".b", "UNK", "not done", "NASK"])
def test_words_for_a_missing_value(tmp_path, word):
    table = markers().astype(object)
    table.loc[::7, "tau"] = word
    assert numbers(study(tmp_path, table)) == numbers(study(tmp_path, table.replace({word: ""})))


@pytest.mark.parametrize(("low", "high"), [("<LOD", ">ULOQ"), ("BLQ", "OOR >"), ("not detected", "above range")])
def test_values_beyond_a_limit_are_the_lowest_or_highest_and_never_missing(tmp_path, low, high):
    table = markers()
    ends = table["tau"].quantile([0.6, 0.9], interpolation="nearest").tolist()
    clipped = table.assign(tau=table["tau"].clip(*ends))
    table["tau"] = table["tau"].astype(object).mask(table["tau"] < ends[0], low).mask(table["tau"] > ends[1], high)
    found = study(tmp_path, table, missing={"tau": [low]})
    assert numbers(found) == numbers(study(tmp_path, clipped))
    assert f"tau {table['tau'].isin([low, high]).sum()}" in found.notes[0]


def test_a_word_that_may_mean_either_is_asked_about_once(tmp_path):
    table = markers()
    is_low, lowest = table["tau"].rank() <= 10, table["tau"].sort_values().iloc[10]
    worded = table.assign(tau=table["tau"].astype(object).mask(is_low, "ND"))
    low, missing = after_each_advice(tmp_path, worded, r"^t.csv.* 'ND' is not a number \(10 rows")
    assert numbers(low) == numbers(study(tmp_path, table.assign(tau=table["tau"].clip(lowest))))
    assert numbers(missing) == numbers(study(tmp_path, table.assign(tau=table["tau"].mask(is_low))))


@pytest.mark.parametrize("capped", ["89+", ">89", "89 or older"])
def test_a_capped_age(tmp_path, capped):
    age = np.random.default_rng(0).integers(60, 95, 60)
    found = study(tmp_path, markers().assign(age=np.where(age > 88, capped, age.astype(str))), ["tau", "age"])
    assert found.cohorts["biomarkers"].age.tolist() == found.panels["biomarkers"].features.values[:, 1].tolist()
    assert found.cohorts["biomarkers"].age.tolist() == age.clip(max=89).tolist()


@pytest.mark.parametrize(("top", "code"), [(5, 9), (4, 8), (6, 9)])
def test_a_single_digit_code_beyond_a_scale(tmp_path, top, code):
    answers = np.where(np.arange(60) % 11 == 0, code, np.random.default_rng(0).integers(1, top + 1, 60))
    blank, kept = after_each_advice(tmp_path, markers().assign(item=answers), "code for a missing", ["tau", "item"])
    assert [own.panels["biomarkers"].missing.sum() for own in (blank, kept)] == [6, 0]


def long_table(names="Assay", values="NPX"):
    table = markers().melt(["participant_id", "diagnosis"], var_name=names, value_name=values)
    return table.assign(Unit=table[names].map({"abeta": "pg", "tau": "pg", "volume": "ml"}), QC="Pass")


@pytest.mark.parametrize("features", [MARKERS, ["NPX"], {"all_except": ["QC"]}])
def test_a_long_table(clean, tmp_path, features):
    assert numbers(study(tmp_path, long_table(), features)) == clean


def test_a_long_table_that_is_joined_named_or_filtered(clean, tmp_path):
    long_table("analyte", "concentration").drop(columns="diagnosis").to_csv(tmp_path / "lab.csv", index=False)
    assert numbers(study(tmp_path, markers().drop(columns=MARKERS), join={"file": "lab.csv"})) == clean
    named = {"names": "Stoff", "values": "Wert"}
    assert numbers(study(tmp_path, long_table(**named), ["Wert"], long=named)) == clean
    table = long_table()
    table.loc[61, "QC"] = "Warning"
    assert np.argwhere(study(tmp_path, table, select={"QC": "Pass"}).panels["biomarkers"].missing).tolist() == [[1, 1]]
    assert study(tmp_path, table, ["NPX"], select={"Assay": "tau"}).panels["biomarkers"].names == ["NPX"]
    with pytest.raises(InputError, match="diagnosis differs between the assays"):
        study(tmp_path, table.assign(diagnosis=["MCI", *table["diagnosis"][1:]]))
    with pytest.raises(InputError, match="are both abeta of one sample, but differ"):
        study(tmp_path, pd.concat([table, table[:1].assign(NPX=1)]))


@pytest.mark.parametrize("values", ["Calc. Conc. Mean", "Result (pg/mL)"])
def test_a_long_table_with_replicates_and_a_sample_for_each_fluid(clean, tmp_path, values):
    table = long_table("Target", values).assign(Level="serum")
    table["Sample ID"] = table["participant_id"] + table["Unit"]
    twice = pd.concat([table.assign(Replicate=at, **{values: table[values] + at}) for at in (-1, 1)])
    assert numbers(study(tmp_path, twice)) == clean


def test_a_long_tables_dates_units_and_flags(tmp_path):
    table = long_table()
    visits = pd.concat(
        [table.assign(visit_date="2020-01-01"), table.assign(visit_date="2021-01-01", NPX=table["NPX"] + 1)]
    )
    assert people_in(study(tmp_path, visits)) == (120, 60)
    table.loc[61, ["NPX", "QC"]] = np.nan, "Below Detection Range"
    values = study(tmp_path, table).panels["biomarkers"].features.values
    assert values[1, 1] == values[:, 1].min()
    table.loc[62, "Unit"] = "pmol"
    with pytest.raises(InputError, match="several values of Unit"):
        study(tmp_path, table)


def test_a_declared_missing_code_that_means_too_low_is_low(tmp_path):
    table = markers()
    table.loc[3, "tau"] = -8
    options = {"variable_value_labels": {"tau": {-8: "below detection limit"}}, "missing_ranges": {"tau": [-8]}}
    pyreadstat.write_sav(table, tmp_path / "t.sav", **options)
    assert study(tmp_path, "t.sav").panels["biomarkers"].features.values[3, 1] == table["tau"].drop(3).min()


def test_a_bound_is_no_stray_but_a_mixture_of_codes_is(tmp_path):
    table = markers().astype(object).assign(mmse=np.resize(np.arange(15, 31), 60))
    table.loc[:3, "tau"] = "<10"
    assert study(tmp_path, table).panels["biomarkers"].features.values[0, 1] == 10
    table.loc[:2, "mmse"] = 88, 95, 96
    blank, _ = after_each_advice(tmp_path, table, "code for a missing", ["abeta", "mmse"])
    assert blank.panels["biomarkers"].missing.sum() == 3


def test_months_can_head_columns_under_their_group(tmp_path):
    (tmp_path / "t.csv").write_text("id,tau,,abeta\n,0,12,0\na,1,2,3\nb,5,6,7\n")
    assert [own.name for own in read_table(tmp_path / "t.csv", ["id"]).columns] == ["id", "tau 0", "tau 12", "abeta 0"]


def redcap(*parts):
    return pd.concat(parts).sort_index(kind="stable").rename(columns={"participant_id": "study_no"})


def test_redcaps_events_and_repeating_forms_make_one_row_a_person(clean, tmp_path):
    table = markers()
    clinic = table.drop(columns=["abeta", "tau"]).assign(redcap_event_name="baseline_arm_1", clinic_complete=2)
    fluid = table[["participant_id", "abeta", "tau"]].assign(redcap_event_name="puncture_arm_1")
    drugs = [
        clinic[["participant_id", "redcap_event_name"]][::step].assign(
            redcap_repeat_instrument="drugs", redcap_repeat_instance=step, dose=10 * step
        )
        for step in (2, 3)
    ]
    found = study(tmp_path, redcap(clinic, fluid, *drugs))
    assert numbers(found) == clean
    assert found.cohorts["biomarkers"].ids[0] == "S0000"
    assert (
        numbers(study(tmp_path, redcap(clinic, fluid).rename(columns={"study_no": "record_id"}).iloc[:, ::-1])) == clean
    )


def test_redcaps_visits_stay_visits_with_what_was_recorded_once(tmp_path):
    first, later = markers(), markers(seed=1).assign(participant_id=markers()["participant_id"])
    enrolment = first[["participant_id", "diagnosis", "volume"]].assign(redcap_event_name="enrolment_arm_1")
    visits = [
        own[["participant_id", "abeta", "tau"]].assign(redcap_event_name=f"y{at}")
        for at, own in enumerate((first, later))
    ]
    found = study(tmp_path, redcap(enrolment, *visits))
    assert (people_in(found), found.panels["biomarkers"].missing.sum()) == ((120, 60), 0)
    assert numbers(study(tmp_path, redcap(enrolment, *visits), select={"redcap_event_name": "y0"})) == numbers(
        study(tmp_path, first)
    )


def test_redcap_gives_no_visit_what_was_measured_at_another(tmp_path):
    first = markers().assign(redcap_event_name="y0")
    later = first.assign(redcap_event_name="y2", abeta=first["abeta"] - 50)
    first.loc[:19, "tau"], later.loc[20:, "tau"] = np.nan, np.nan
    found = study(tmp_path, redcap(first, later), select={"redcap_event_name": "y0"})
    assert found.panels["biomarkers"].missing.sum() == 20


def test_a_table_of_thousands_of_genes_is_read(tmp_path):
    values = np.random.default_rng(0).normal(size=(3, 9000))
    pd.DataFrame(values).add_prefix("ENSG0000").to_csv(tmp_path / "t.csv", index=False)
    assert len(read_table(tmp_path / "t.csv").columns) == 9000


def test_stray_cells_far_to_the_right_cost_nothing_and_a_sparse_giant_is_refused(tmp_path):
    book = openpyxl.Workbook()
    for row in range(1, 8001):
        book.active.append([f"p{row}" if row > 1 else "id"])
        book.active.cell(row, 16_384, "x")
    book.save(tmp_path / "t.xlsx")
    assert len(read_table(tmp_path / "t.xlsx", ["id"])) == 7999
    for row in range(2, 8001):
        book.active.cell(row, row, 1)
    book.save(tmp_path / "t.xlsx")
    with pytest.raises(InputError, match="past the limit"):
        read_table(tmp_path / "t.xlsx", ["id"])
