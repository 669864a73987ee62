"""What `brainkin check` says of a sound study: class counts, time and disk."""

import math
from collections import Counter

import numpy as np

from brainkin.cohort.people import Cohort
from brainkin.imaging.grid import template_crop
from brainkin.mri import costs
from brainkin.mri.store import PairStore
from brainkin.progress import duration
from brainkin.settings import Mri
from brainkin.similarity.measures import MEASURES
from brainkin.study.inputs import Inputs

DIRECT_ROUTE_SECONDS = 2 * 3600


def overview(inputs: Inputs) -> list[str]:
    lines = ["No problems found." + " The cohort is simulated." * inputs.is_simulated]
    for study, cohort in inputs.cohorts.items():
        lines += ["", *_counts(study, cohort)]
        if study == "mri" and inputs.settings.mri:
            lines += _imaging_costs(inputs.settings.mri, len(cohort))
        if study == "biomarkers" and inputs.panel:
            lines.append(f"  features: {len(inputs.panel.names):,}")
            lines += [f"  incomplete rows, which smote_knn leaves out: {len(inputs.incomplete):,}"] * bool(
                inputs.incomplete
            )
    return lines + [f"\nNote: {note}" for note in inputs.notes]


def _counts(study: str, cohort: Cohort) -> list[str]:
    lines = [f"{study}: {len(cohort):,} rows of {len(set(cohort.people)):,} people"]
    if "person" in cohort.role_columns and len(set(cohort.people)) < len(cohort):
        lines[0] += f", grouped by {cohort.role_columns['person']}"
    if cohort.class_names:
        sizes = np.bincount(cohort.classes, minlength=len(cohort.class_names))
        lines.append(
            "  classes: " + ", ".join(f"{name} {n}" for name, n in zip(cohort.class_names, sizes, strict=True))
        )
    reasons = Counter(reason.partition(" is ")[0] for _, reason in cohort.excluded)
    return lines + [f"  left out: {count:,} ({reason})" for reason, count in reasons.most_common()]


def _imaging_costs(mri: Mri, n: int) -> list[str]:
    voxels, pairs = math.prod(template_crop(mri.margin, mri.voxel_size).shape), n * (n - 1) // 2
    engine, record = mri.registration.engine, PairStore.record_bytes((2, len(MEASURES), len(mri.scheme)))
    disk = n * voxels * costs.SCAN_BYTES_PER_VOXEL + pairs * record + n * n * 8 * (3 * len(mri.scheme) + 2)
    registration = costs.pair_seconds(engine, "direct", voxels)
    routes = {
        "direct": (pairs * registration, disk),
        "template": (
            n * registration + pairs * costs.pair_seconds(engine, "template", voxels),
            disk + n * voxels * costs.FIELD_BYTES_PER_VOXEL,
        ),
    }
    lines = [f"  {pairs:,} pairs with the {engine} engine, from nothing stored, at the standard crop's size:"]
    for route, (seconds, size) in routes.items():
        seconds += n * costs.PREPARATION_SECONDS * mri.uses_mni
        cost = f"{duration(seconds)} of CPU time, {math.ceil(size / 1e6):,} MB of disk"
        lines.append(f"    route: {route:9} about {cost}" + " (configured)" * (route == mri.registration.route))
    if routes["direct"][0] <= DIRECT_ROUTE_SECONDS:
        return [*lines, "  Recommended: `route: direct`. It is the paper's method, and is quick at this size."]
    return [*lines, "  Recommended: `route: template`. It follows the direct route closely, at a fraction of the cost."]
