"""Rough costs on one core. They size jobs and inform `brainkin check`; no result depends on them."""

import math

import numpy as np

from brainkin.config.settings import Mri, Preparation
from brainkin.mri.images.grid import SPARE_MM
from brainkin.mri.pairs.store import PairStore
from brainkin.mri.preparation.scan_size import ScanSize, scans_in_a_template
from brainkin.schemes import feature_names, pair_shape

# A registration also works on a rim around its box, which is much of a thin slab.
RIM_VOXELS = 8
REGISTRATION_SECONDS_PER_MEGAVOXEL = {"native": 0.13, "ants": 110.0}
COMPOSITION_SECONDS_PER_MEGAVOXEL, MAP_SECONDS_PER_MEGAVOXEL = 0.007, 0.17
PAIR_OVERHEAD_SECONDS, SCAN_OVERHEAD_SECONDS = 0.0003, 0.03
ALIGNMENT_SECONDS, ANTS_ALIGNMENT_SECONDS, STRIPPING_SECONDS, SEGMENTATION_SECONDS = 0.15, 0.8, 8, 10
SCAN_BYTES_PER_VOXEL, FIELD_BYTES_PER_VOXEL = 0.6, 1.0


def _megavoxels(shape: np.ndarray) -> float:
    return float(np.prod(shape + RIM_VOXELS)) / 1e6


def pair_seconds(engine: str, route: str, crop: np.ndarray) -> float:
    rate = REGISTRATION_SECONDS_PER_MEGAVOXEL[engine] if route == "direct" else COMPOSITION_SECONDS_PER_MEGAVOXEL
    return rate * _megavoxels(crop) + PAIR_OVERHEAD_SECONDS


def preparation_seconds(mri: Preparation, size: ScanSize, n_scans: int) -> float:
    by_ants = mri.aligner == "ants"
    each = SCAN_OVERHEAD_SECONDS + 0.1 * (_megavoxels(size.brain) + _megavoxels(size.crop))
    each += (ANTS_ALIGNMENT_SECONDS if by_ants and mri.scheme else ALIGNMENT_SECONDS) * mri.needs_whole_brain
    return n_scans * (each + STRIPPING_SECONDS * size.stripped_share + SEGMENTATION_SECONDS * bool(mri.segment))


def maps_seconds(mri: Mri, size: ScanSize, n_scans: int) -> float:
    voxels = size.brain.prod() * (size.voxel_size / mri.voxel_size) ** 3
    for_the_template = 0 if mri.uses_mni else 2 * min(n_scans, scans_in_a_template(int(voxels)))
    return (n_scans + for_the_template) * MAP_SECONDS_PER_MEGAVOXEL * _megavoxels(size.brain)


def pairs_seconds(mri: Mri, route: str, size: ScanSize, n_scans: int) -> float:
    engine = mri.registration.engine
    to_template = n_scans * pair_seconds(engine, "direct", size.crop) * (route == "template")
    return to_template + math.comb(n_scans, 2) * pair_seconds(engine, route, size.crop)


def scans_bytes(mri: Mri, size: ScanSize, n_scans: int, *, with_maps: bool) -> float:
    """The maps are in their store, in one file for the folds, and in the model."""
    crop = SCAN_BYTES_PER_VOXEL * np.prod(size.crop + 2 * SPARE_MM / mri.voxel_size) * bool(mri.scheme)
    return n_scans * float(
        crop + (SCAN_BYTES_PER_VOXEL * size.brain.prod() + 3 * size.map_bytes if with_maps else crop)
    )


def pairs_bytes(mri: Mri, route: str, size: ScanSize, n_scans: int) -> float:
    fields = n_scans * FIELD_BYTES_PER_VOXEL * float(size.crop.prod()) * (route == "template")
    matrices = 2 * n_scans**2 * 8 * (len(feature_names(mri.scheme)) + 2)
    return fields + matrices + math.comb(n_scans, 2) * PairStore.record_bytes(pair_shape(mri.scheme))
