"""Read and check all of a study's inputs, so that every problem is listed at once."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from brainkin.biomarkers.leaks import find_leaks
from brainkin.biomarkers.panel import Panel, read_panel
from brainkin.cohort.people import Cohort, read_cohort
from brainkin.cohort.table import Column, Table
from brainkin.config import parse_settings
from brainkin.errors import Problems
from brainkin.evaluation.design import Design
from brainkin.evaluation.folds import fewest_in_training, strata
from brainkin.layout import Layout, slug
from brainkin.learning.search import EXHAUSTIVE_LIMIT
from brainkin.mri.sources import Source, find_sources, with_scans
from brainkin.schemes import feature_names
from brainkin.settings import Biomarkers, Mri, Settings
from brainkin.simulate.people import simulate_people
from brainkin.subsets import ALL, resolve_subset

MAX_SCANS = 3_000


@dataclass
class Inputs:
    settings: Settings
    cohorts: dict[str, Cohort] = field(default_factory=dict)  # by study
    sources: list[Source] = field(default_factory=list)
    panel: Panel | None = None
    notes: list[str] = field(default_factory=list)  # what a reader of the results should know
    incomplete: list[tuple[str, str]] = field(default_factory=list)  # the rows that `smote_knn` cannot take, and why

    @cached_property
    def layout(self) -> Layout:
        return Layout(Path(self.settings.output))

    @property
    def is_simulated(self) -> bool:
        tables = (cohort.table for cohort in self.cohorts.values())
        return any("simulated" in table and "yes" in table["simulated"].tokens for table in tables)

    def design(self, study: str) -> Design:
        cohort, section = self.cohorts[study], self.settings.studies[study]
        names = np.array(cohort.class_names)
        design = Design(
            cohort.ids, cohort.people, cohort.classes, names, cohort.age, cohort.sex, np.empty(0), self.is_simulated
        )
        return design.with_folds(section.folds, section.repeats, self.settings.seed)


def experiments(settings: Settings, study: str) -> list[tuple[str, str]]:
    """Each method with each subset, as wildcards."""
    section = settings.studies[study]
    return [(method, subset) for method in section.methods for subset in (ALL, *map(slug, section.subsets))]


def read_inputs(content: dict[str, Any], folder: Path, *, read_scans: bool = False) -> Inputs:
    """Raises one InputError with every problem. Scans are slow to read, so it waits for a reason to open them."""
    problems = Problems()
    settings = parse_settings(content, folder, problems)
    inputs = Inputs(settings)
    with problems.collected():
        cohort = read_cohort(settings, problems, _simulated_table(settings))
        if settings.mri:
            with problems.collected():
                _add_mri(inputs, settings.mri, cohort, problems)
        if settings.biomarkers:
            _add_biomarkers(inputs, settings.biomarkers, cohort, problems)
    if settings.mri and not settings.simulate and (read_scans or problems.found or _lacks_files(inputs.sources)):
        from brainkin.mri.scans import inspect_sources, recipe_of

        inspect_sources(inputs.sources, recipe_of(settings.mri), problems)
    problems.raise_any()
    return inputs


def inputs_of(settings: Settings) -> Inputs:
    return read_inputs(settings.model_dump(mode="json"), settings.folder)


def _simulated_table(settings: Settings) -> Table | None:
    if not settings.simulate:
        return None
    columns, _ = simulate_people(settings.simulate, settings.seed)
    places = [f"simulated row {row + 2}" for row in range(len(columns["participant_id"]))]
    return Table("the simulated table", [Column(name, cells, places) for name, cells in columns.items()])


def _lacks_files(sources: list[Source]) -> bool:
    return not all(path.is_file() for source in sources for path in source.files)


def _add_mri(inputs: Inputs, mri: Mri, cohort: Cohort, problems: Problems) -> None:
    settings, patterns = inputs.settings, [mri.t1w, mri.labels]
    cohort = inputs.cohorts["mri"] = with_scans(cohort, *patterns)
    if not 2 <= len(cohort) <= MAX_SCANS:
        problems.add(f"The MRI study has {len(cohort)} scans. It takes from 2 to {MAX_SCANS:,}; see `select`.")
        return
    folders = [settings.folder, settings.participants.parent] if settings.participants else [inputs.layout.simulated]
    inputs.sources = find_sources(cohort, patterns, folders, problems)
    _check_subsets(mri.subsets, feature_names(mri.scheme), problems)
    if mri.methods:
        least = {f"k = {mri.k} needs {mri.k // 2 + 1} for a majority": max(mri.k // 2 + 1, 2)}
        problems.add(*class_size_problems("mri", cohort, mri.folds, least))


def _add_biomarkers(inputs: Inputs, settings: Biomarkers, cohort: Cohort, problems: Problems) -> None:
    panel = read_panel(cohort, settings, problems) if len(cohort) else None
    if panel:
        refusals, flags = find_leaks(panel, cohort)
        problems.add(*refusals)
        inputs.notes += panel.notes + flags
        _check_subsets(settings.subsets, panel.names, problems)
        is_empty = panel.missing().all(axis=1)
        cohort = cohort.without(["every feature is missing" if empty else "" for empty in is_empty])
        inputs.panel = panel = replace(panel, features=panel.features.rows(~is_empty))
    inputs.cohorts["biomarkers"] = cohort
    # Two people in each inner training set are the least from which anything can be learned.
    too_small = class_size_problems("biomarkers", cohort, settings.folds, {"validation inside it needs 3": 3})
    problems.add(*too_small)
    if panel and "smote_knn" in settings.methods and not too_small:
        lacking = [", ".join(np.array(panel.names)[row]) for row in panel.missing()]
        complete = replace(cohort, excluded=[]).without([names and f"missing {names}" for names in lacking])
        inputs.incomplete = complete.excluded
        # Eight rows for seven neighbours, after the inner split has taken its fifth.
        least = 10 if "smote" in settings.sampling else 3
        need = {f"`smote_knn` with `sampling: {settings.sampling}` needs {least}": least}
        problems.add(*class_size_problems("biomarkers", complete, settings.folds, need, " with complete rows"))
        if len(panel.names) > EXHAUSTIVE_LIMIT:
            inputs.notes.append(
                f"With {len(panel.names)} features, more than {EXHAUSTIVE_LIMIT}, the exhaustive ranking of subsets "
                "gives way to the wrapper searches."
            )


def _check_subsets(pools: dict[str, list[str]], features: list[str], problems: Problems) -> None:
    if ALL in pools:
        problems.add(f"The subset name `{ALL}` stands for every feature. Give yours another.")
    for name in pools:
        with problems.collected():
            resolve_subset(slug(name), pools, features)


def class_size_problems(
    study: str, cohort: Cohort, n_folds: int, needed_in_training: dict[str, int], kind: str = ""
) -> list[str]:
    """Each class must reach every fold, and leave enough people in every training set."""
    if "class" not in cohort.role_columns:
        return []
    if len(cohort.class_names) < 2:
        return [f"{study}: column {cohort.role_columns['class']} holds fewer than two classes among the selected rows."]
    problems = []
    sizes = np.bincount(strata(cohort.people, cohort.classes)[1], minlength=len(cohort.class_names))
    for name, size in zip(cohort.class_names, sizes.tolist(), strict=True):
        counted, training = f"{study}: class {name} has {size} people{kind}", fewest_in_training(size, n_folds)
        if size < n_folds:
            problems.append(f"{counted}, too few for {n_folds} folds. Lower `{study}.folds`, or merge classes.")
        problems += [
            f"{counted}, which leaves {training} in a training set, but {need}. Change that, or merge classes."
            for need, least in needed_in_training.items()
            if size and training < least
        ]
    return problems
