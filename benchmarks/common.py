"""What the benchmarks share: one thread, the real data, a cache, and the way results are printed."""

import os

# Set before numpy loads, so import this module first.
for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
    os.environ[variable] = "1"

import resource
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import psutil
import yaml

from brainkin.config.settings import Mri, Settings
from brainkin.evaluation.design import Design
from brainkin.features.measurements import Pairwise
from brainkin.methods.classifier import Experiment
from brainkin.methods.registry import find_method
from brainkin.mri.preparation.cache import ScanCache
from brainkin.mri.sources import Source, find_atlases

CACHE = Path(os.environ.get("BRAINKIN_BENCHMARK_CACHE", Path(__file__).parents[1] / "results/benchmarks"))


def real_data(name: str) -> Path:
    if "BRAINKIN_TEST_DATA" not in os.environ:
        sys.exit("Set BRAINKIN_TEST_DATA to the folder of real data; see docs/performance.md.")
    return Path(os.environ["BRAINKIN_TEST_DATA"]).absolute() / name


def miccai_sources() -> dict[str, Source]:
    """By the number of the scan."""
    return {source.t1w.name[:4]: source for source in find_atlases(real_data("miccai2012/participants.tsv"))}


def miccai_cache(**settings: Any) -> ScanCache:
    return ScanCache(Mri(label_scheme="neuromorphometrics", **settings), CACHE / "scans")


def cpu_seconds(work: Callable[[], Any]) -> tuple[float, Any]:
    """With those of the processes that it keeps, as ANTs' is."""

    def so_far() -> float:
        return time.process_time() + sum(sum(child.cpu_times()[:2]) for child in psutil.Process().children())

    start, result = so_far(), work()
    return so_far() - start, result


def run_timed(log: Path, *command: Any) -> dict[str, float]:
    """The wall and CPU seconds of a command with all its processes, and the most MB that they held together."""
    before, start, peak = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter(), 0
    log.parent.mkdir(parents=True, exist_ok=True)
    with log.open("a") as file, psutil.Popen(list(map(str, command)), stdout=file, stderr=file) as process:
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                peak = max(peak, sum(own.memory_info().rss for own in [process, *process.children(recursive=True)]))
            time.sleep(min((time.perf_counter() - start) / 50 + 0.01, 0.3))
    if process.returncode:
        sys.exit(f"{command} failed: see {log}")
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    cpu = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return {"wall": time.perf_counter() - start, "cpu": cpu, "megabytes": peak / 1e6}


def disk_megabytes(folder: Path) -> int:
    return round(sum(path.stat().st_size for path in folder.rglob("*") if path.is_file()) / 1e6)


def run_brainkin(log: Path, *arguments: Any) -> dict[str, float]:
    return run_timed(log, sys.executable, "-m", "brainkin", *arguments)


def write_config(config: dict[str, Any], out: Path) -> Path:
    out.mkdir(parents=True, exist_ok=True)
    (out / "study.yaml").write_text(yaml.safe_dump(config, sort_keys=False))
    return out / "study.yaml"


def run_study(config: dict[str, Any], out: Path, cores: int = 2, *targets: str) -> dict[str, float]:
    return run_brainkin(out / "run.log", "run", write_config(config, out), "--out", out, "--cores", cores, *targets)


def print_table(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    for row in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(f"{cell:.3g}" if isinstance(cell, float) else str(cell) for cell in row) + " |")
    print(flush=True)


def simulated_design(classes: np.ndarray, folds: int, seed: int) -> Design:
    rows = np.arange(len(classes))
    return Design(rows, rows, classes, np.arange(3), rows, rows, rows).with_folds(folds, 1, seed)


def pairwise_experiment(method: str, divergences: np.ndarray, k: int) -> Experiment:
    values = Pairwise(np.arange(divergences.shape[1]), [f"f{at}" for at in range(len(divergences))], divergences)
    return Experiment(find_method("mri", method).build(Settings(simulate={}, mri={"k": k})), [values])
