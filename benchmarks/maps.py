"""Whole-brain maps of real scans: their cost beside greedy, how well they repeat, and what the group maps find."""

from brainkin.outcomes.classes.estimates import performance

import common  # isort: skip

import argparse
import resource
import tempfile
from pathlib import Path

import numpy as np
import planted
from joblib import Parallel, delayed
from peers import one_way_greedy

from brainkin.config.settings import Mri
from brainkin.evaluation.design import permuted
from brainkin.evaluation.group_maps import SIGNIFICANCE, compare_classes
from brainkin.features import maps
from brainkin.features.measurements import BrainMaps
from brainkin.methods.classifier import Experiment
from brainkin.methods.grading import GradedBrains, grader
from brainkin.mri.images.grid import BRAIN_BOUNDS, template_crop
from brainkin.mri.images.loading import mni_template, read_volume
from brainkin.mri.images.volume import crop_image
from brainkin.mri.maps.mapping import space_of
from brainkin.mri.preparation.cache import PreparedScans, ScanCache
from brainkin.mri.sources import Source
from brainkin.studies.cross_validation import cross_validate

HIPPOCAMPI = np.array([(27, -21, -14), (-27, -21, -14)])
RESCANS = ["1003", "1023", "1004", "1024"]


def cost(folder: Path) -> BrainMaps:
    """From the stripped file to the stored maps. greedy is given the aligned images, and runs one way."""
    sources = [Source(name, source.t1w) for name, source in common.miccai_sources().items()]
    cache = ScanCache(Mri(labels="none").preparation, folder, keeps_brains=True)
    warm = PreparedScans(cache, cache.add_all(sources[:1]))  # Loading and compiling are not part of a scan's time.
    maps.gather(warm, space := space_of(warm), folder)
    seconds, brains = common.cpu_seconds(
        lambda: maps.gather(PreparedScans(cache, cache.add_all(sources)), space, folder)
    )
    ours, megabytes = seconds / (len(sources) - 1), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
    rows, moved = (
        [["brainkin", ours, 1, megabytes]],
        read_volume(sources[0].t1w).moved(cache.load(warm.scans[0]).to_grid),
    )
    for size in (1, space.voxel_size):
        images = [crop_image(image, template_crop(0, size, BRAIN_BOUNDS), size) for image in (mni_template(), moved)]
        theirs = common.cpu_seconds(lambda: one_way_greedy(*images, size))[0]  # noqa: B023
        rows.append([f"greedy at {size:g} mm", theirs, f"{theirs / ours:.0f}", ""])
    common.print_table(["", "CPU s a scan", "Times brainkin's", "Peak MB"], rows)
    return brains


def rescans(brains: BrainMaps) -> None:
    """Scores for made-up classes, with both people and their rescans held out."""
    test = np.array([brains.ids.tolist().index(name) for name in RESCANS])
    train, gaps = np.setdiff1d(np.arange(len(brains.ids)), test), []
    for seed in range(20):
        classes = np.random.default_rng(seed).permutation(len(brains.ids)) % 2
        fold = Experiment(GradedBrains(0), [brains]).fold(train, common.simulated_design(classes, 2, 0).training(train))
        own = grader(fold, 0)
        others = np.array((choice := own.calibrate()).training_scores)
        scores = own.scores(choice, test)[:, 1]
        gaps.append([np.abs(scores[::2] - scores[1::2]).mean(), np.abs(scores[:, None] - others[:, 1]).mean()])
    print("A score's gap to the rescan's is {:.2f}, and to strangers' {:.2f}.\n".format(*np.mean(gaps, axis=0)))


def shuffled(brains: BrainMaps, number: int) -> tuple[float, bool]:
    design = permuted(common.simulated_design(np.arange(len(brains.ids)) % 3, 5, 0), 0, number)
    score = performance(cross_validate(Experiment(GradedBrains(0), [brains]), design)).balanced_accuracy
    return score, bool(compare_classes(brains, design, number).p.min() > SIGNIFICANCE)


def group_maps(count: int) -> None:
    scans, rows = planted.real_scans(), []
    for kind, strength in (("atrophy", 0.4), ("shape", 6.0)):
        for seed in range(3):
            prepared, design = planted.planted_cohort(scans, kind, strength, seed)
            found = compare_classes(planted.maps_of(prepared), design, seed)
            voxels = np.argwhere((found.p[1] <= SIGNIFICANCE).any(axis=3))
            points = voxels @ found.affine[:3, :3].T + found.affine[:3, 3]
            distances = np.linalg.norm(points[:, None] - HIPPOCAMPI, axis=2).min(axis=1)
            rows.append([f"{kind} {strength:g}", seed, len(voxels), np.count_nonzero(distances < 25)])
    common.print_table(["Planted", "Seed", "Significant voxels", "Within 25 mm of a hippocampus's centre"], rows)
    clean = planted.maps_of(planted.planted_cohort(scans, "atrophy", 0, 0)[0])
    scores, empty = np.array(Parallel(-1)(delayed(shuffled)(clean, number) for number in range(count))).T
    print(f"Shuffled classes: balanced accuracy {scores.mean():.3f}; {empty.sum():.0f} of {count} maps are empty.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shuffles", type=int, default=40)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        rescans(cost(Path(folder)))
    if options.shuffles:
        group_maps(options.shuffles)


if __name__ == "__main__":
    main()
