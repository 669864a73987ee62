"""Does SSO tell real patients apart better with a stiffer registration? The OASIS-1 slabs, by the template route.

Each row is the mean ± standard deviation over seeds, which change the folds and also the scans that make the template.
ANTs takes 20 minutes for each template, so it keeps the first.
"""

from brainkin.outcomes.classes.estimates import performance

import common  # isort: skip

import argparse
import operator
from functools import reduce

import numpy as np
from joblib import Parallel, delayed

from brainkin.config.reading import read_config
from brainkin.config.settings import Registration
from brainkin.features.measurements import Pairwise
from brainkin.learning.metrics import auc
from brainkin.methods.classifier import Experiment
from brainkin.methods.registry import find_method
from brainkin.mri.images.volume import Volume
from brainkin.mri.pairs.scan_pairs import Pairs, gather
from brainkin.mri.preparation.cache import PreparedScans, ScanCache
from brainkin.mri.registration import native_engine
from brainkin.mri.registration.averaging import mean_image
from brainkin.mri.registration.native_engine import LEVELS, Level
from brainkin.studies.checking import read_inputs
from brainkin.studies.cross_validation import cross_validate

FOLDER = common.CACHE / "stiffness"
SCHEDULES = {
    "native": LEVELS,
    "native, stiff": (Level(40, 0.1), Level(24, 0.2), Level(6, 0.25)),
    "native, stopped early": (Level(4, 0.02), Level(4, 0.05), Level(2, 0.08)),
    "ants": LEVELS,
}


def measured(name: str, seed: int) -> list[float]:
    data = common.real_data("oasis1-slices")
    inputs = read_inputs(read_config(data / "study.yaml"), data)
    cache = ScanCache(inputs.settings.mri_section.preparation, FOLDER / "scans")
    prepared, template = (
        PreparedScans(cache, cache.add_all(inputs.sources)),
        FOLDER / f"template-{seed * (name != 'ants')}.nii.gz",
    )
    native_engine.register.__defaults__ = (LEVELS,)
    if not template.exists():
        scans = list(map(cache.load, prepared.scans))
        box, picked = (
            reduce(operator.or_, (scan.region for scan in scans)),
            np.random.default_rng(seed).permutation(len(scans)),
        )
        mean = mean_image([scans[at].image_on(box) for at in picked[:60]], native_engine.register)
        Volume(mean.astype(np.float32), box.affine(1)).save(template)
    native_engine.register.__defaults__ = (SCHEDULES[name],)
    found = gather(
        Pairs(prepared, Registration(engine=name.partition(",")[0], route="template", template=template), FOLDER / name)
    )
    values = Pairwise(found.subjects, found.features.tolist(), found.values).of(inputs.design("mri").ids)
    experiment = Experiment(find_method("mri", "sso").build(inputs.settings), [values])
    scores = performance(cross_validate(experiment, inputs.design("mri").with_folds(10, 1, seed)))
    curvature, is_ill = values.values[len(found.structures)], inputs.design("mri").classes > 0
    by_size = auc(-(curvature + curvature.T).mean(axis=1), is_ill)
    return [scores.auc, scores.balanced_accuracy, float(np.nanmean(found.registered_dice)), by_size]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--cores", type=int, default=-1)
    options, rows = parser.parse_args(), []
    for name in SCHEDULES:
        found = np.array(Parallel(options.cores)(delayed(measured)(name, seed) for seed in range(options.seeds)))
        rows.append([name, *(f"{own.mean():.3f} ± {own.std(ddof=1):.3f}" for own in found.T)])
        print(rows[-1], flush=True)
    common.print_table(
        ["Registration", "AUC", "Balanced accuracy", "Dice", "AUC of low left-hippocampal curvature"], rows
    )


if __name__ == "__main__":
    main()
