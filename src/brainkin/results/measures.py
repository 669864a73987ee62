"""One row for each scan, with its volumes, its quality and its held-out scores."""

from pathlib import Path
from typing import Any

import numpy as np

from brainkin.features.measurements import BrainMaps
from brainkin.files import write_tsv
from brainkin.mri.pairs.divergences import Divergences
from brainkin.results.stored import Stored


def write_measures(stored: Stored, path: Path) -> None:
    plan, scans = stored.plan, stored.scan_index.scans
    ids, study = np.array([scan.id for scan in scans]), plan.studies.get("mri")
    columns: dict[str, Any] = {"participant_id": ids}
    if study:
        design = stored.design("mri")
        columns |= {
            "class": design.class_names[design.classes],
            "age": design.age,
            "sex": design.sex,
            "site": design.site,
        }
    for at, name in enumerate(plan.settings.mri_section.scheme):
        columns[f"{name}_native_mm3"] = [scan.volumes[at] / scan.enlargement for scan in scans]
        columns[f"{name}_normalised_mm3"] = [scan.volumes[at] for scan in scans]
    columns["enlargement"] = [scan.enlargement for scan in scans]
    columns["longest_voxel_mm"] = [scan.source_spacing for scan in scans]
    columns["stripped_here"] = [int(scan.was_stripped) for scan in scans]
    columns["sides_mended"] = [int(scan.sides_mended) for scan in scans]
    if plan.maps_brains:
        columns["template_correlation"] = BrainMaps.load(plan.layout.measurements("maps")).of(ids).fits
    if plan.registers_pairs:
        columns["registered_dice"] = Divergences.load(plan.layout.measurements("divergences")).of(ids).median_dice
    for method in study.methods if study else ():
        shares = stored.out_of_fold("mri", method).mean_shares
        columns |= {f"{method}_share_{name}": own for name, own in zip(design.class_names, shares.T, strict=True)}
    write_tsv(path, list(columns), zip(*columns.values(), strict=True), simulated=plan.is_simulated)
