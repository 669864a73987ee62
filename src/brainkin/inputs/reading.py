"""Read everything that a config names, and check each study that it asks for."""

from pathlib import Path
from typing import Any

from brainkin.cohort.assembly import read_cohort
from brainkin.cohort.table import Table, listed_table
from brainkin.config.validation import parse_settings
from brainkin.errors import Problems
from brainkin.inputs.biomarkers import add_biomarker_study
from brainkin.inputs.checked import Inputs
from brainkin.inputs.fused import add_fused_study
from brainkin.inputs.mri import add_mri_study, check_scans, lacks_files
from brainkin.settings import Settings
from brainkin.simulate.people import simulate_people


def read_inputs(content: dict[str, Any], folder: Path, *, read_scans: bool = False) -> Inputs:
    """Raises one InputError with every problem. Scans are slow to read, so it waits for a reason to open them."""
    problems = Problems()
    settings = parse_settings(content, folder, problems)
    inputs = Inputs(settings)
    with problems.collected():
        cohort = read_cohort(settings, problems, _simulated_table(settings))
        if settings.mri:
            with problems.collected():
                add_mri_study(inputs, cohort, problems)
        if settings.biomarkers:
            add_biomarker_study(inputs, settings.biomarkers, cohort, problems)
    if settings.mri and not settings.simulate and (read_scans or problems.found or lacks_files(inputs)):
        check_scans(inputs, problems)
    problems.raise_any()
    if "mri" in inputs.methods and inputs.panel:
        add_fused_study(inputs, inputs.panel)
    return inputs


def inputs_of(settings: Settings) -> Inputs:
    return read_inputs(settings.model_dump(mode="json"), settings.folder)


def _simulated_table(settings: Settings) -> Table | None:
    if not settings.simulate:
        return None
    columns, _ = simulate_people(settings.simulate, settings.seed)
    rows = [dict(zip(columns, cells, strict=True)) for cells in zip(*columns.values(), strict=True)]
    return listed_table("the simulated table", rows)
