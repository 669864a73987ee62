"""Stratified folds that keep all of a person's rows together."""

import math

import numpy as np

VALIDATION_FOLDS = 5
LEAST_TO_VALIDATE = 3  # people of each class
LEAST_FOR_SMOTE = 10  # Eight rows for seven neighbours, after the inner split has taken its fifth.


def strata(people: np.ndarray, classes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row's person number, and each person's class: the rarest of their own, if it changed between visits."""
    _, first_row, person = np.unique(people, return_index=True, return_inverse=True)
    # Numbered in the order of the rows, so that renaming people moves nobody.
    person = np.argsort(np.argsort(first_row))[person]
    stratum = np.empty(len(first_row), int)
    for number in np.argsort(-np.bincount(classes), kind="stable"):
        stratum[person[classes == number]] = number
    return person, stratum


def assign_folds(people: np.ndarray, classes: np.ndarray, n_folds: int, seed: int | list[int]) -> np.ndarray:
    """Each row's fold. People are shuffled, sorted by class and dealt out in turn, so no count differs by two."""
    person, stratum = strata(people, classes)
    shuffled = np.random.default_rng(seed).permutation(len(stratum))
    fold = np.empty(len(stratum), int)
    fold[shuffled[np.argsort(stratum[shuffled], kind="stable")]] = np.arange(len(stratum)) % n_folds
    return fold[person]


def fewest_in_training(n_people: int, n_folds: int) -> int:
    """How many of a class's people remain when its largest share is held out."""
    return n_people - math.ceil(n_people / n_folds)


def validation_splits(people: np.ndarray, classes: np.ndarray, seed: int) -> list[tuple[np.ndarray, np.ndarray]]:
    """Training and test rows of ten stratified 80/20 splits: five folds, twice."""
    rounds = [assign_folds(people, classes, VALIDATION_FOLDS, [seed, repeat]) for repeat in range(2)]
    return [
        (np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)) for folds in rounds for fold in np.unique(folds)
    ]
