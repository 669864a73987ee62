"""native, greedy and ANTs side by side on real pairs: time, memory, Dice, folding, and agreement of the divergences.

ANTs takes minutes a pair, so its accuracy is cached. Its time always comes from this run, on the first few pairs.
"""

import common  # isort: skip

import argparse
import multiprocessing
import re
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import psutil
from peers import engine_named
from scipy import ndimage, stats

from brainkin.common.files import read_json, write_json
from brainkin.common.schemes import MEASURES
from brainkin.mri.images.prepared import PreparedScan
from brainkin.mri.pairs.routes import masks_on, register_pair
from brainkin.mri.similarity.measures import measure_pair

# None of these scans had a part in choosing the native engine's constants.
HELD_OUT = "1003 1009 1004 1010 1122 1011 1017 1012 1128 1013 1036 1014 1101 1015 1110".split()  # noqa: SIM905
PAIRS = [*zip(HELD_OUT, HELD_OUT[1:] + HELD_OUT[:1], strict=True), ("1122", "1128")]
COMPARED = ("curvature", "diffusion")


def prepared_pairs(margin: float) -> list[list[Path]]:
    cache, sources = common.miccai_cache(margin=margin), common.miccai_sources()
    return [[cache.folder / cache.add(sources[name]).file for name in pair] for pair in PAIRS]


def assess(engine: str, paths: list[Path]) -> dict[str, Any]:
    """Dice and inverse consistency are computed here with scipy, apart from the product's own code."""
    first, second = map(PreparedScan.load, paths)
    register = engine_named(engine)
    seconds, (box, fields) = common.cpu_seconds(lambda: register_pair(first, second, register))
    masks = masks_on(first, box), masks_on(second, box)
    values = measure_pair(masks, fields, np.ones(3))
    dice, errors = [], []
    for side in range(2):
        own, field = masks[side].labels, fields[side]
        targets = np.indices(own.shape, np.float32) + field
        warped = ndimage.map_coordinates(masks[1 - side].labels, targets, order=0)
        dice += [2 * np.sum((own == s) & (warped == s)) / (np.sum(own == s) + np.sum(warped == s)) for s in range(1, 7)]
        back = [ndimage.map_coordinates(part, targets[:, own > 0], order=1) for part in fields[1 - side]]
        errors.append(np.linalg.norm(field[:, own > 0] + back, axis=0).mean())
    return {
        "seconds": seconds,
        "dice": np.mean(dice),
        "inverse_error": np.mean(errors),
        "folded": values[:, MEASURES.index("folded_voxels")].sum(),
        **{name: values[:, MEASURES.index(name)].mean(axis=0) for name in COMPARED},
    }


def run_engine(engine: str, pairs: list[list[Path]], fresh: int) -> tuple[list[dict[str, Any]], int]:
    """In a process of its own. The first `fresh` pairs never come from the cache."""
    blank = np.random.default_rng(0).integers(0, 255, (2, 32, 32, 32), np.uint8)
    engine_named(engine)(blank[0], blank[1], 1.0)  # Loading and compiling are not part of a pair's time.
    results = []
    for number, paths in enumerate(pairs):
        registered = (PreparedScan.load(path).cut_to_region() for path in paths)
        cached = common.CACHE / engine / f"{'-'.join(scan.digest for scan in registered)}.json"
        if number < fresh or not cached.exists():
            write_json(cached, assess(engine, paths))
        results.append(read_json(cached))
    # getrusage would count the parent's memory too. ANTs works in a process of its own.
    worker = [psutil.Process(), *psutil.Process().children()][-1]
    return results, int(re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{worker.pid}/status").read_text())[0]) // 1024


def column(results: list[dict[str, Any]], name: str) -> np.ndarray:
    return np.array([result[name] for result in results])


def agreement(ours: list[dict[str, Any]], theirs: list[dict[str, Any]], name: str) -> list[float]:
    """Spearman's correlation over pairs, averaged over structures; the median ratio; the median relative change."""
    a, b = column(ours, name), column(theirs, name)
    spearman = np.mean([stats.spearmanr(x, y).statistic for x, y in zip(a.T, b.T, strict=True)])
    return [spearman, np.median(a / b), np.median(np.abs(a / b - 1))]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ants-timed", type=int, default=2, help="pairs on which ANTs is timed")
    timed = {"ants": parser.parse_args().ants_timed, "greedy": len(PAIRS), "native": len(PAIRS)}
    pairs, wide = prepared_pairs(8), prepared_pairs(16)
    results, megabytes = {}, {}
    for engine, fresh in timed.items():
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as worker:
            results[engine], megabytes[engine] = worker.submit(run_engine, engine, pairs, fresh).result()
    rows = []
    for engine, found in results.items():
        seconds, native = (column(part[: timed[engine]], "seconds").mean() for part in (found, results["native"]))
        accuracy = [f"{column(found, 'dice').mean():.4f}", int(column(found, "folded").sum())]
        inverse_error = column(found, "inverse_error").mean()
        rows.append([engine, seconds, f"{seconds / native:.0f}", *accuracy, inverse_error, megabytes[engine]])
    common.print_table(["Engine", "CPU s a pair", "× native", "Dice", "Folded", "Inverse error, mm", "Peak MB"], rows)
    others = {"ANTs": results["ants"], "native, margin doubled": run_engine("native", wide, len(PAIRS))[0]}
    common.print_table(
        ["native against", "Divergence", "Spearman", "Median ratio", "Median change"],
        (
            [title, name, *agreement(results["native"], other, name)]
            for title, other in others.items()
            for name in COMPARED
        ),
    )


if __name__ == "__main__":
    main()
