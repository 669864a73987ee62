"""The report's verdicts, and its methods text."""

from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from helpers import design_of

from brainkin.evaluation.out_of_fold import FoldResult, OutOfFold, Votes
from brainkin.outcomes.classes.clinical import Question
from brainkin.outcomes.classes.summary import summarise
from brainkin.pipeline.planning import make_plan
from brainkin.report import methods_text
from brainkin.report.classes import narrative
from brainkin.report.findings import Findings, outliers
from brainkin.studies.checking import read_inputs

CLASSES = np.arange(90) % 3


def findings(name, n_right, null=(), stripped=0, **section):
    """Of a study in which each method is right about the given number of 90 people."""
    config = {"simulate": {"scans_per_class": 30}, name: {"methods": list(n_right), **section}}
    plan, design, found = (
        make_plan(read_inputs(config, Path())).plan,
        replace(design_of(CLASSES), is_simulated=True),
        {},
    )
    study = replace(plan.studies[name], methods=list(n_right), baseline=None)
    for method, count in n_right.items():
        predicted = np.where(np.arange(90) < count, CLASSES, (CLASSES + 1) % 3)
        found[method] = OutOfFold(design, [FoldResult(0, 0, list(range(90)), Votes(predicted, np.eye(3)[predicted]))])
    scans = [
        SimpleNamespace(id=row, source=SimpleNamespace(mask=None), was_stripped=row < stripped, sides_mended=False)
        for row in range(90)
    ]
    outcomes = dict.fromkeys(found, Question([1, 2], [1, 1, 1], ("sensitivity", 0.9)))
    summary = summarise(
        {(method, "all"): own for method, own in found.items()}, outcomes, {name: list(null) for name in found}
    )
    stored = SimpleNamespace(
        roster=SimpleNamespace(excluded=[]),
        out_of_fold=lambda _, method: found[method],
        plan=plan,
        summary=lambda _: summary,
        design=lambda _: design,
        scan_index=SimpleNamespace(scans=scans),
    )
    return Findings(stored, study)


def test_the_headline_gives_the_first_methods_figure():
    headline = narrative.headline(findings("mri", {"knn": 72, "sso": 45}))
    assert "Among 90 simulated people, “kNN without diffusion” told CN, MCI and AD apart" in headline
    assert "balanced accuracy of 80.0%" in headline
    assert "Guessing would give 33.3%" in headline


@pytest.mark.parametrize(("n_right", "null"), [(36, []), (10, []), (72, [0.9] * 19)])
def test_classes_are_not_said_to_be_told_apart_by_what_may_be_chance(n_right, null):
    assert "did not clearly tell CN, MCI and AD apart" in narrative.headline(findings("mri", {"sso": n_right}, null))


def test_two_classes_that_are_confused_are_named():
    found = findings("mri", {"sso": 90})
    assert "did not" not in narrative.headline(found)
    found.out_of_fold("sso").values[CLASSES < 2] = 0.5, 0.5, 0
    assert narrative.headline(found).endswith("It did not clearly tell CN from MCI.")


@pytest.mark.parametrize(
    ("null", "verdict"),
    [
        ([], "It was not tested against chance"),
        ([0.3] * 19, "This is above chance: p = 0.05 over 19 permutations."),
        ([0.3] * 18, "This cannot be told from chance: p = 0.053 over 18 permutations."),
        ([0.3] * 17 + [0.9] * 2, "This cannot be told from chance: p = 0.15"),
    ],
)
def test_only_a_permutation_test_says_above_chance(null, verdict):
    assert narrative.conclusions(findings("mri", {"sso": 72}, null))[0].startswith(verdict)


@pytest.mark.parametrize(
    ("others", "diffusion", "baseline"),
    [
        (45, "Diffusion helped: SSO minus plain kNN is +16.7", "It was better than “Structure volumes”: +16.7"),
        (59, "Diffusion did not clearly help", "It was not clearly different from “Structure volumes”: +1.1"),
        (75, "Diffusion did harm: SSO minus plain kNN is −16.7", "It was worse than “Structure volumes”: −16.7"),
    ],
)
def test_a_difference_is_called_only_when_its_interval_excludes_zero(others, diffusion, baseline):
    _, first, second = narrative.conclusions(findings("mri", {"sso": 60, "knn": others, "volumes": others}))
    assert first.startswith(diffusion)
    assert second.startswith(baseline)


@pytest.mark.parametrize(
    ("method", "said", "unsaid"),
    [
        (
            "sso",
            ["locally scaled", "self-smoothing", "inverse class size", "balanced accuracy", "transductive"],
            ["unweighted"],
        ),
        (
            "sso_published",
            ["unweighted", "self-smoothing", "leave-one-out accuracy", "transductive"],
            ["inverse class size", "locally scaled", "balanced accuracy"],
        ),
        ("knn", ["locally scaled", "the 10 nearest"], ["self-smoothing"]),
        ("itml", ["Davis et al. 2007"], ["transductive", "kernel"]),
        ("volumes", ["logistic regression", "volumes of left hippocampus"], ["registered", "nearest", "Dice"]),
    ],
)
def test_the_methods_text_says_what_ran_and_nothing_else(method, said, unsaid):
    text = methods_text.paragraph(findings("mri", {method: 60}))
    assert [words for words in said if words not in text] == []
    assert [words for words in [*unsaid, "{", "deepbet", "N4"] if words in text] == []


def test_brain_extraction_is_described_and_cited_when_it_ran():
    found = findings("mri", {"volumes": 60}, stripped=7)
    assert "7 scans of whole heads were skull-stripped with deepbet" in methods_text.paragraph(found)
    assert list(methods_text.references([found])) == ["DeLong et al. 1988", "Fisch et al. 2024"]
    assert "Shading was removed" in methods_text.paragraph(found)


def test_the_sampling_that_ran_is_the_one_described_and_cited():
    found = findings(
        "biomarkers", {"smote_knn": 60}, features=["TAU"], sampling="borderline_smote", weighted_votes=True
    )
    assert (
        "given Borderline-SMOTE (Han et al. 2005), and classified by distance-weighted kNN"
        in methods_text.paragraph(found)
    )
    assert list(methods_text.references([found])) == ["DeLong et al. 1988", "Han et al. 2005", "The biomarker paper"]


def test_quality_flags_a_bad_scan_but_not_the_old_and_atrophic():
    rng = np.random.default_rng(0)
    age, volumes = np.append(rng.uniform(20, 40, 27), [85, 90, 88]), rng.lognormal(8, 0.05, (30, 6))
    volumes[27:] *= 0.7
    dice = rng.normal(0.82, 0.005, 30) - 0.1 * (age > 80) - 0.1 * (np.arange(30) == 4)
    assert np.flatnonzero(outliers(dice, age, volumes, 0.1 + 0.1 * (age > 80), 0.05)).tolist() == [4]
