"""From checked inputs to the plan of a run, and the files that it asks for."""

import math
from dataclasses import dataclass
from pathlib import Path

from brainkin.common.batching import job_count
from brainkin.common.files import file_digest
from brainkin.common.paths import Layout
from brainkin.config.settings import Mri
from brainkin.evaluation.design import Design
from brainkin.features.registry import feature_sets
from brainkin.mri.sources import Source
from brainkin.pipeline.keys import step_keys
from brainkin.report.sections import exhibits
from brainkin.simulate.people import simulate_people
from brainkin.studies.inputs import Inputs
from brainkin.studies.plan import Plan, Roster, ScanList

MOST_BRAINS_IN_A_BATCH = 100
ATLAS_BATCHES = 2


@dataclass(frozen=True)
class Planned:
    plan: Plan
    roster: Roster
    designs: dict[str, Design]
    scans: ScanList


def make_plan(inputs: Inputs) -> Planned:
    settings = inputs.settings
    designs = {name: inputs.design(name) for name in inputs.studies}
    scans = ScanList(
        scans=_dealt(inputs.sources, _batch_count(settings.mri, len(inputs.sources)) if settings.mri else 0),
        atlases=_dealt(inputs.atlases, ATLAS_BATCHES if inputs.atlases else 0),
    )
    roster = Roster(
        people={name: sorted(set(inputs.cohorts[name].people.tolist())) for name in inputs.studies},
        aliases=inputs.aliases,
        excluded=inputs.excluded,
        notes=inputs.notes,
        table_hashes={str(path): file_digest(path) for path in inputs.tables},
    )
    plan = Plan(
        settings=settings,
        studies=inputs.studies,
        keys=step_keys(inputs, designs, scans, roster),
        is_simulated=inputs.is_simulated,
        registers_pairs=inputs.registers_pairs,
        n_scans=len(inputs.sources),
        scan_batches=len(scans.scans),
        atlas_batches=len(scans.atlases),
        table_features=list(inputs.panels),
    )
    return Planned(plan, roster, designs, scans)


def _batch_count(mri: Mri, n_scans: int) -> int:
    """Unaligned scans are most often crops. Any scan may turn out to need stripping, so a batch has a limit."""
    seconds_each = 10 if mri.segment else 1 if mri.uses_mni else 0.1
    return max(job_count(n_scans, seconds_each), math.ceil(n_scans * min(seconds_each, 1) / MOST_BRAINS_IN_A_BATCH))


def _dealt(sources: list[Source], n_batches: int) -> list[list[Source]]:
    return [sources[batch::n_batches] for batch in range(n_batches)]


def simulated_scans(plan: Plan) -> list[Path]:
    settings = plan.settings
    columns = simulate_people(settings.simulate, settings.seed)[0] if settings.simulate else {}
    return [plan.layout.simulated / name for kind in ("t1w", "labels") for name in columns.get(kind, []) if name]


def default_targets(plan: Plan, scan_ids: list[str]) -> list[Path]:
    layout = plan.layout
    files = [layout.summary, layout.excluded, layout.provenance, *map(layout.predictions, plan.studies)]
    files += [layout.divergences] * plan.registers_pairs + [layout.subsets] * plan.ranks_subsets
    if mri := plan.settings.mri:
        files += [layout.measures, *(map(layout.made_labels, scan_ids) if mri.segment else ())]
        files += [layout.simulated / "participants.tsv", *simulated_scans(plan)] * bool(plan.settings.simulate)
    if plan.maps_brains:
        files += [layout.maps_template, *plan.group_map_files(layout).values()]
    if plan.studies:
        files += [layout.model.description, layout.report, layout.shareable_report]
    return files + [path for exhibit in exhibits(plan) for path in exhibit.files(layout)]


def public_files(plan: Plan, scan_ids: list[str], layout: Layout) -> list[Path]:
    """Under `layout`. It lacks only the model's scans, which are named by their content."""
    files = [layout.root / path.relative_to(plan.layout.root) for path in default_targets(plan, scan_ids)]
    files += [*map(layout.model.design, plan.studies), *map(layout.model.measurements, feature_sets())]
    for study in plan.studies:
        # Results that are asked for by name. Snakemake would take one that is already there as its own.
        patterns = (path.relative_to(layout.root) for path in layout.experiment(study, "*", "*").values())
        files += [path for pattern in patterns for path in layout.root.glob(str(pattern))]
    if plan.settings.mri:
        files += [layout.divergences, layout.model.scan_index, layout.model.template]
    return list(dict.fromkeys(files))
