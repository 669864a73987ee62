"""Read everything that a config names, and check each study that it asks for."""

from pathlib import Path
from typing import Any

from brainkin.cohort.assembly import read_cohort
from brainkin.cohort.people import Cohort
from brainkin.config.reading import parse_settings
from brainkin.config.settings import Settings
from brainkin.errors import Problems
from brainkin.features.measurements import Panel
from brainkin.features.registry import table_features
from brainkin.mri.antspy import environment
from brainkin.mri.sources import Source, find_atlases
from brainkin.outcomes.registry import asked_for
from brainkin.simulate.people import simulate_people
from brainkin.studies.biomarkers import biomarker_study, check_size, fused_study
from brainkin.studies.enrolment import method_name_problems
from brainkin.studies.inputs import Enrolment, Inputs
from brainkin.studies.mri import mri_study
from brainkin.tables.table import Table, listed_table


def read_inputs(content: dict[str, Any], folder: Path, *, read_scans: bool = False) -> Inputs:
    """Raises one InputError with every problem. Scans are slow to read, so it waits for a reason to open them."""
    problems = Problems()
    settings = parse_settings(content, folder, problems)
    problems.add(*method_name_problems(settings))
    enrolled: dict[str, Enrolment] = {}
    panels: dict[str, Panel] = {}
    sources: list[Source] = []
    with problems.collected():
        cohort = read_cohort(settings, problems, _simulated_table(settings), asked_for(settings).read)
        if settings.biomarkers:
            check_size(cohort)
        panels = _panels(cohort, settings, problems)
        if settings.mri:
            with problems.collected():
                enrolled["mri"], sources = mri_study(settings, cohort, panels, problems)
        if settings.biomarkers:
            enrolled["biomarkers"] = biomarker_study(settings, cohort, panels, problems)
    mri, simulate = settings.mri, settings.simulate
    atlases = _labelled_scans(mri.atlas_table if mri else None, problems)
    simulation_sources = _labelled_scans(simulate.sources if simulate and mri else None, problems)
    scan_size = None
    if mri and mri.uses_ants and not environment.is_made():
        problems.add(environment.ABSENT)
    elif mri and not simulate and (read_scans or problems.found or _lacks_files(sources + atlases)):
        from brainkin.mri.preparation.agreement import survey  # Loads the image libraries, which planning does without.

        scan_size = survey(sources, atlases, mri, settings.confirmed, problems)
    problems.raise_any()
    if mri and mri.methods and settings.biomarkers:
        enrolled["fused"] = fused_study(settings, enrolled["mri"].cohort, panels)
    return Inputs(
        settings=settings,
        cohorts={name: part.cohort for name, part in enrolled.items() if part.study or name == "mri"},
        studies={name: part.study for name, part in enrolled.items() if part.study},
        panels=panels,
        sources=sources,
        atlases=atlases,
        simulation_sources=simulation_sources,
        excluded=sorted(row for part in enrolled.values() for row in part.excluded),
        scan_size=scan_size,
        notes=cohort.notes + problems.notes + [note for part in enrolled.values() for note in part.notes],
    )


def _panels(cohort: Cohort, settings: Settings, problems: Problems) -> dict[str, Panel]:
    panels = {}
    for name, feature_set in table_features().items():
        with problems.collected():
            if len(cohort) and (panel := feature_set.encode(cohort, settings, problems)):
                panels[name] = panel
    return panels


def _labelled_scans(table: Path | None, problems: Problems) -> list[Source]:
    with problems.collected():
        return find_atlases(table) if table else []
    return []


def _lacks_files(sources: list[Source]) -> bool:
    return not all(path.is_file() for source in sources for path in source.files)


def _simulated_table(settings: Settings) -> Table | None:
    if not settings.simulate:
        return None
    columns, _ = simulate_people(settings.simulate, settings.seed)
    rows = [dict(zip(columns, cells, strict=True)) for cells in zip(*columns.values(), strict=True)]
    return listed_table("the simulated table", rows)
