"""Whether a new person, the last row, is unlike everyone that a model was trained on."""

import numpy as np
from scipy.spatial import cKDTree

from brainkin.evaluation.design import Design
from brainkin.learning.scaling import standardised
from brainkin.study.methods import Measurements

# Far means further from the nearest training person than this many times what 95% of them are from theirs.
FAR = 1.5
USUAL_SHARE = 0.95
MOST_QUERIED = 500


def is_far(data: Measurements, design: Design) -> bool:
    if data.divergences and _scan_is_far(data.divergences.values, design.people):
        return True
    return data.panel is not None and _row_is_far(data.panel.features.values, design.people)


def _scan_is_far(divergences: np.ndarray, people: np.ndarray) -> bool:
    weights = [1 / (values[:-1, :-1].mean() or 1) for values in divergences]
    total = np.tensordot(weights, divergences, 1)
    is_same_person = np.append(people, -1)[:, None] == people
    nearest = np.where(is_same_person, np.inf, (total + total.T)[:, :-1]).min(axis=1)
    return bool(nearest[-1] > FAR * np.quantile(nearest[:-1], USUAL_SHARE))


def _row_is_far(values: np.ndarray, people: np.ndarray) -> bool:
    z = standardised(values[:-1])(values)
    # One row a person, since another visit of the same person would be nearest.
    firsts = z[np.unique(people, return_index=True)[1]]
    distances, _ = cKDTree(firsts).query(firsts[:: 1 + len(firsts) // MOST_QUERIED], 2)
    return bool(np.linalg.norm(z[:-1] - z[-1], axis=1).min() > FAR * np.quantile(distances[:, 1], USUAL_SHARE))
