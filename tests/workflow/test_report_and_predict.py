"""One study with both parts, by the template route, whose ids and column names are as awkward as can be."""

import base64
import html
import json
import re
import shutil
import xml.dom.minidom
import zipfile
from collections import Counter

import nibabel as nib
import numpy as np
import pandas as pd
import pytest
from browser import opened, read_in_browser
from helpers import SMALL_MRI, brainkin, read_rows, write_config, write_rows, write_small_scan

from brainkin.errors import InputError
from brainkin.model.predict import predict

pytestmark = pytest.mark.xdist_group("awkward")
IDS = [
    "<script>alert(1)</script>",
    "=1+1",
    "a_b 100%",
    "../../escape",
    "Zoë.v2",
    "$x^$",
    "{id}",
    "0012",
    "12",
    "s-9",
    "s-10",
    "s-11",
]
FEATURES = ["<script>", "=1+1", "tau_% $a$"]


def biomarkers(severity, seed):
    return dict(zip(FEATURES, np.random.default_rng(seed).normal(10 + 2 * severity, 1.5, 3).round(3), strict=True))


def save(path, rows):
    """As the user would: without the apostrophe that brainkin puts before a formula."""
    write_rows(path, rows).write_text(path.read_text().replace("'=", "="))
    return path


@pytest.fixture(scope="module")
def study(small_cohort, tmp_path_factory):
    data, out = (
        shutil.copytree(small_cohort, tmp_path_factory.mktemp("data") / "my data"),
        tmp_path_factory.mktemp("a {b}") / "out",
    )
    rows = [row | {"participant_id": name} for row, name in zip(read_rows(data / "participants.tsv"), IDS, strict=True)]
    rows += [rows[at % 3] | {"participant_id": f"table-{at}", "t1w": "", "labels": ""} for at in range(54)]
    save(data / "people.tsv", [row | biomarkers(at % 3, at) for at, row in enumerate(rows)])
    mri = SMALL_MRI | {"registration": {"route": "template", "template": "template.nii.gz"}}
    section = {"features": FEATURES, "methods": ["auto", "smote_knn"], "folds": 2, "repeats": 1}
    config = write_config(
        data / "study.yaml",
        title="<b>x</b> $1",
        participants="people.tsv",
        mri=mri,
        biomarkers=section,
        permutations={"sso": 3},
    )
    config.write_bytes(b"\xef\xbb\xbf" + config.read_bytes().replace(b"\n", b"\r\n"))
    brainkin("template", config, "--out", data / "template.nii.gz", "--results", out)
    before = {path: path.stat().st_mtime_ns for path in [data, *data.iterdir()]}
    brainkin("run", config, "--out", out, cwd=tmp_path_factory.mktemp("elsewhere"))
    assert {path: path.stat().st_mtime_ns for path in [data, *data.iterdir()]} == before
    assert list(out.parent.iterdir()) == [out]
    return data, out


@pytest.mark.parametrize("width", [1100, 380])
def test_the_report_shows_names_as_text(study, width):
    text = read_in_browser(study[1] / "report.html", width)
    assert [name for name in [*IDS, *FEATURES, "<b>x</b> $1"] if name not in text] == []
    assert "over 3 permutations" in text


def private_parts(page):
    """Whatever shows a person: in the page's text, or inside the figures that it holds as base64."""
    embedded = re.findall(r"data:image/([\w+]+);base64,([\w+/=]+)", page)
    figures = [base64.b64decode(content).decode() for kind, content in embedded if kind == "svg+xml"]
    assert figures
    texts = [html.unescape(re.sub(r"base64,[\w+/=\s]+", "", text)) for text in (page, *figures)]
    names = [name for name in IDS if not name.isdigit() and name not in FEATURES] + ["table-1", "my data"]
    found = {name for name in names for text in texts if name[:12] in text}
    has_pictures = len(figures) < len(embedded) or any("<image" in figure for figure in figures)
    # A scatter of people repeats one marker many times.
    has_scatters = any(
        max(Counter(re.findall(r'<use xlink:href="#(m\w+)"[^>]*fill', f)).values(), default=0) > 20 for f in figures
    )
    return found | ({"pictures"} if has_pictures else set()) | ({"scatters"} if has_scatters else set())


def test_the_shareable_report_holds_nobody(study):
    assert private_parts((study[1] / "report-shareable.html").read_text()) == set()
    assert "balanced accuracy" in read_in_browser(study[1] / "report-shareable.html")


@pytest.mark.parametrize(
    ("figure", "shown"), [("mri_neighbours", IDS), ("mri_deformation", IDS), ("biomarkers_smote", ["scatters"])]
)
def test_the_privacy_check_sees_a_figure_of_people_that_is_let_in(study, figure, shown):
    address = base64.b64encode((study[1] / f"figures/{figure}.svg").read_bytes()).decode()
    page = (study[1] / "report-shareable.html").read_text() + f'<img src="data:image/svg+xml;base64,{address}">'
    assert private_parts(page) & set(shown)


@pytest.mark.parametrize("width", [1100, 380])
def test_lists_fold_sort_and_search(study, width):
    with opened(study[1] / "report.html", width) as page:
        people = page.locator("#why .list").nth(1)
        assert not people.locator("table").is_visible()
        people.locator("summary").click()
        for is_reversed in (False, True):
            people.get_by_role("button", name="Share, %").click()
            shares = list(map(int, people.locator("td:nth-child(4)").all_inner_texts()))
            assert shares == sorted(shares, reverse=is_reversed)
        people.locator("input").fill("TABLE-53")
        assert people.locator("tbody tr:visible td:first-child").all_inner_texts() == ["table-53"]
        assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_on_a_phone_the_main_figures_fit_the_screen_at_about_their_own_size(study):
    with opened(study[1] / "report.html", 380) as page:
        images = page.locator("#answer img:visible, #why img:visible")
        scales = images.evaluate_all("all => all.map(image => image.width / image.naturalWidth)")
        assert len(scales) >= 9
        assert min(scales) > 0.9
        assert max(images.evaluate_all("all => all.map(image => image.getBoundingClientRect().right)")) <= 380


def test_table_files_hold_plain_numbers(study):
    for path in [*study[1].glob("tables/*.tsv"), study[1] / "mri/measures.tsv"]:
        words = (
            pd.read_csv(path, sep="\t").select_dtypes(exclude="number").drop(columns="participant_id", errors="ignore")
        )
        assert [cell for cell in words.stack() if re.match(r"'?[-−+<]? ?\d", str(cell))] == [], path.name


def test_names_stay_text_in_tables_and_figures(study):
    out = study[1]
    cells = [cell for path in out.rglob("*.tsv") for row in read_rows(path) for cell in (*row, *row.values())]
    assert "'=1+1" in cells
    assert [cell for cell in cells if cell.startswith(("=", "@"))] == []
    latex = (out / "tables/biomarkers_demographics.tex").read_text()
    assert r"tau\_\% \$a\$" in latex
    assert r"\textless{}script\textgreater{}" in latex
    for path in out.rglob("*.svg"):
        assert not xml.dom.minidom.parse(str(path)).getElementsByTagName("script")
    assert "tau_% $a$" in (out / "figures/biomarkers_search_paths.svg").read_text()


def test_every_table_and_figure_is_marked_simulated(study):
    paths = [*study[1].glob("tables/*"), *study[1].rglob("*.svg")]
    assert len(paths) > 50
    assert [path.name for path in paths if "simulated" not in path.read_text().lower()] == []


def test_snakemakes_own_report(study, tmp_path):
    brainkin("run", study[0] / "study.yaml", "--out", study[1], "--report", tmp_path / "report.zip")
    assert any(name.endswith("mri_confusion.svg") for name in zipfile.ZipFile(tmp_path / "report.zip").namelist())


@pytest.fixture(scope="module")
def newcomers(tmp_path_factory):
    folder, no_scan = tmp_path_factory.mktemp("new"), {"t1w": "", "labels": ""}
    return folder, [
        {"participant_id": "both", **write_small_scan(folder, "a", 100), **biomarkers(0, 100)},
        {"participant_id": "scan only", **write_small_scan(folder, "b", 101), **dict.fromkeys(FEATURES, "")},
        {"participant_id": "severe", **no_scan, **dict.fromkeys(FEATURES, 15.5)},
        {"participant_id": "wrong unit", **no_scan, **dict.fromkeys(FEATURES, 1400)},
    ]


def test_predictions_depend_on_neither_the_batch_nor_the_models_place(study, newcomers, tmp_path):
    folder, rows = newcomers
    brainkin(
        "predict",
        study[1],
        save(folder / "all.tsv", rows),
        "--out",
        tmp_path / "all.tsv",
        "--pages",
        tmp_path / "pages",
    )
    text = read_in_browser(tmp_path / "pages/both.html", 380)
    assert [words for words in [*FEATURES, "not a diagnosis", "counted most"] if words not in text] == []
    assert "it may be in another unit" in read_in_browser(tmp_path / "pages/wrong=20unit.html")
    found = {(row["participant_id"], row["study"]): row for row in read_rows(tmp_path / "all.tsv")}
    assert [study for _, study in found] == ["biomarkers", "fused", "mri", "mri", "biomarkers", "biomarkers"]
    assert found["severe", "biomarkers"]["predicted"] == "AD"
    assert [name for (name, _), row in found.items() if row["far_from_everyone"] == "yes"] == ["wrong unit"]
    assert set(found["both", "mri"]["neighbours"].removeprefix("'").split(";")) <= set(IDS)
    moved = shutil.copytree(study[1] / "model", tmp_path / "elsewhere")
    predict(moved, save(folder / "one.tsv", rows[:1]), tmp_path / "one.tsv")
    assert read_rows(tmp_path / "one.tsv") == list(found.values())[:3]


def test_the_model_is_versioned_and_holds_no_pickle(study):
    model = study[1] / "model"
    assert json.loads((model / "model.json").read_text())["format_version"] == 5
    for path in model.rglob("*.npz"):
        with np.load(path, allow_pickle=False) as arrays:
            assert all(arrays[name].dtype != object for name in arrays)


def test_a_person_or_scan_seen_in_training_is_refused(study, newcomers, tmp_path):
    folder, rows = newcomers
    with pytest.raises(InputError, match="s-9 was seen in training"):
        predict(study[1], save(folder / "seen.tsv", [rows[2] | {"participant_id": "s-9"}]), tmp_path / "out.tsv")
    scan = nib.load(study[0] / "scan9.nii.gz")
    nib.save(nib.Nifti1Image(scan.get_fdata() * 1.7, scan.affine), folder / "copy.nii")
    copy = rows[1] | {"t1w": "copy.nii", "labels": study[0] / "scan9-labels.nii.gz"}
    with pytest.raises(InputError, match="seen in training, as s-9"):
        predict(study[1], save(folder / "seen.tsv", [copy]), tmp_path / "out.tsv")
    with pytest.raises(InputError, match="the table of people itself"):
        predict(study[1], folder / "seen.tsv", folder / "seen.tsv")
