"""The permutation test. It repeats all selection, and only it supports the words "above chance"."""

from dataclasses import replace

import numpy as np

from brainkin.evaluation.design import Design


def permuted(design: Design, seed: int, number: int) -> Design:
    """Outcomes shuffled between people, with new folds. Only people with equally many rows trade theirs."""
    rng, donors = np.random.default_rng([seed, 2, number]), np.arange(len(design.ids))
    by_person, visits = np.argsort(design.people, kind="stable"), np.bincount(design.people)[design.people]
    for count in np.unique(visits):
        rows = by_person[visits[by_person] == count].reshape(-1, count)
        donors[rows] = rng.permutation(rows)
    shuffled = replace(design, classes=design.classes[donors], targets=design.targets[donors[: len(design.targets)]])
    return shuffled.with_folds(design.folds.max() + 1, len(design.folds), seed)


def p_value(observed: float, null: list[float]) -> float:
    """The observed labelling counts as one of the permutations, so p is never zero."""
    return (1 + int(np.sum(np.array(null) >= observed - 1e-12))) / (1 + len(null))
