"""How often the group maps find a difference where there is none, when the smaller class varies more.

The maps are real: those of the OASIS-1 slabs. People are dealt into two classes at random, and the second's departures
from the mean map are then enlarged. So their skew, their outliers and the likeness of nearby voxels are real too.
"""

import common  # isort: skip

import argparse
import contextlib

import numpy as np
from joblib import Parallel, delayed

from brainkin.common.files import read_record
from brainkin.common.paths import Layout
from brainkin.config.reading import read_config
from brainkin.evaluation.group_maps import SIGNIFICANCE, Grid
from brainkin.features.measurements import BrainMaps
from brainkin.learning.max_t import max_t_test
from brainkin.studies.plan import Plan

SIZES, SPREADS, PERMUTATIONS = ((100, 25), (40, 10)), (1, 1.25, 1.5, 2), 99


def real_values() -> np.ndarray:
    data, out = common.real_data("oasis1-slices"), common.CACHE / "group-maps"
    config = read_config(data / "study.yaml") | {"folder": str(data)}
    config["mri"] |= {"methods": ["auto"], "folds": 2, "repeats": 1}
    common.run_study(config, out, 2, "summary.json")
    with contextlib.chdir(out):
        maps = BrainMaps.load(read_record(Layout(out).plan, Plan).layout.measurements("maps"))
    grid = Grid.of(maps.space)
    values = np.array([grid.sampled(maps, row).ravel() for row in range(len(maps.ids))])
    return (values - values.mean(axis=0))[:, np.ptp(values, axis=0) > 1e-4]


def false_alarms(values: np.ndarray, sizes: tuple[int, int], spread: float, trials: int) -> float:
    rng, is_other, found = np.random.default_rng(0), np.repeat([0.0, 1.0], sizes), []
    for seed in range(trials):
        dealt = rng.permutation(values)[: sum(sizes)] * np.where(is_other, spread, 1)[:, None]
        found.append(max_t_test(is_other, dealt, np.empty((len(dealt), 0)), PERMUTATIONS, seed)[1].min())
    return 100 * float(np.mean(np.array(found) <= SIGNIFICANCE))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=500)
    trials, values = parser.parse_args().trials, real_values()
    rows = (
        [
            f"{sizes[0]} against {sizes[1]}",
            *Parallel(-1)(delayed(false_alarms)(values, sizes, own, trials) for own in SPREADS),
        ]
        for sizes in SIZES
    )
    common.print_table(["People", *(f"{own} times the spread, %" for own in SPREADS)], list(rows))


if __name__ == "__main__":
    main()
