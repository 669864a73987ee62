"""How closely the template route follows the direct one, on the 24 real MICCAI 2012 scans."""

import common  # isort: skip

import numpy as np
from scipy import stats

from brainkin.mri.gather import gather
from brainkin.mri.pairs import Pairs
from brainkin.mri.scans import Preparer
from brainkin.mri.sources import find_atlases
from brainkin.settings import Mri, Registration


def main() -> None:
    mri, cache = Mri(label_scheme="neuromorphometrics"), common.CACHE / "scans"
    entries = Preparer(mri, cache).sound_entries(find_atlases(common.real_data("miccai2012/participants.tsv")))
    routes = (mri.model_copy(update={"registration": Registration(route=route)}) for route in ("direct", "template"))
    direct, template = (gather(Pairs(settings, entries, cache, common.CACHE / "pairs")) for settings in routes)
    people, eye = np.array([entry["person"] for entry in entries]), np.eye(len(entries), dtype=bool)
    strangers, rescans = people[:, None] != people, np.argwhere((people[:, None] == people) & ~eye)
    rows = []
    for name, found in (("direct", direct), ("template", template)):
        ours, theirs = (part.values[6:] + part.values[6:].swapaxes(1, 2) for part in (found, direct))
        spearman = [stats.spearmanr(a[strangers], b[strangers]).statistic for a, b in zip(ours, theirs, strict=True)]
        is_found = np.where(eye, np.inf, ours).argmin(axis=2)[:, rescans[:, 0]] == rescans[:, 1]
        dice = f"{found.registered_dice[strangers].mean():.4f}"
        rows.append(
            [
                name,
                dice,
                np.mean(spearman[:6]),
                np.mean(spearman[6:]),
                f"{is_found.sum()} of {is_found.size}",
                found.folded_voxels.sum(),
            ]
        )
    common.print_table(["Route", "Dice", "Spearman, curvature", "Spearman, diffusion", "Rescans found", "Folded"], rows)


if __name__ == "__main__":
    main()
