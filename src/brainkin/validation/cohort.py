"""Read a cohort with known outcomes, on which a model is to be validated."""

from pathlib import Path
from typing import Any

import numpy as np

from brainkin.cohort.assembly import read_cohort
from brainkin.cohort.people import Cohort
from brainkin.config.reading import parse_settings, read_config
from brainkin.config.settings import Confirmed, Mri, Settings
from brainkin.errors import InputError, Problems
from brainkin.features.measurements import Panel
from brainkin.features.strays import check_strays, is_confirmed
from brainkin.learning.data import positions
from brainkin.model.new_people import NewPeople, new_people, settings_for, table_for
from brainkin.model.stored import Model
from brainkin.tables.cells import quoted

CONFIG_ENDINGS = (".yaml", ".yml", ".json")
# Where a cohort's files are, and how its labels are numbered. All else must be as in the model.
OWN_MRI_KEYS = ("t1w", "labels", "mask", "label_scheme")
# With this share of its values outside the training range, a column is taken to be coded differently.
MOST_OUTSIDE = 0.5


def read_other_cohort(
    model: Model, path: Path, segment_command: str | None, *, are_different: bool
) -> tuple[NewPeople, Settings]:
    """From a table like the study's own, or from a config with its own joins, names and codings."""
    problems, table = Problems(), None
    if path.suffix.lower() in CONFIG_ENDINGS:
        settings, mri = _of_config(model, path, problems)
    else:
        settings, mri = settings_for(model, table := table_for(model, path)), model.mri
        columns = settings.columns.model_copy(update={"class_": model.settings.columns.class_})
        settings = settings.model_copy(
            update={"columns": columns, "participants": path, "confirmed": Confirmed(), "title": ""}
        )
    if are_different:
        settings = settings.model_copy(
            update={"confirmed": settings.confirmed.model_copy(update={"different_people": "all"})}
        )
    settings = settings.model_copy(
        update={
            "classes": settings.classes or model.settings.classes,
            "outcome": settings.outcome or model.settings.outcome,
        }
    )
    cohort = read_cohort(settings, problems, table, model.outcome.read_another)
    folders = [path.parent, settings.folder, *(own.parent for own in settings.tables)]
    people = new_people(
        model, cohort, settings, mri, [folder.absolute() for folder in folders], segment_command, problems
    )
    if "biomarkers" in people.panels:
        _check_coding(people.panels["biomarkers"], model.panels["biomarkers"], cohort, settings.confirmed, problems)
    problems.raise_any()
    return people, settings


def _of_config(model: Model, path: Path, problems: Problems) -> tuple[Settings, Mri | None]:
    content: dict[str, Any] = read_config(path)
    own = content.pop("mri", None) or {}
    names = model.panels["biomarkers"].names if "biomarkers" in model.panels else []
    content["biomarkers"] = {"features": names}
    if model.mri:
        keys = OWN_MRI_KEYS if model.mri.scheme else ("t1w", "mask")
        content["mri"] = model.mri.model_dump(mode="json") | {key: own[key] for key in keys if key in own}
        content["mri"] |= {"subsets": {}, "methods": ["auto"]} | ({"segment": None} if "labels" in own else {})
    settings = parse_settings(content, path.parent, problems)
    if settings.simulate:
        raise InputError(f"{path} simulates its cohort. Run it, and validate on its simulated/participants.tsv.")
    if model.mri and list(settings.mri_section.scheme) != list(model.mri.scheme):
        raise InputError(f"`mri.label_scheme` must name the model's structures: {', '.join(model.mri.scheme)}.")
    return settings, settings.mri


def _check_coding(new: Panel, known: Panel, cohort: Cohort, confirmed: Confirmed, problems: Problems) -> None:
    names, coded_alike = set(known.names), []
    for name, theirs, ours in zip(known.column_names, new.features.values.T, known.features.values.T, strict=True):
        if name not in names or is_confirmed(column := cohort.table[name], confirmed):
            continue
        values = np.full(len(cohort), np.nan)
        values[positions(new.ids, cohort.ids)] = theirs
        theirs, ours = theirs[np.isfinite(theirs)], ours[np.isfinite(ours)]
        if len(theirs) and len(ours) and np.mean((theirs < ours.min()) | (theirs > ours.max())) > MOST_OUTSIDE:
            key = quoted(name)
            problems.add(
                f"{name} seems to be coded differently: it runs from {theirs.min():g} to {theirs.max():g} here, and "
                f"from {ours.min():g} to {ours.max():g} in training. In the cohort's config, give it the model's codes "
                f"with `recode: {{{key}: {{NEW: {{min: LOW, max: HIGH}}}}}}`, or its unit with "
                f"`scale: {{{key}: FACTOR}}`. If the cohorts differ so, add `confirmed: {{values: [{key}]}}`."
            )
        else:
            coded_alike.append((column, values))
    check_strays(coded_alike, problems)
