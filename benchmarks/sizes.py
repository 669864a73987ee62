"""Every command, rule and Python entry point on a small study, one of the papers' size, and one ten times that.

The cohorts are simulated. Scans are 3 mm crops, so that what shows is how each step grows with the cohort.
"""

import common  # isort: skip

import argparse
import re
import shutil
import sys
from collections import defaultdict
from pathlib import Path

import cohorts
import numpy as np
import pandas as pd

from brainkin import api
from brainkin.common.paths import Layout, bundled
from brainkin.mri.pairs.divergences import Divergences

SIZES = {"small": (12, (30, 30, 30)), "paper": (120, (156, 401, 102)), "tenfold": (1200, (1560, 4010, 1020))}


def new_people() -> Path:
    """Nine, with ids that no study has."""
    table = cohorts.crops(9, seed=1)
    people = pd.read_csv(table, sep="\t").assign(participant_id=[f"new-{letter}" for letter in "abcdefghi"])
    people.to_csv(table.with_name("new.tsv"), sep="\t", index=False)
    return table.with_name("new.tsv")


def time_commands(table: Path, out: Path) -> dict[str, float]:
    registration = {"route": "template", "template": str(out / "template.nii.gz")}
    study = {
        "participants": str(table),
        "mri": cohorts.CROPS | {"k": 3, "folds": 2, "registration": registration},
        "biomarkers": {"features": cohorts.BIOMARKERS, "folds": 2, "repeats": 1},
    }
    config, log, new = common.write_config(study, out), out / "run.log", new_people()
    run = ["run", config, "--out", out, "--cores", 2]
    commands = {
        "--help": ["--help"],
        "init": ["init", table.parent],
        "template": ["template", config, "--out", registration["template"], "--results", out],
        "check": ["check", config],
        "run --dry-run": [*run, "--dry-run"],
        "run": run,
        "run, with nothing to do": run,
        "predict --pages": ["predict", out, new, "--out", out / "predictions.tsv", "--pages", out / "pages"],
        "validate": ["validate", out, new, "--out", out / "validation"],
    }
    seconds = {f"brainkin {name}": common.run_brainkin(log, *words)["wall"] for name, words in commands.items()}
    snakemake = [sys.executable, "-m", "snakemake", "--snakefile", bundled("workflow/Snakefile"), "--cores", 2]
    snakemake += ["--directory", out, "--configfile", config, "--config", "output=."]
    return seconds | {"snakemake, with nothing to do": common.run_timed(log, *snakemake)["wall"]}


def time_python(table: Path, out: Path) -> dict[str, float]:
    """Each estimator is fitted on every second row, and predicts some of the others."""
    rows = pd.read_csv(table, sep="\t")
    scans = rows.dropna(subset="t1w").sort_values(["diagnosis", "participant_id"])
    divergences = Divergences.load(Layout(out).divergences).of(scans.participant_id.to_numpy(str)).values
    values, paths = rows[cohorts.BIOMARKERS].to_numpy(), np.array([str(table.parent / own) for own in scans.t1w])
    cases = [
        (api.AutoClassifier(), values, rows),
        (api.SmoteKnnClassifier(), values, rows),
        (api.AutoMRIClassifier(**cohorts.CROPS), paths, scans),
        (api.SSOClassifier(k=3, divergences=divergences), np.arange(len(scans))[:, None], scans),
    ]
    work = {
        type(estimator).__name__: lambda e=estimator, X=X, y=people.diagnosis: e.fit(X[::2], y[::2]).predict(X[1:19:2])
        for estimator, X, people in cases
    }
    work["load_model, and predict"] = lambda: api.load_model(out).predict(new_people())
    work["load_results"] = lambda: api.load_results(out)
    return {name: common.cpu_seconds(own)[0] for name, own in work.items()}


def rule_costs(out: Path) -> dict[str, str]:
    """From the last line of each job's log."""
    jobs = defaultdict(list)
    for log in sorted((out / "logs").rglob("*.log")):
        rule, step = log.stem.partition("-")[0], log.parent.name.split("-")[1:-1]
        used = re.findall(r"Took (\S+) s of CPU time, and up to (\d+) MB", log.read_text())
        jobs[" ".join([rule, *step] if rule == "classify" else [rule])] += [tuple(map(float, own)) for own in used]
    return {
        rule: f"{sum(cpu for cpu, _ in used):.1f} ({len(used)}; {max(mb for _, mb in used):.0f} MB)"
        for rule, used in jobs.items()
        if used
    }


def print_by_size(title: str, results: dict[str, dict]) -> None:
    names = dict.fromkeys(name for found in results.values() for name in found)
    common.print_table(
        [title, *results], ([name, *(found.get(name, "") for found in results.values())] for name in names)
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="*", default=list(SIZES))
    commands, rules = {}, {}
    for size in parser.parse_args().sizes:
        out = common.CACHE / f"study-{size}"
        shutil.rmtree(out, ignore_errors=True)
        table = cohorts.crops(*SIZES[size])
        commands[size] = time_commands(table, out) | time_python(table, out)
        rules[size] = rule_costs(out)
    print_by_size("Seconds", commands)
    print_by_size("CPU seconds (jobs; largest)", rules)


if __name__ == "__main__":
    main()
