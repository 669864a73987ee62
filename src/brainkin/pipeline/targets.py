"""The files that a run asks for, and those that it may write where users look."""

from pathlib import Path

from brainkin.features.registry import feature_sets
from brainkin.paths import Layout
from brainkin.report.sections import exhibits
from brainkin.simulate.people import simulate_people
from brainkin.studies.plan import Plan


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
