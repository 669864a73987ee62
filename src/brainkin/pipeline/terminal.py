"""Turn what Snakemake says into one line: the stage, how far the run is, and the time left."""

import re
import shutil
import sys
import time
from collections import Counter

from brainkin.progress import duration
from brainkin.results.plan import Plan

STAGES = {
    "Simulating scans": ("simulate",),
    "Preparing scans": ("prepare_atlases", "prepare", "collect_scans"),
    "Mapping brains": ("brain_template", "map_brains", "gather_maps"),
    "Registering pairs": ("plan_pairs", "map_to_template", "compare", "gather"),
    "Classifying": ("measure", "classify", "choose", "permute", "rank_subsets", "compare_groups", "experiment"),
    "Writing the results": (),
}
JOB_SECONDS = 0.5
BAR_WIDTH = 24
PLAIN_INTERVAL_SECONDS = 60
FINISHED = re.compile(r"Finished jobid: \d+ \(Rule: (\w+)\)")
PLANNED = re.compile(r"(\w+) +(\d+)")
PAIRS_TO_DO, PAIRS_DONE = (
    re.compile(r"To do: .* in (\d+) jobs, about .* \((\d+) s\)"),
    re.compile(r"Pairs registered: ([\d,]+) of ([\d,]+)"),
)


class Display:
    """A bar on a terminal. Elsewhere, a plain line at each new stage, and now and then within one."""

    def __init__(self, plan: Plan) -> None:
        self._seconds = _rough_seconds(plan)
        self._planned, self._finished = Counter[str](), Counter[str]()
        self._pairs_done, self._started, self._is_terminal = 0.0, time.monotonic(), sys.stderr.isatty()
        self._shown: dict[str, float] = {}
        self._is_in_table = False

    def read(self, line: str) -> None:
        line = line.strip()
        self._is_in_table = line == "Job stats:" or (self._is_in_table and bool(line))
        if self._is_in_table and (match := PLANNED.fullmatch(line)) and match[1] not in ("total", "all"):
            self._planned[_stage(match[1])] += int(match[2])
        elif (match := FINISHED.match(line)) and match[1] != "all":
            self._finished[_stage(match[1])] += 1
        elif match := PAIRS_TO_DO.match(line):
            self._planned[_stage("compare")] += int(match[1])
            self._seconds[_stage("compare")] = float(match[2])
        elif match := PAIRS_DONE.match(line):
            self._pairs_done = 0.9 * int(match[1].replace(",", "")) / int(match[2].replace(",", ""))
        elif line.startswith("Note: "):
            self.close()
            print(line, file=sys.stderr)
        if not self._is_in_table and (stage := self._stage_now()):
            self._show(stage)

    def _stage_now(self) -> str | None:
        """The earliest that has jobs left. A quick baseline may be classified before any scan is prepared."""
        return next((stage for stage in STAGES if self._finished[stage] < self._planned[stage]), None)

    def close(self) -> None:
        if self._is_terminal:
            sys.stderr.write("\r\x1b[K")

    def _show(self, stage: str) -> None:
        weights = {name: self._seconds.get(name, 0) + JOB_SECONDS * count for name, count in self._planned.items()}
        shares = {name: min(self._finished[name] / self._planned[name], 1) for name in weights}
        shares[_stage("compare")] = max(shares.get(_stage("compare"), 0), self._pairs_done)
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
