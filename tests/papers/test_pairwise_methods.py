from dataclasses import replace

import numpy as np
import pytest
from helpers import design_of, headline_extras

from brainkin.config.settings import Settings
from brainkin.features.measurements import Pairwise, Panel
from brainkin.methods.classifier import Experiment
from brainkin.methods.registry import find_method, methods_of
from brainkin.outcomes.classes.estimates import performance
from brainkin.studies.cross_validation import cross_validate, run_fold

SETTINGS = Settings(simulate={}, mri={})
PAIRWISE = [name for name, method in methods_of("mri").items() if method.needs == ("divergences",)]


def divergences_of(points):
    """One feature per column."""
    names = [str(at) for at in range(points.shape[1])]
    return Pairwise(np.arange(len(points)), names, np.abs(points.T[:, :, None] - points.T[:, None, :]))


def nested(name, points, design):
    found = cross_validate(Experiment(find_method("mri", name).build(SETTINGS), [divergences_of(points)]), design)
    return found.predicted[np.argsort(found.rows)], [fold.choice for fold in found.folds]


@pytest.mark.parametrize("name", PAIRWISE)
def test_signal_is_found_and_row_order_changes_nothing(name):
    rng = np.random.default_rng(2)
    classes, points = np.arange(60) % 3, rng.normal(size=(60, 5))
    points[:, 3] += 5 * classes
    design, order = design_of(classes, folds=4), rng.permutation(60)
    predicted, chosen = nested(name, points, design)
    assert np.mean(predicted == classes) > 0.85
    assert all("3" in selection.features for selection in chosen)
    if name != "itml":  # It draws its constraints by position, after the study has sorted its rows by id.
        shuffled = replace(design, classes=classes[order], folds=design.folds[:, order])
        np.testing.assert_array_equal(nested(name, points[order], shuffled)[0], predicted[order])


@pytest.mark.parametrize("name", PAIRWISE)
def test_classified_alone_a_person_does_not_depend_on_the_other_test_rows(name):
    classes, points = np.arange(45) % 3, np.random.default_rng(0).normal(size=(45, 3))
    design, results = design_of(classes, folds=3), []
    for factor in (1, 5):
        points[design.split(0, 0)[1][1:]] *= factor
        experiment = Experiment(find_method("mri", name).build(SETTINGS), [divergences_of(points)])
        result = run_fold(experiment, design, 0, 0, headline_extras())
        results.append((result.alone or result.votes).neighbours[0])
    assert results[0] == results[1]


def test_shuffled_labels_score_at_chance():
    scores = []
    for seed in range(30):
        rng = np.random.default_rng(seed)
        truth = np.repeat([0, 1, 2], [15, 30, 15])
        points, classes = rng.normal(size=(60, 5)) + truth[:, None], rng.permutation(truth)
        predicted, _ = nested("sso", points, design_of(classes, seed=seed))
        scores.append(np.mean([np.mean(predicted[classes == c] == c) for c in range(3)]))
    assert abs(np.mean(scores) - 1 / 3) < 3 * np.std(scores) / np.sqrt(len(scores))


def fused_scores(scan_signal, biomarker_signal):
    """Simulated, over four cohorts. With both signals, scans mark out one class and biomarkers another."""
    design, scores = design_of(np.arange(90) % 3), []
    for seed in range(4):
        scans, biomarkers = np.random.default_rng(seed).normal(size=(2, 90, 3))
        scans[:, 0] += np.array(scan_signal)[design.classes]
        biomarkers[:, 0] += np.array(biomarker_signal)[design.classes]
        data = {
            "divergences": divergences_of(scans),
            "biomarkers": Panel.of_numbers(design.ids, list("xyz"), biomarkers),
        }
        methods = [find_method("fused", name) for name in ("sso", "mri_alone", "biomarkers_alone")]
        experiments = [Experiment(method.build(SETTINGS), [data[name] for name in method.needs]) for method in methods]
        scores.append([performance(cross_validate(experiment, design)).balanced_accuracy for experiment in experiments])
    return np.mean(scores, axis=0)


def test_fusion_beats_two_halves_of_a_signal():
    both, scans, biomarkers = fused_scores((3, 0, 0), (0, 0, 3))
    assert both > max(scans, biomarkers) + 0.15


def test_fusion_with_noise_is_as_good_as_the_signal_alone():
    both, scans, biomarkers = fused_scores((0, 2.5, 5), (0, 0, 0))
    assert both == pytest.approx(scans, abs=2 * np.sqrt(scans * (1 - scans) / 360))
    assert biomarkers < 0.45


@pytest.mark.parametrize("name", PAIRWISE)
def test_no_other_visit_of_a_test_person_plays_a_part(name):
    people, shares = np.arange(60) // 2, []
    design, points = design_of(people % 3, people, folds=3), np.random.default_rng(0).normal(size=(60, 3))
    first, second = design.split(0, 0)[1][:2]
    for offset in (0.01, 9):
        points[second] = points[first] + offset
        experiment = Experiment(find_method("mri", name).build(SETTINGS), [divergences_of(points)])
        votes = run_fold(experiment, design, 0, 0).votes
        shares.append((votes.values[::2], votes.neighbours[::2]))
    assert shares[0] == shares[1]
