"""How closely the template route follows the direct one, on 24 real brains and on 130 real crops."""

import common  # isort: skip

import shutil

import numpy as np
from scipy import stats

from brainkin.config.settings import Registration
from brainkin.mri.pairs.divergences import Divergences
from brainkin.mri.pairs.scan_pairs import Pairs, gather
from brainkin.mri.preparation.cache import PreparedScans


def whole_brains() -> None:
    cache = common.miccai_cache()
    entries = cache.add_all(list(common.miccai_sources().values()))
    direct, template = (
        gather(Pairs(PreparedScans(cache, entries), Registration(route=route), common.CACHE / "pairs"))
        for route in ("direct", "template")
    )
    people, eye = np.array([entry.source.person for entry in entries]), np.eye(len(entries), dtype=bool)
    strangers, rescans = people[:, None] != people, np.argwhere((people[:, None] == people) & ~eye)
    rows = []
    for name, found in (("direct", direct), ("template", template)):
        ours, theirs = (part.values[6:] + part.values[6:].swapaxes(1, 2) for part in (found, direct))
        spearman = [stats.spearmanr(a[strangers], b[strangers]).statistic for a, b in zip(ours, theirs, strict=True)]
        is_found = np.where(eye, np.inf, ours).argmin(axis=2)[:, rescans[:, 0]] == rescans[:, 1]
        dice = f"{found.registered_dice[strangers].mean():.4f}"
        found_of_all, folded = f"{is_found.sum()} of {is_found.size}", found.folded_voxels.sum()
        rows.append([name, dice, np.mean(spearman[:6]), np.mean(spearman[6:]), found_of_all, folded])
    common.print_table(["Route", "Dice", "Spearman, curvature", "Spearman, diffusion", "Rescans found", "Folded"], rows)


def hippocampus_crops() -> None:
    folder, out = common.real_data("hippocampus-crops"), common.CACHE / "hippocampus"
    mri = {"t1w": f"{folder}/images/{{participant_id}}", "labels": f"{folder}/labels/{{participant_id}}"}
    mri |= {"label_scheme": {"hippocampus": [1, 2]}, "align": "centre", "methods": []}
    config = {"participants": [{"participant_id": path.name} for path in (folder / "images").iterdir()], "mri": mri}
    shutil.rmtree(out, ignore_errors=True)
    template, rows = out / "template.nii.gz", []
    common.run_brainkin(
        out / "run.log", "template", common.write_config(config, out), "--out", template, "--results", out
    )
    for route, registration in {"template": {"route": "template", "template": str(template)}, "direct": {}}.items():
        settings = config | {"mri": mri | {"registration": registration}}
        times = common.run_study(settings, out)
        dice = Divergences.load(out / "mri/divergences.npz").registered_dice
        rows.append([route, len(dice), round(times["cpu"]), dice[~np.eye(len(dice), dtype=bool)].mean()])
    common.print_table(["Route", "Crops", "CPU s", "Dice"], rows)


if __name__ == "__main__":
    whole_brains()
    hippocampus_crops()
