"""How many jobs to cut some work into."""

import math
import os

# A job spends a second or two on starting. It should be long beside that, but short enough to share out and to retry.
SHORTEST_SECONDS, USUAL_SECONDS, LONGEST_SECONDS = 15, 120, 900
USUAL_JOBS = 16
CORES = os.cpu_count() or 2  # The machine's and not the run's, so that a run can go on with another --cores.


def job_count(n_tasks: int, seconds_each: float, worth_splitting: float = 4, cores: int = CORES) -> int:
    """One job for each task that takes minutes; otherwise an even number of batches, to keep the cores busy.

    >>> [job_count(1000, seconds, cores=2) for seconds in (0.001, 0.2, 1, 30)]
    [1, 2, 8, 34]
    """
    if seconds_each > 60:
        return n_tasks
    if (seconds := n_tasks * seconds_each) < worth_splitting:
        return min(n_tasks, 1)
    wanted = max(min(int(seconds / SHORTEST_SECONDS), cores), int(seconds / USUAL_SECONDS), 2)
    count = max(min(wanted, USUAL_JOBS), math.ceil(seconds / LONGEST_SECONDS))
    return min(count + count % 2, n_tasks)
