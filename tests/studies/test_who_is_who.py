"""People, visits and the class that has the disease, under the names that labs give them."""

import numpy as np
import pandas as pd
import pytest
from exports import MARKERS, after_each_advice, markers, numbers, people_in, study

from brainkin.errors import InputError

NOISE = [f"f{at}" for at in range(16)]


def recordings(n_people, each, spread):
    rng, person = np.random.default_rng(3), np.repeat(np.arange(n_people), each)
    values = rng.normal(size=(n_people, 16))[person] + rng.normal(0, spread, (len(person), 16))
    return pd.DataFrame(values.round(3), columns=NOISE).assign(diagnosis=np.where(person % 3, "AD", "CN")), person


@pytest.mark.parametrize("column", ["subject", "speaker"])
def test_a_person_may_have_any_number_of_rows(tmp_path, column):
    table, person = recordings(15, 60, 0.4)
    assert people_in(study(tmp_path, table.assign(**{column: person + 100}), NOISE)) == (900, 15)


@pytest.mark.parametrize("columns", [{}, {"id": "file"}, {"id": "file", "person": "file"}])
def test_noisy_recordings_are_grouped_by_the_stems_of_any_column_of_ids(tmp_path, columns):
    table, person = recordings(30, 6, 1.2)
    table["file"] = [f"rec.A7.{own:02}.{at % 6}" for at, own in enumerate(person)]
    assert people_in(study(tmp_path, table, NOISE, columns=columns)) == (180, 30)


def test_numbers_that_start_again_at_each_site_are_different_people(tmp_path):
    table = markers(80).assign(centre=np.arange(80) // 20, subject_no=np.arange(80) % 20)
    assert people_in(study(tmp_path, table)) == (80, 80)
    again = pd.concat([table, table.assign(participant_id=table.index, tau=table["tau"] + 1)])
    assert people_in(study(tmp_path, again)) == (160, 80)


@pytest.mark.parametrize("form", ["h{0}-M{1:02}", "K{0}_T{1}", "{0:02}V{1:03}"])
def test_a_letter_in_an_id_need_not_be_a_visit(tmp_path, form):
    for size in (4, 20):
        ids = [form.format(at // size, at % size) for at in range(80)]
        assert people_in(study(tmp_path, markers(80).assign(participant_id=ids))) == (80, 80)


@pytest.mark.parametrize("seed", range(6))
def test_classes_that_lie_far_apart_are_no_copies(tmp_path, seed):
    table = markers(40 * (1 + seed % 3), seed)
    table["tau"] += 240 * (table["diagnosis"] == "AD")
    assert len(set(people_in(study(tmp_path, table)))) == 1


@pytest.fixture
def visits():
    later = markers(30, 1).assign(participant_id=markers(30)["participant_id"], session_id="ses-M012")
    return pd.concat([markers(30).assign(session_id="ses-M000"), later])


def test_a_person_and_a_visit_name_a_row(tmp_path, visits):
    found = study(tmp_path, visits, exclude={"S0003_ses-M012": "moved", "S0004": "withdrew"})
    assert people_in(found) == (57, 29)
    assert found.cohorts["biomarkers"].ids[1] == "S0000_ses-M012"


def test_an_id_that_starts_again_at_each_site_is_asked_about_even_with_dates(tmp_path):
    table = markers().assign(participant_id=np.arange(60) % 20, site=np.arange(60) // 20)
    found = after_each_advice(tmp_path, table.assign(date=pd.date_range("2020", periods=60)), "An id is a duplicate")
    assert people_in(found[1]) == (60, 60)


def test_a_wider_column_of_people_counts_when_one_visit_is_selected(tmp_path, visits):
    visits["donor"] = np.arange(60) % 10
    assert people_in(study(tmp_path, visits, select={"session_id": "ses-M000"})) == (30, 10)


def test_a_repeated_id_with_no_visit_is_asked_about(tmp_path, visits):
    found = after_each_advice(tmp_path, visits.drop(columns="session_id"), "An id is a duplicate")
    assert list(map(people_in, found)) == [(60, 30), (60, 60)]


@pytest.mark.parametrize(("column", "old", "new"), [("session_id", "ses-M0", "m"), ("participant_id", "S00", "s_")])
def test_tables_join_on_person_and_visit_however_they_are_padded(tmp_path, visits, column, old, new):
    lab = visits[["participant_id", "session_id", "abeta", "tau"]][::-1]
    lab.assign(**{column: lab[column].str.replace(old, new)}).to_csv(tmp_path / "lab.csv", index=False)
    joined = study(tmp_path, visits.drop(columns=["abeta", "tau"]), join={"file": "lab.csv"})
    assert (numbers(joined), joined.excluded) == (numbers(study(tmp_path, visits)), [])


def test_a_visit_may_have_another_name_in_the_joined_table(tmp_path, visits):
    lab = visits[30:][["participant_id", "session_id", "tau"]].rename(columns={"session_id": "VISCODE"})
    lab.to_csv(tmp_path / "lab.csv", index=False)
    assert (
        study(tmp_path, visits.drop(columns="tau"), join={"file": "lab.csv"}).panels["biomarkers"].missing.sum() == 30
    )


def test_one_id_with_two_sexes_is_asked_about(tmp_path, visits):
    found = after_each_advice(tmp_path, visits.assign(sex=np.repeat(["F", "M"], 30)), "An id is a duplicate")
    assert list(map(people_in, found)) == [(60, 30), (60, 60)]


def test_padding_that_tells_two_people_apart_is_never_guessed_at(tmp_path):
    table = markers().assign(participant_id=["07", "007", *range(100, 158)])
    table[["participant_id", "tau"]].to_csv(tmp_path / "lab.csv", index=False)
    assert numbers(study(tmp_path, table.drop(columns="tau"), join={"file": "lab.csv"})) == numbers(
        study(tmp_path, table)
    )
    table[["participant_id", "tau"]][1:].replace({"007": "7"}).to_csv(tmp_path / "lab.csv", index=False)
    with pytest.raises(InputError, match="differ only in their padding"):
        study(tmp_path, table.drop(columns="tau"), join={"file": "lab.csv"})


@pytest.mark.parametrize(
    ("well", "ill"),
    [
        ("No dementia", "Dementia"),
        ("non-converter", "converter"),
        ("Healthy volunteers", "FTD"),
        ("normal", "abnormal"),
        ("Amyloid-", "Amyloid+"),
        ("other", "Alzheimer disease"),
        ("sMCI", "pMCI"),
        ("TRUE", "FALSE")[::-1],
        ("MCI", "Probable AD dementia"),
        ("Kontrolle", "Demenz"),
        ("Cognitively unimpaired", "Cognitively impaired"),
        ("NoDementia", "Dementia"),
        ("Cognitively intact", "Non-amnestic MCI"),
        ("CU Aβ+", "MCI Aβ-"),
        ("Stable MCI", "Progressive MCI"),
    ],
)
def test_the_disease_is_positive_however_it_is_spelt(tmp_path, well, ill):
    table = markers(90).query("diagnosis == 'AD' or index < 50")
    assert numbers(study(tmp_path, table.replace({"CN": well, "AD": ill}))) == numbers(study(tmp_path, table))


@pytest.mark.parametrize(
    "names",
    [
        ("A", "B"),
        ("1", "2"),
        ("Bipolar", "Unipolar"),
        ("Non-amnestic MCI", "SCD"),
        ("FTD", "Normal pressure hydrocephalus"),
    ],
)
def test_where_the_names_do_not_say_it_asks(tmp_path, names):
    table = markers().replace(dict(zip(("CN", "AD"), names, strict=True)))
    found = after_each_advice(tmp_path, table, "is the disease")
    assert [own.studies["biomarkers"].outcome.positive for own in found] == [[1], [0]]


def test_a_strange_class_and_a_text_feature_are_settled_by_their_advice(tmp_path):
    table = markers()
    table.loc[[4, 9], "diagnosis"] = ["vascular", "unknown"]
    (found,) = after_each_advice(tmp_path, table, "'vascular' is none of")
    assert numbers(found) == numbers(study(tmp_path, markers().drop([4, 9])))
    (found,) = after_each_advice(tmp_path, markers().assign(apoe=list("abc") * 20), "not numeric", [*MARKERS, "apoe"])
    assert found.panels["biomarkers"].levels == ["", "", "", "a", "b", "c"]


def test_a_study_in_which_nothing_varies_is_refused(tmp_path):
    with pytest.raises(InputError, match="No feature varies"):
        study(tmp_path, markers().assign(abeta=1, tau=2, volume=3))
