"""A study of 1,200 small simulated crops by the template route, and the 130 real hippocampus crops by both routes."""

import common  # isort: skip

import argparse
import shutil
from pathlib import Path

import numpy as np

from brainkin.files import write_tsv
from brainkin.imaging.grid import template_crop
from brainkin.mri.divergences import Divergences
from brainkin.schemes import SCHEMES
from brainkin.simulate.anatomy import labelled_template
from brainkin.simulate.scans import vary


def with_own_template(config: dict, out: Path) -> dict:
    shutil.rmtree(out, ignore_errors=True)
    arguments = [common.write_config(config, out), "--out", out / "template.nii.gz", "--results", out]
    common.run_brainkin(out / "run.log", "template", *arguments)
    return config | {
        "mri": config["mri"] | {"registration": {"route": "template", "template": str(out / "template.nii.gz")}}
    }


def many_scans(n: int) -> None:
    folder, box = common.CACHE / f"crops-{n}", template_crop(10, 1)
    if not (folder / "participants.tsv").exists():
        whole = labelled_template({name: number for name, (number,) in SCHEMES["freesurfer"].items()})
        source = [volume.around(np.array([box.start, box.stop])) for volume in whole]
        for number in range(n):
            for volume, name in zip(vary(*source, 3, np.random.default_rng(number)), ("t1w", "labels"), strict=True):
                volume.save(folder / f"{number}-{name}.nii")
        rows = ([number, "ABC"[number % 3], f"{number}-t1w.nii", f"{number}-labels.nii"] for number in range(n))
        write_tsv(folder / "participants.tsv", ["participant_id", "diagnosis", "t1w", "labels"], rows, simulated=True)
    mri = {"align": "centre", "voxel_size": 3, "methods": ["sso"], "folds": 2}
    config = with_own_template(
        {"participants": str(folder / "participants.tsv"), "mri": mri}, out := common.CACHE / f"study-{n}"
    )
    steps = {
        "Dry run": ["--dry-run"],
        "Prepared scans to a plan": ["work/mri/plan.json"],
        "The rest": [],
        "Nothing to do": [],
    }
    results = {name: common.run_study(config, out, 2, *options) for name, options in steps.items()}
    common.print_table(
        [f"{n} scans", "Wall s", "CPU s", "Largest process, MB"],
        ([name, *map(round, t.values())] for name, t in results.items()),
    )


def hippocampus_crops() -> None:
    folder, out = common.real_data("hippocampus-crops"), common.CACHE / "hippocampus"
    mri = {"t1w": f"{folder}/images/{{participant_id}}", "labels": f"{folder}/labels/{{participant_id}}"}
    mri |= {"label_scheme": {"hippocampus": [1, 2]}, "align": "centre", "methods": []}
    config = {"participants": [{"participant_id": path.name} for path in (folder / "images").iterdir()], "mri": mri}
    rows = []
    for route, settings in (("template", with_own_template(config, out)), ("direct", config)):
        times = common.run_study(settings, out)
        dice = Divergences.load(out / "mri/divergences.npz").registered_dice
        rows.append([route, len(dice), round(times["cpu"]), dice[~np.eye(len(dice), dtype=bool)].mean()])
    common.print_table(["Route", "Crops", "CPU s", "Dice"], rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scans", type=int, default=1200)
    hippocampus_crops()
    many_scans(parser.parse_args().scans)
