"""All MRI methods on real scans of 31 people, with atrophy, or a change of shape alone, planted in both hippocampi.

Each seed deals the people into three classes, which get none, half and all of the effect. For the paper's methods it is
planted after alignment, and pairs go by the template route. For `auto` it is planted in the whole scan.
 The effects are simulated; the anatomy and its variation are real.
"""

from brainkin.outcomes.classes.estimates import performance

import common  # isort: skip

import argparse
from dataclasses import replace

import numpy as np
from joblib import Parallel, delayed

from brainkin.common.schemes import SCHEMES
from brainkin.config.settings import Mri, Registration, Settings, Simulate
from brainkin.evaluation.design import Design
from brainkin.features import maps
from brainkin.features.measurements import BrainMaps, Pairwise, Panel
from brainkin.methods.classifier import Experiment
from brainkin.methods.registry import find_method
from brainkin.mri.images.loading import read_labels, read_volume
from brainkin.mri.images.prepared import PreparedScan
from brainkin.mri.images.volume import Volume
from brainkin.mri.maps.mapping import space_of
from brainkin.mri.pairs.scan_pairs import Pairs, gather
from brainkin.mri.preparation.cache import PreparedScans, ScanCache, record_of
from brainkin.mri.preparation.intensities import corrected
from brainkin.mri.preparation.records import CachedScan
from brainkin.mri.preparation.resampling import whole_brain
from brainkin.mri.sources import Source
from brainkin.simulate.scans import Effect, plant
from brainkin.studies.cross_validation import cross_validate

STRENGTHS = {"atrophy": (0.1, 0.2, 0.4), "shape": (1.5, 3.0, 6.0)}
MRI = Mri(k=5, folds=5, registration=Registration(route="template"))
FOLDER = common.CACHE / "planted"


def real_scans() -> list[CachedScan]:
    """One for each person."""
    miccai = {source.person: source for source in reversed(common.miccai_sources().values())}
    folders = sorted(common.real_data("neurite-oasis").iterdir())
    neurite = [Source(f.name, f / "aligned_norm.nii.gz", f / "aligned_seg35.nii.gz") for f in folders]
    cache = common.miccai_cache()
    return cache.add_all(list(miccai.values())) + ScanCache(Mri(label_scheme="neurite"), cache.folder).add_all(neurite)


def planted_entry(original: CachedScan, effect: Effect) -> CachedScan:
    path = FOLDER / f"{original.digest}-{effect.kind if effect.size else 'none'}-{effect.size:g}.npz"
    brain = path.with_name(f"brain-{path.name}")
    if not path.exists():
        scan, source = PreparedScan.load(common.CACHE / "scans" / original.file), original.source
        scheme = {name: [number] for number, name in enumerate(scan.structures, start=1)}
        image, labels = (Volume(part, scan.extent.affine(1)) for part in (scan.image, scan.labels))
        image, labels = plant(image, labels, scheme, effect)
        own = SCHEMES["neurite" if "aligned" in source.t1w.name else "neuromorphometrics"]
        planted = plant(read_volume(source.t1w), read_labels(source.labels), own, effect)[0]
        whole_brain(corrected(planted), MRI).save(brain)
        replace(scan, image=np.rint(image.data).astype(np.uint8), labels=labels.data.astype(np.uint8)).save(path)
    record = record_of(PreparedScan.load(path), original.source, path.name, {})
    return replace(record, brain_digest=PreparedScan.load(brain).digest)


def planted_cohort(scans: list[CachedScan], kind: str, strength: float, seed: int) -> tuple[PreparedScans, Design]:
    classes = np.random.default_rng(seed).permutation(np.arange(len(scans)) % 3)
    entries = [
        planted_entry(scan, Effect(kind, strength * step / 2)) for scan, step in zip(scans, classes, strict=True)
    ]
    return PreparedScans(ScanCache(MRI, FOLDER), entries), common.simulated_design(classes, MRI.folds, seed)


def scores(prepared: PreparedScans, design: Design, names: list[str]) -> list[float]:
    """The last is `auto` with no labels."""
    found, brains = gather(Pairs(prepared, MRI.registration, FOLDER / "pairs")), maps_of(prepared)
    data = {
        "divergences": Pairwise(design.ids, found.features.tolist(), found.values),
        "volumes": Panel.of_numbers(design.ids, found.structures.tolist(), found.volumes),
        "maps": brains,
    }
    settings, methods = Settings(simulate=Simulate(), mri=MRI), [find_method("mri", name) for name in names]
    experiments = [Experiment(method.build(settings), [data[name] for name in method.needs]) for method in methods]
    experiments.append(replace(experiments[0], measurements=[replace(brains, near=brains.near[:0])]))
    return [100 * performance(cross_validate(experiment, design)).balanced_accuracy for experiment in experiments]


def maps_of(prepared: PreparedScans) -> BrainMaps:
    return maps.gather(prepared, space_of(prepared), FOLDER)


def row_of(scans: list[CachedScan], kind: str, strength: float, seeds: range) -> list[str]:
    found = np.array([scores(*planted_cohort(scans, kind, strength, seed), MRI.methods) for seed in seeds])
    errors = found.std(axis=0, ddof=1) / np.sqrt(len(seeds))
    title = f"{strength:.0%} atrophy" if kind == "atrophy" else f"{strength:g} mm bend"
    return [title, *(f"{mean:.0f} ± {error:.0f}" for mean, error in zip(found.mean(axis=0), errors, strict=True))]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=6)
    seeds, scans = range(parser.parse_args().seeds), real_scans()
    jobs = (delayed(row_of)(scans, kind, size, seeds) for kind, sizes in STRENGTHS.items() for size in sizes)
    common.print_table(["Full effect", *MRI.methods, "auto, no labels"], Parallel(-1)(jobs))


if __name__ == "__main__":
    main()
