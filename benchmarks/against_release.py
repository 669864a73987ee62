"""This checkout beside version 0.3.0, in one run. Give the Python of an environment that has commit d87c319."""

import common  # isort: skip

import argparse
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import cohorts

from brainkin.config.loading import read_config
from brainkin.files import write_tsv
from brainkin.paths import bundled

FOLDER = common.CACHE / "against-release"
Timed = Iterator[tuple[str, dict[str, float]]]
# Both versions run this, so that start-up is left out.
PREPARING = """
import sys, tempfile, time
from pathlib import Path
from brainkin.config.settings import Mri
from brainkin.mri.preparation.cache import ScanCache
from brainkin.mri.sources import find_atlases
first, *others = find_atlases(Path(sys.argv[1]))[1::2]
with tempfile.TemporaryDirectory() as folder:
    scans = ScanCache(Mri(label_scheme="neuromorphometrics"), Path(folder))
    scans.add(first)
    start = time.process_time()
    list(map(scans.add, others))
    print((time.process_time() - start) / len(others))
"""


def timed(python: str, out: Path, *arguments: object, **options: object) -> dict[str, float]:
    return common.run_timed(out.with_suffix(".log"), python, "-m", "brainkin", *arguments, "--cores", 2, **options)


def study(python: str, out: Path, config: dict, *targets: str) -> dict[str, float]:
    return timed(python, out, "run", common.write_config(config, out), "--out", out, *targets)


def demo(python: str, folder: Path) -> Timed:
    """The first run compiles, as it does after an installation."""
    env = os.environ | {"NUMBA_CACHE_DIR": str(folder / "numba")}
    for name, out in (("The demo, the first time", folder / "first"), ("The demo, later", folder / "later")):
        yield name, timed(python, out, "demo", "--out", out, env=env)


def table(python: str, folder: Path) -> Timed:
    config = {
        "simulate": {"scans_per_class": 0, "rows_per_class": [104, 72, 36]},
        "biomarkers": {"features": cohorts.BIOMARKERS[:6]},
    }
    yield "A default study of 212 simulated rows and 6 features", study(python, folder / "table", config)
    real = read_config(bundled("config/oasis1.yaml")) | {"folder": str(common.real_data("tables"))}
    yield "The OASIS-1 table, of 198 rows and 7 features", study(python, folder / "oasis", real)


def sso(python: str, folder: Path) -> Timed:
    """The pairs are measured first, untimed, into a store that both versions use."""
    template = FOLDER / "template.nii.gz"
    mri = cohorts.CROPS | {"methods": ["sso"], "store": str(FOLDER / "store")}
    config = {"participants": str(cohorts.crops(200)), "mri": mri}
    if not template.exists():
        out = folder / "template"
        timed(python, out, "template", common.write_config(config, out), "--out", template, "--results", out)
    mri["registration"] = {"route": "template", "template": str(template)}
    study(python, folder / "sso", config, "mri/divergences.npz")
    yield (
        "SSO's nested study of 201 simulated scans, from their pairs",
        study(python, folder / "sso", config, "summary.json"),
    )


def preparing(python: str, _: Path) -> Timed:
    seconds = float(subprocess.check_output([python, "-c", PREPARING, common.real_data("miccai2012/participants.tsv")]))
    yield "Preparing one real scan at 1 mm", {"cpu": seconds, "wall": seconds}


def eleven_scans(python: str, folder: Path) -> Timed:
    """Real scans with made-up classes."""
    *known, new = list(common.miccai_sources().values())[:12]
    rows = [[own.t1w.name[:4], ("CN", "AD")[at % 2], own.t1w, own.labels] for at, own in enumerate(known)]
    write_tsv(folder / "scans.tsv", ["participant_id", "diagnosis", "t1w", "labels"], rows)
    write_tsv(folder / "new.tsv", ["participant_id", "t1w", "labels"], [["new", new.t1w, new.labels]])
    mri = {"label_scheme": "neuromorphometrics", "k": 3, "folds": 2, "registration": {"route": "template"}}
    for name, methods in (("the default methods", {}), ("SSO alone", {"methods": ["sso"]})):
        out, config = (
            folder / f"eleven-{len(methods)}",
            {"participants": str(folder / "scans.tsv"), "mri": mri | methods},
        )
        yield f"A template study of 11 real scans, with {name}", study(python, out, config)
        predict = ["predict", out, folder / "new.tsv", "--out", out / "new-predictions.tsv"]
        yield f"`predict` for one scan, after a study with {name}", timed(python, out, *predict)


def brains(python: str, folder: Path) -> Timed:
    config = {"participants": str(cohorts.whole_brains(120)), "mri": {"methods": ["auto"]}}
    yield "120 simulated whole brains at 1 mm, with `auto`", study(python, folder / "brains", config)
    config = {"participants": str(common.real_data("miccai2012/participants.tsv")), "columns": {"class": "sex"}}
    config["classes"] = ["F", "M"]
    config["mri"] = {"labels": "none", "folds": 3}
    yield "24 real whole brains, with no labels", study(python, folder / "unlabelled", config)


CASES = {case.__name__: case for case in (table, demo, sso, preparing, eleven_scans, brains)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("python")
    parser.add_argument("cases", nargs="*", default=list(CASES))
    options, rows = parser.parse_args(), []
    shutil.rmtree(FOLDER, ignore_errors=True)
    for case in map(CASES.get, options.cases):
        old, new = dict(case(options.python, FOLDER / "old")), dict(case(sys.executable, FOLDER / "new"))
        for name in old:
            pairs = ((old[name][key], new[name][key]) for key in ("cpu", "wall"))
            rows.append([name, *(figure for was, now in pairs for figure in (was, now, round(now / was, 2)))])
    common.print_table(["", "CPU s, 0.3.0", "Now", "Ratio", "Wall s, 0.3.0", "Now", "Ratio"], rows)


if __name__ == "__main__":
    main()
