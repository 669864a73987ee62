"""Turn Snakemake's events into one line: the stage, how far the run is, and the time left."""

import shutil
import sys
import time
from collections import Counter
from typing import Any

from brainkin.common.files import read_record
from brainkin.common.paths import Layout
from brainkin.common.progress import duration
from brainkin.studies.plan import PairBatches, Plan

STAGES = {
    "Reading the cohort": ("cohort",),
    "Simulating scans": ("simulate",),
    "Preparing scans": ("prepare_atlases", "prepare", "collect_scans"),
    "Mapping brains": ("brain_template", "map_brains", "gather_maps"),
    "Registering pairs": ("plan_pairs", "map_to_template", "compare", "gather"),
    "Classifying": ("measure", "classify", "permute", "rank_subsets", "compare_groups", "experiment"),
    "Writing the results": (),
}
JOB_SECONDS = 1
BAR_WIDTH = 24
PLAIN_INTERVAL_SECONDS = 60


class Display:
    """A bar on a terminal. Elsewhere, a plain line at each new stage, and now and then within one."""

    def __init__(self, plan: Plan, layout: Layout) -> None:
        self._seconds, self._layout = _rough_seconds(plan), layout
        self._planned, self._finished = Counter[str](), Counter[str]()
        self._started, self._is_terminal = time.monotonic(), sys.stderr.isatty()
        self._shown: dict[str, float] = {}

    def read(self, event: dict[str, Any]) -> None:
        for rule, count in event.get("planned", {}).items():
            self._planned[_stage(rule)] += count * (rule not in ("total", "all"))
        if (rule := event.get("finished", "all")) != "all":
            self._finished[_stage(rule)] += 1
        if rule == "plan_pairs":
            batches = read_record(self._layout.pair_batches, PairBatches)
            self._planned[_stage(rule)] += batches.to_template.count + batches.compare.count
            self._seconds[_stage(rule)] = batches.to_template.seconds + batches.compare.seconds
        if stage := self._stage_now():
            self._show(stage)

    def _stage_now(self) -> str | None:
        """The earliest that has jobs left. A quick baseline may be classified before any scan is prepared."""
        return next((stage for stage in STAGES if self._finished[stage] < self._planned[stage]), None)

    def close(self) -> None:
        if self._is_terminal:
            sys.stderr.write("\r\x1b[K")

    def _show(self, stage: str) -> None:
        weights = {name: self._seconds.get(name, 0) + JOB_SECONDS * count for name, count in (+self._planned).items()}
        shares = {name: min(self._finished[name] / self._planned[name], 1) for name in weights}
        done, now = (
            sum(shares[name] * cost for name, cost in weights.items()) / (sum(weights.values()) or 1),
            time.monotonic(),
        )
        left = f", about {duration((now - self._started) * (1 - done) / done)} left" if done > 0.05 else ""
        if self._is_terminal:
            bar = ("#" * round(BAR_WIDTH * done)).ljust(BAR_WIDTH, ".")
            sys.stderr.write(
                "\r\x1b[K" + f"{stage:20} [{bar}] {done:.0%}{left}"[: shutil.get_terminal_size().columns - 1]
            )
            sys.stderr.flush()
            self._shown[stage] = now
        elif stage not in self._shown or now - max(self._shown.values()) > PLAIN_INTERVAL_SECONDS:
            self._shown[stage] = now
            print(f"{stage}: {done:.0%} done{left}", file=sys.stderr, flush=True)


def _stage(rule: str) -> str:
    return next((stage for stage, rules in STAGES.items() if rule in rules), "Writing the results")


def _rough_seconds(plan: Plan) -> dict[str, float]:
    """Of CPU time, besides the start of each job. Only their ratios matter."""
    work = plan.workload
    each = 0.15 if plan.settings.mri and not plan.settings.mri.uses_mni else 1  # Unaligned scans are most often crops.
    return {
        _stage("simulate"): work.simulation_seconds,
        _stage("prepare"): work.preparation_seconds * each,
        _stage("map_brains"): work.maps_seconds * each,
        _stage("compare"): work.pairs_seconds() * each,
        _stage("classify"): work.folds_seconds * (each if plan.maps_brains else 1) + work.ranking_seconds,
    }
