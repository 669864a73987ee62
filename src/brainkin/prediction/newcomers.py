"""Read and check the table of new people."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from brainkin.biomarkers.encoding import encode, unknown_levels
from brainkin.cohort import cells as text
from brainkin.cohort.assembly import read_cohort
from brainkin.cohort.people import Cohort
from brainkin.cohort.reading import read_table
from brainkin.cohort.table import Table
from brainkin.errors import InputError, Problems
from brainkin.mri.sources import Source, find_sources, with_scans
from brainkin.progress import log
from brainkin.settings import Columns, Mri, Settings
from brainkin.study.model import Model


@dataclass(frozen=True)
class Newcomers:
    cohort: Cohort
    biomarkers: dict[str, np.ndarray]  # by id, for those who have any
    sources: list[Source]


def read_newcomers(model: Model, path: Path) -> Newcomers:
    problems = Problems()
    features = model.panel.names if "biomarkers" in model.studies else []
    table = read_table(path, [*model.settings.column_names, *features, "participant_id", "t1w"])
    cohort = read_cohort(_settings_for(model, table, features), problems, table, classify=False)
    problems.add(*_already_seen(model, cohort))
    biomarkers = _biomarkers(model, cohort, problems) if features else {}
    folders = [path.parent.absolute(), model.settings.folder]
    sources = _sources(model.mri, cohort, folders, biomarkers, problems) if "mri" in model.studies else []
    problems.raise_any()
    measured = {*biomarkers, *(source.id for source in sources)}
    needs = ["a scan"] if "mri" in model.studies else []
    if features:
        needs.append(f"the columns {', '.join(features[:12])}")
    if blank := [name for name in cohort.ids if name not in measured]:
        raise InputError(*(f"{name} has nothing to classify by. Give {' or '.join(needs)}." for name in blank))
    return Newcomers(cohort, biomarkers, sources)


def _settings_for(model: Model, table: Table, features: list[str]) -> Settings:
    """The study's way of reading tables, less whatever this table has no column for. No row is selected away."""
    settings = model.settings
    roles = {role: name for role, name in settings.columns.model_dump().items() if name in table and role != "class"}
    joins = [
        join
        for join in settings.join
        if join.file.exists() and all(k in table for k in join.keys or [settings.columns.id])
    ]
    is_joined = bool(joins) and 0 < sum(name in table for name in features) < len(features)
    changes = {
        "columns": Columns.model_validate(roles),
        "select": {},
        "ignore": [name for name in settings.ignore if name in table and is_joined],
        "missing": {name: codes for name, codes in settings.missing.items() if name in table},
        "join": joins if is_joined else [],
    }
    return settings.model_copy(update=changes)


def _already_seen(model: Model, cohort: Cohort) -> list[str]:
    if "id" not in cohort.role_columns:
        return []
    seen = {text.identity(name) for study in model.studies for name in model.design(study).ids.tolist()}
    seen |= {person for study in model.studies.values() for person in study["people"]}
    columns = {study["person_column"] for study in model.studies.values()} - {None}
    aliases = [cohort.ids, cohort.people, *(cohort.table[name].cells for name in columns if name in cohort.table)]
    return [
        f"{names[0]} was seen in training, so a prediction would be meaningless. See the study's predictions.tsv."
        for names in zip(*aliases, strict=True)
        if seen & set(map(text.identity, names))
    ]


def _biomarkers(model: Model, cohort: Cohort, problems: Problems) -> dict[str, np.ndarray]:
    panel = model.panel
    absent = [name for name in panel.names if name not in cohort.table]
    # Age and sex alone are a description of a scanned person, not an attempt at biomarkers.
    if set(panel.names) - set(absent) <= set(cohort.role_columns.values()) and absent:
        return {}
    if absent:
        problems.add(f"{cohort.table.name} lacks the columns {', '.join(absent)}. Add them, blank where not measured.")
        return {}
    values = np.full((len(cohort), len(panel.levels)), np.nan)
    for feature, name in enumerate(panel.names):
        columns = panel.features.columns([feature])
        with problems.collected():
            levels = [panel.levels[column] for column in columns]
            problems.add(*unknown_levels(cohort.table[name], levels))
            values[:, columns] = encode(cohort.table[name], levels)
    return {name: row for name, row in zip(cohort.ids.tolist(), values, strict=True) if not np.isnan(row).all()}


def _sources(
    mri: Mri, cohort: Cohort, folders: list[Path], biomarkers: dict[str, np.ndarray], problems: Problems
) -> list[Source]:
    """By the study's patterns, unless the table has its own t1w, labels or mask columns."""
    own = [kind for kind, pattern in mri.patterns.items() if kind in cohort.table and f"{{{kind}}}" not in pattern]
    mri = mri.model_copy(update={kind: f"{{{kind}}}" for kind in own})
    if absent := [name for name in mri.pattern_columns if name not in cohort.table]:
        if biomarkers and "t1w" not in cohort.table:
            return []
        raise InputError(f"{cohort.table.name} lacks the columns {', '.join(absent)}, by which the model finds a scan.")
    sources = []
    for source in find_sources(with_scans(cohort, mri), mri, folders, problems):
        if source.id in biomarkers and "t1w" not in cohort.table and not any(path.exists() for path in source.files):
            log.warning("Note: %s has no scan at %s, and is classified by biomarkers alone.", source.id, source.t1w)
        else:
            sources.append(source)
    return sources
