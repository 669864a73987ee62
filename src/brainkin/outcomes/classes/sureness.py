"""How often the held-out predictions of one class, and of like strength, were right."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from brainkin.evaluation.out_of_fold import OutOfFold
from brainkin.outcomes.classes import estimates
from brainkin.outcomes.classes.uncertainty import Estimate, Kind, estimate

PEOPLE_IN_A_BAND, MOST_BANDS = 20, 8
# Like strength is a share within this of a band's own. No band spans more than `WIDEST`.
REACH, WIDEST = 0.03, 0.2


@dataclass(frozen=True)
class Band:
    predicted: int
    least_share: float
    most_share: float
    right: Estimate
    people: int


def bands_of(found: OutOfFold) -> list[Band]:
    strength, people, bands = found.shares.max(axis=1), found.design.people[found.rows], []
    for number in np.unique(found.predicted).tolist():
        is_called = found.predicted == number
        count = int(np.clip(len(np.unique(people[is_called])) // PEOPLE_IN_A_BAND, 1, MOST_BANDS))
        ends = np.quantile(strength[is_called], np.linspace(0, 1, count + 1))
        steps = (np.linspace(low, high, 1 + int((high - low) / WIDEST), endpoint=False) for low, high in pairwise(ends))
        places = np.searchsorted(np.concatenate(list(steps)), strength, "right")
        for among in (is_called & (places == at) for at in np.unique(places[is_called])):
            right = estimate(estimates.share_of(found, found.true == number, among), found, Kind.AMONG_LIKE_SCORES)
            assert right
            bands.append(
                Band(
                    number,
                    float(strength[among].min()),
                    float(strength[among].max()),
                    right,
                    len(np.unique(people[among])),
                )
            )
    return bands


def band_for(bands: list[Band], predicted: int, share: float) -> Band | None:
    """None if the study made no such prediction."""

    def gap(band: Band) -> float:
        return max(band.least_share - share, share - band.most_share)

    return min((band for band in bands if band.predicted == predicted and gap(band) <= REACH), key=gap, default=None)
