"""What `brainkin check` says of a sound study: class counts, time and disk."""

import math
from collections import Counter

import numpy as np

from brainkin.cohort.people import Cohort, kind_of_reason
from brainkin.common.progress import duration
from brainkin.common.wording import first_of
from brainkin.features.measurements import Panel
from brainkin.studies.inputs import Exclusion, Inputs
from brainkin.studies.workload import Workload

# Up to this CPU time, the paper's own route is worth its cost.
DIRECT_ROUTE_SECONDS = 2 * 3600
MOST_NAMED = 5


def overview(inputs: Inputs) -> list[str]:
    lines = ["No problems found. The cohort is simulated." if inputs.is_simulated else "No problems found."]
    for study, cohort in inputs.cohorts.items():
        lines += ["", *_counts(study, cohort), *_left_out([row for row in inputs.excluded if row.study == study])]
        if study == "biomarkers":
            lines += _features(inputs.panels["biomarkers"].of(cohort.ids))
    return [*lines, "", *_costs(inputs.workload)] + [f"\nNote: {note}" for note in inputs.notes]


def _counts(study: str, cohort: Cohort) -> list[str]:
    n_people = len(set(cohort.people))
    lines = [f"{study}: {len(cohort):,} rows of {n_people:,} people"]
    if n_people < len(cohort) and "person" in cohort.role_columns:
        lines[0] += f", grouped by {cohort.role_columns['person']}"
    if cohort.class_names:
        sizes = [f"{name} {np.sum(cohort.classes == number)}" for number, name in enumerate(cohort.class_names)]
        lines.append(f"  classes: {', '.join(sizes)}")
    if "site" in cohort.role_columns:
        lines.append(f"  sites: {len(set(cohort.site) - {''})}")
    return lines


def _left_out(rows: list[Exclusion]) -> list[str]:
    """A few people are named, with their own reasons. More are counted."""
    lines = []
    for kind, count in Counter(kind_of_reason(row.reason) for row in rows).most_common():
        lines.append(f"  left out: {count:,} ({kind})")
        if count <= MOST_NAMED:
            lines += [f"    {row.id}: {row.reason}" for row in rows if kind_of_reason(row.reason) == kind]
    return lines


def _features(panel: Panel) -> list[str]:
    missing = +Counter(dict(zip(panel.names, panel.missing.sum(axis=0).tolist(), strict=True)))
    named = first_of([f"{name} {count:,}" for name, count in missing.most_common()], 2 * MOST_NAMED, "features")
    return [f"  features: {len(panel.names):,}", f"  missing values: {', '.join(named) or 'none'}"]


def _costs(work: Workload) -> list[str]:
    def cost(route: str | None = None) -> str:
        megabytes = math.ceil(work.disk_bytes(route) / 1e6)
        return f"about {duration(work.seconds(route))} of CPU time, {megabytes:,} MB of disk"

    if not work.registers_pairs:
        return [f"The whole run, from nothing stored, takes {cost()}."]
    registration, pairs = work.settings.mri_section.registration, math.comb(work.n_scans, 2)
    lines = [f"The whole run, from nothing stored, with {pairs:,} pairs by the {registration.engine} engine:"]
    for route in ("direct", "template"):
        lines.append(f"  route: {route:9} {cost(route)}{' (configured)' if route == registration.route else ''}")
    if work.pairs_seconds("direct") <= DIRECT_ROUTE_SECONDS:
        return [*lines, "  Recommended: `route: direct`. It is the paper's method, and is quick at this size."]
    return [*lines, "  Recommended: `route: template`. It follows the direct route closely, at a fraction of the cost."]
