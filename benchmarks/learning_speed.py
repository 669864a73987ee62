"""The time from numbers to predictions, for both studies, on simulated data of the papers' sizes."""

import common  # isort: skip

import resource

import numpy as np
from imblearn.over_sampling import SMOTE
from imblearn.pipeline import Pipeline
from scipy.spatial.distance import cdist
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import MaxAbsScaler

from brainkin.evaluation.design import Design
from brainkin.learning.folds import validation_splits
from brainkin.methods.classifier import Experiment
from brainkin.papers import published, search
from brainkin.papers.biomarkers.ranking import rank_subsets
from brainkin.papers.biomarkers.smote_knn import Validation
from brainkin.papers.mri.selection import Selection
from brainkin.studies.checking import read_inputs
from brainkin.studies.cross_validation import cross_validate, everyone, run_fold

GRID_SEARCH_SAMPLE = 10


def table_1(times: int = 1, **section: object) -> dict:
    simulate = {"scans_per_class": 0, "rows_per_class": [times * n for n in (156, 401, 102)]}
    return {"simulate": simulate, "biomarkers": {"features": list(published.BIOMARKERS), **section}}


def biomarker_experiment(method: str, config: dict) -> tuple[Experiment, Design]:
    inputs = read_inputs(config, common.CACHE)
    classifier = inputs.studies["biomarkers"].method(method).build(inputs.settings)
    return Experiment(classifier, [inputs.panels["biomarkers"]]), inputs.design("biomarkers")


def divergences_of(n: int) -> np.ndarray:
    points = np.random.default_rng(0).normal(size=(18, n, 6))
    points[:3, :, 0] += np.arange(n) % 3
    return np.array([cdist(own, own, "sqeuclidean") for own in points])


def mri_methods() -> None:
    design, results = common.simulated_design(np.arange(120) % 3, 10, 0), []
    for method in ("sso", "sso_published", "knn", "diffusion_maps", "itml"):
        experiment = common.pairwise_experiment(method, divergences_of(120), 10)
        run_fold(experiment, design, 0, 0)  # Compiles.
        results.append([method, common.cpu_seconds(lambda c=experiment: cross_validate(c, design))[0]])
    common.print_table(["120 people, 18 features, 10 folds", "CPU s"], results)


def each_alone() -> None:
    """A tenth of the people, as in one fold, by six features."""
    choice, rows = Selection([f"f{at}" for at in range(6)], 0.6, 0, {}, {}), []
    for n in (200, 400, 800):
        design = common.simulated_design(np.arange(n) % 3, 10, 0)
        experiment, (train, test) = common.pairwise_experiment("sso", divergences_of(n), 10), design.split(0, 0)
        fold = experiment.fold(train, design.training(train), test)
        rows.append([n, common.cpu_seconds(lambda e=experiment, f=fold: e.predict_each_alone(choice, f))[0]])
    common.print_table(["Scans", "CPU s to classify a fold's people alone"], rows)


def ranking_against_grid_search() -> None:
    experiment, design = biomarker_experiment("smote_knn", table_1())
    fold = everyone(experiment, design)
    learner, training, features = experiment.classifier.learner(fold), fold.training, fold.panel.features
    Validation(learner, features, training).board.best([(0, 1)])  # Compiles.
    ours, _ = common.cpu_seconds(lambda: rank_subsets(learner, features, training, fold.panel.names))
    steps = [
        ("scale", MaxAbsScaler()),
        ("smote", SMOTE(k_neighbors=7, random_state=0)),
        ("knn", KNeighborsClassifier()),
    ]
    splits = validation_splits(training.people, training.classes, 0)
    grid = GridSearchCV(
        Pipeline(steps), {"knn__n_neighbors": learner.ks}, scoring="balanced_accuracy", cv=splits, refit=False
    )
    sample = search.all_subsets(range(8), 2)[12 :: 247 // GRID_SEARCH_SAMPLE][:GRID_SEARCH_SAMPLE]
    theirs, _ = common.cpu_seconds(
        lambda: [grid.fit(features.values[:, subset], training.classes) for subset in sample]
    )
    theirs *= 247 / len(sample)
    common.print_table(
        ["Ranking 247 subsets, CPU s", f"GridSearchCV, from {len(sample)} subsets", "Ratio"],
        [[ours, theirs, theirs / ours]],
    )


def ten_times_the_rows() -> None:
    """smote_knn on three features here, so that the large case takes seconds."""
    rows = []
    for method, count in (("smote_knn", 3), ("auto", 8)):
        rows.append([method])
        for times in (1, 10):
            built = biomarker_experiment(method, table_1(times, features=list(published.BIOMARKERS[:count])))
            rows[-1].append(common.cpu_seconds(lambda built=built: run_fold(*built, 0, 0))[0])
        rows[-1].append(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024)
    common.print_table(["One fold", "659 rows, CPU s", "6,590 rows, CPU s", "Peak MB"], rows)


if __name__ == "__main__":
    mri_methods()
    each_alone()
    ranking_against_grid_search()
    ten_times_the_rows()
