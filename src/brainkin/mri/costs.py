"""Rough costs on one core. They size jobs and inform `brainkin check`; no result depends on them."""

import math

PREPARATION_SECONDS = 2.5
REGISTRATION_SECONDS_PER_MEGAVOXEL = {"native": 0.16, "ants": 150.0}
COMPOSITION_SECONDS_PER_MEGAVOXEL = 0.005
PAIR_OVERHEAD_SECONDS = 0.0003
SCAN_BYTES_PER_VOXEL = 0.9
FIELD_BYTES_PER_VOXEL = 1.0

# A job is long enough to make start-up a small share, and short enough to spread over cores and to retry.
SHORTEST_JOB_SECONDS = 15
LONGEST_JOB_SECONDS = 900
USUAL_JOBS = 16


def pair_seconds(engine: str, route: str, voxels: float) -> float:
    rate = REGISTRATION_SECONDS_PER_MEGAVOXEL[engine] if route == "direct" else COMPOSITION_SECONDS_PER_MEGAVOXEL
    return rate * voxels / 1e6 + PAIR_OVERHEAD_SECONDS


def job_count(n_tasks: int, seconds_each: float) -> int:
    """One job for each task that takes minutes; otherwise an even number of batches, to keep two cores busy."""
    if seconds_each > 60:
        return n_tasks
    seconds = n_tasks * seconds_each
    count = max(min(int(seconds / SHORTEST_JOB_SECONDS), USUAL_JOBS), math.ceil(seconds / LONGEST_JOB_SECONDS))
    return min(count + count % 2 if count > 1 else count, n_tasks)
