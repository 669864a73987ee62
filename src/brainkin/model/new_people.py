"""Read and check the table of new people."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from pydantic import ValidationError

from brainkin.cohort.assembly import read_cohort
from brainkin.cohort.people import Cohort
from brainkin.cohort.shapes import shaped
from brainkin.common.progress import log
from brainkin.config.settings import Columns, Confirmed, Mri, Segment, Settings
from brainkin.errors import InputError, Problems
from brainkin.features.feature_set import Unread
from brainkin.features.measurements import Panel
from brainkin.features.registry import table_features
from brainkin.features.scan_sources import find_sources, with_scans
from brainkin.model.seen import seen_by_matches, seen_by_name, seen_by_values
from brainkin.model.stored import Model
from brainkin.mri.antspy import environment
from brainkin.mri.sources import Source
from brainkin.tables.reading import read_table
from brainkin.tables.table import Table


@dataclass(frozen=True)
class NewPeople:
    cohort: Cohort
    panels: dict[str, Panel]  # by feature set, with the rows of those who have any value
    sources: list[Source]
    mri: Mri | None  # how their scans are to be prepared
    confirmed: Confirmed
    seen: dict[str, str]  # by id, why the row is taken for a training person's
    unread: dict[str, dict[str, dict[str, str]]]  # by feature set, id and feature, the cells that the model cannot take

    @property
    def ids(self) -> list[str]:
        return self.cohort.ids.tolist()


def read_new_people(model: Model, path: Path, segment_command: str | None, *, are_different: bool) -> NewPeople:
    problems, table = Problems(), table_for(model, path)
    settings = settings_for(model, table).model_copy(
        update={"confirmed": Confirmed(different_people="all" if are_different else [])}
    )
    cohort = read_cohort(settings, problems, table, read_outcome=None)
    return new_people(
        model, cohort, settings, model.mri, [path.parent.absolute(), settings.folder], segment_command, problems
    )


def table_for(model: Model, path: Path) -> Table:
    expected = [*model.settings.column_names, *_feature_names(model), "participant_id", "t1w"]
    table = read_table(path, expected)
    # The rest of the config may name columns that this table lacks.
    only_its_shape = {
        "ignore": [],
        "select": {},
        "fill_down": [name for name in model.settings.fill_down if name in table],
    }
    return shaped(table, model.settings.model_copy(update=only_its_shape))


def new_people(
    model: Model,
    cohort: Cohort,
    settings: Settings,
    mri: Mri | None,
    folders: list[Path],
    segment_command: str | None,
    problems: Problems,
) -> NewPeople:
    """Raises all the problems so far, with its own."""
    are_different = settings.confirmed.different_people == "all"
    problems.add(*(by_name := seen_by_name(model, cohort, are_different=are_different)))
    panels, unread = {}, {}
    for name, own in model.panels.items():
        if encoded := table_features()[name].encode_new(cohort, own, problems):
            panel, unread[name] = encoded[0], _by_id(encoded[1], cohort.ids.tolist())
            is_kept = panel.is_measured | np.isin(panel.ids, list(unread[name])) | (name == "covariates")
            panels[name] = panel.of(panel.ids[is_kept])
    measured, sources = set(panels["biomarkers"].ids.tolist()) if "biomarkers" in panels else set(), []
    if measured and not (are_different or by_name):
        problems.add(*seen_by_values(panels["biomarkers"], model.panels["biomarkers"]))
    if mri:
        mri = _labelled_by(mri, cohort.table, segment_command)
        sources = _sources(mri, cohort, folders, measured, problems)
        if sources and mri.scheme and mri.uses_ants and not environment.is_made():
            problems.add(environment.ABSENT)
        if sources and mri.segment and mri.segment.command and not segment_command:
            problems.add(
                f"This model's scans were labelled by the command {mri.segment.command!r}. A model never runs a "
                "command. Give the one to run with --segment-command, or name each scan's labels in a `labels` column."
            )
    problems.raise_any()
    if not sources and not panels.keys() - {"covariates"}:
        features = _feature_names(model)
        needs = ["a scan"] * bool(mri) + [f"the columns {', '.join(features[:12])}"] * bool(features)
        raise InputError(f"{cohort.table.name} has nothing to classify by. Give {' or '.join(needs)}.")
    seen = {} if are_different else seen_by_matches(model, cohort, panels)
    return NewPeople(cohort, panels, sources, mri, settings.confirmed, seen, unread)


def _by_id(unread: Unread, ids: list[str]) -> dict[str, dict[str, str]]:
    found: dict[str, dict[str, str]] = {}
    for feature, faults in unread.items():
        for row, fault in faults.items():
            found.setdefault(ids[row], {})[feature] = fault
    return found


def _feature_names(model: Model) -> list[str]:
    return [feature for name, panel in model.panels.items() if name != "covariates" for feature in panel.names]


def _labelled_by(mri: Mri, table: Table, command: str | None) -> Mri:
    """This user's command, or their own labels, take the place of the model's command."""
    if command and mri.scheme:
        try:
            return mri.model_copy(update={"segment": Segment(command=command)})
        except ValidationError as error:
            raise InputError("--segment-command must hold {t1w} for its input and {labels} for its output.") from error
    if mri.segment and mri.segment.command and "labels" in table:
        return mri.model_copy(update={"segment": None})
    return mri


def settings_for(model: Model, table: Table) -> Settings:
    """The study's way of reading tables, less whatever this table has no column for. No row is selected away."""
    settings, features = model.settings, _feature_names(model)
    roles = {role: name for role, name in settings.columns.model_dump().items() if name in table and role != "class"}
    if model.has_ids and "id" not in roles:
        roles["id"] = model.description.id_column or settings.columns.id
        if roles["id"] not in table:
            raise InputError(
                f"{table.name} has no column {roles['id']}, which holds the study's ids. Without it, people who were "
                "seen in training cannot be recognised. Add it, or give your id column that name."
            )
    joins = [
        join
        for join in settings.join
        if join.file.exists() and all(k in table for k in join.keys or [settings.columns.id])
    ]
    is_joined = bool(joins) and 0 < sum(name in table for name in features) < len(features)
    changes = {
        "columns": Columns.model_validate(roles),
        "select": {},
        "exclude": {},
        "ignore": [name for name in settings.ignore if name in table and is_joined],
        "missing": {name: codes for name, codes in settings.missing.items() if name in table},
        "below_limit": {name: codes for name, codes in settings.below_limit.items() if name in table},
        "fill_down": [],
        "join": joins if is_joined else [],
        "rename": settings.rename if is_joined else {},
        "recode": {name: codes for name, codes in settings.recode.items() if name in table or is_joined},
        "scale": {name: factor for name, factor in settings.scale.items() if name in table or is_joined},
    }
    return settings.model_copy(update=changes)


def _sources(mri: Mri, cohort: Cohort, folders: list[Path], measured: set[str], problems: Problems) -> list[Source]:
    """By the study's patterns, unless the table has its own t1w, labels or mask columns."""
    own = [kind for kind, pattern in mri.patterns.items() if kind in cohort.table and f"{{{kind}}}" not in pattern]
    mri = mri.model_copy(update={kind: f"{{{kind}}}" for kind in own})
    if absent := [name for name in mri.pattern_columns if name not in cohort.table]:
        if measured and "t1w" not in cohort.table:
            return []
        raise InputError(f"{cohort.table.name} lacks the columns {', '.join(absent)}, by which the model finds a scan.")
    sources = []
    for source in find_sources(with_scans(cohort, mri), mri, folders, problems):
        if source.id in measured and "t1w" not in cohort.table and not any(path.exists() for path in source.files):
            log.warning("Note: %s has no scan at %s, and is classified by biomarkers alone.", source.id, source.t1w)
        else:
            sources.append(source)
    return sources
