"""Take a results folder for a run. The results of another study are archived first."""

import zipfile
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from brainkin.common.files import atomic, file_digest
from brainkin.common.progress import log
from brainkin.errors import InputError
from brainkin.model.stored import Model
from brainkin.pipeline.planning import Planned, make_plan
from brainkin.pipeline.start import inspect
from brainkin.results import claiming
from brainkin.results.manifest import Manifest
from brainkin.studies.checking import read_inputs
from brainkin.studies.inputs import Inputs
from brainkin.studies.plan import Plan


def read_again(plan: Plan, table_hashes: dict[str, str]) -> tuple[Inputs, Planned]:
    """What the Snakefile read, and made this plan from."""
    planned = make_plan(inputs := read_inputs(plan.settings.model_dump(mode="json"), Path()))
    if planned.roster.table_hashes != table_hashes:
        raise InputError("A table changed during the run. Run it again.")
    return inputs, replace(planned, plan=plan)


def take_folder(inputs: Inputs, planned: Planned, configs: list[Path]) -> None:
    manifest = inspect(inputs, planned, planned.plan.layout, configs)
    notice, archive = replacement(manifest, planned)
    if archive and not archive.exists():
        with atomic(archive) as partial, zipfile.ZipFile(partial, "w", strict_timestamps=False) as kept:
            for path in filter(manifest.owns, manifest.outdated):
                kept.write(path, manifest.name(path))
    if notice:
        log.warning("Note: %s", notice)
    claiming.claim(manifest)


def replacement(manifest: Manifest, planned: Planned) -> tuple[str | None, Path | None]:
    """What the user should be told of the folder's results, and where they are to be kept, if anywhere."""
    layout = manifest.layout
    description, root = layout.model.description, layout.root.absolute()
    if not manifest.owns(description) or manifest.is_current(description):
        return None, None
    try:
        if not _is_of_another_study(Model.load(layout.model.root), planned):
            return f"This run replaces the results and the model in {root}, which are out of date.", None
        what = "another study"
    except InputError:
        what = "a study whose model is not whole"
    made = datetime.fromtimestamp(manifest.contents.files[manifest.name(description)].mtime_ns / 1e9)
    archive = layout.replaced.absolute() / f"{made:%Y-%m-%d}-{file_digest(description)[:8]}.zip"
    return f"This run replaces {what} in {root}. Its results and its model are kept in {archive}.", archive


def _is_of_another_study(model: Model, planned: Planned) -> bool:
    """Of another table, another outcome, mostly other people, or wholly other measurements."""
    before, now = model.settings, planned.plan.settings
    had = {"scans"} if before.mri else set()
    had |= set(model.measurements("biomarkers").names) if "biomarkers" in model.needs else set()
    has = {"scans"} if now.mri else set()
    has |= set(planned.plan.studies["biomarkers"].features) if now.biomarkers else set()
    earlier = {person for study in model.studies.values() for person in study.people}
    present = {person for people in planned.roster.people.values() for person in people}
    is_same_table = before.tables[:1] == now.tables[:1] and before.columns.class_ == now.columns.class_
    return not (is_same_table and had & has and 2 * len(earlier & present) > len(earlier))
