"""Read and check all of a study's inputs, so that every problem is listed at once."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from brainkin.biomarkers.leaks import find_leaks
from brainkin.biomarkers.panel import Panel, read_panel
from brainkin.cohort.draw import balanced_draw
from brainkin.cohort.people import Cohort, read_cohort
from brainkin.cohort.sizes import class_size_problems
from brainkin.cohort.table import Table, listed_table
from brainkin.config import parse_settings
from brainkin.errors import Problems
from brainkin.evaluation.design import Design
from brainkin.layout import Layout, slug
from brainkin.learning.search import EXHAUSTIVE_LIMIT
from brainkin.mri.sources import Source, find_atlases, find_sources, with_scans
from brainkin.schemes import feature_names
from brainkin.settings import METHODS, Biomarkers, Mri, Settings
from brainkin.simulate.people import simulate_people
from brainkin.subsets import ALL, resolve_subset

MAX_SCANS = 3_000
# Plus-2-take-away-1 over N×N matrices costs the cube of the number of features.
MAX_FUSED_BIOMARKERS = 40


@dataclass
class Inputs:
    settings: Settings
    cohorts: dict[str, Cohort] = field(default_factory=dict)  # by study
    methods: dict[str, list[str]] = field(default_factory=dict)  # by study, for those that classify; the first leads
    sources: list[Source] = field(default_factory=list)
    atlases: list[Source] = field(default_factory=list)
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

    @property
    def excluded(self) -> list[tuple[str, str, str]]:
        """Id, study and reason. The fused study takes whoever is in both of the others."""
        rows = [(name, study, reason) for study, cohort in self.cohorts.items() for name, reason in cohort.excluded]
        rows += [(name, "biomarkers", f"{reason} (smote_knn only)") for name, reason in self.incomplete]
        return sorted(row for row in rows if row[1] != "fused")

    def section(self, study: str) -> Mri | Biomarkers:
        """The part of the config that sets a study's folds."""
        section = self.settings.biomarkers if study == "biomarkers" else self.settings.mri
        assert section
        return section

    def experiments(self, study: str) -> list[tuple[str, str]]:
        """Each method with each subset, as wildcards."""
        subsets = [ALL] if study == "fused" else [ALL, *map(slug, self.section(study).subsets)]
        return [(method, subset) for method in self.methods[study] for subset in subsets]

    def design(self, study: str) -> Design:
        cohort, section = self.cohorts[study], self.section(study)
        names, no_folds = np.array(cohort.class_names), np.empty(0)
        design = Design(
            cohort.ids, cohort.people, cohort.classes, names, cohort.age, cohort.sex, no_folds, self.is_simulated
        )
        return design.with_folds(section.folds, section.repeats, self.settings.seed)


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
    if (
        settings.mri
        and not settings.simulate
        and (read_scans or problems.found or _lacks_files(inputs.sources + inputs.atlases))
    ):
        from brainkin.mri.scans import atlas_settings, inspect_sources

        inspect_sources(inputs.sources, settings.mri, problems)
        inspect_sources(inputs.atlases, atlas_settings(settings.mri), problems)
    problems.raise_any()
    if settings.mri and settings.mri.methods and inputs.panel:
        _add_fused(inputs, settings.mri, inputs.panel)
    return inputs


def inputs_of(settings: Settings) -> Inputs:
    return read_inputs(settings.model_dump(mode="json"), settings.folder)


def _simulated_table(settings: Settings) -> Table | None:
    if not settings.simulate:
        return None
    columns, _ = simulate_people(settings.simulate, settings.seed)
    return listed_table(
        "the simulated table", [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    )


def _lacks_files(sources: list[Source]) -> bool:
    return not all(path.is_file() for source in sources for path in source.files)


def _add_mri(inputs: Inputs, mri: Mri, cohort: Cohort, problems: Problems) -> None:
    settings = inputs.settings
    _check_subsets(mri.subsets, feature_names(mri.scheme), problems)
    problems.add(*_template_problems(mri))
    with problems.collected():
        inputs.atlases = find_atlases(mri.segment.atlases) if mri.segment and mri.segment.atlases else []
    cohort = with_scans(cohort, mri)
    folders = (
        [inputs.layout.simulated]
        if settings.simulate
        else [settings.folder, *(path.parent for path in settings.tables)]
    )
    if mri.draw and mri.methods:
        # A draw is from whoever has a scan: ADNI's table lists many more visits than anyone downloads.
        candidates = find_sources(cohort, mri, folders, problems)
        absent = set() if settings.simulate else {source.id for source in candidates if not source.t1w.exists()}
        cohort = balanced_draw(
            cohort.without(["no scan file" * (name in absent) for name in cohort.ids]), mri.draw, settings.seed
        )
    inputs.cohorts["mri"] = cohort
    if not 2 <= len(cohort) <= MAX_SCANS:
        problems.add(f"The MRI study has {len(cohort)} scans. It takes from 2 to {MAX_SCANS:,}; see `select`.")
        return
    inputs.sources = find_sources(cohort, mri, folders, problems)
    if mri.methods:
        problems.add(*_mri_size_problems(cohort, mri))
        is_known = np.isfinite(cohort.age).any() and (cohort.sex != "").any()
        is_the_class = cohort.role_columns.get("class") in (cohort.role_columns.get(role) for role in ("age", "sex"))
        inputs.methods["mri"] = [
            *mri.methods,
            *["age_sex"] * bool("volumes" in mri.methods and is_known and not is_the_class),
        ]


def _mri_size_problems(cohort: Cohort, mri: Mri) -> list[str]:
    majority = max(mri.k // 2 + 1, 2)
    return class_size_problems("mri", cohort, mri.folds, {f"k = {mri.k} needs {majority}": majority})


def _template_problems(mri: Mri) -> list[str]:
    template = mri.registration.template
    if template and not template.is_file():
        return [f"The template {template} does not exist. `brainkin template` builds one."]
    if mri.registration.route == "template" and not template and not mri.uses_mni:
        return [
            f"With `align: {mri.align}` the scans are not in MNI space, so this route needs their own template. "
            "Build it with `brainkin template`, and name it in `mri.registration.template`."
        ]
    return []


def _add_biomarkers(inputs: Inputs, settings: Biomarkers, cohort: Cohort, problems: Problems) -> None:
    panel = read_panel(cohort, settings, problems) if len(cohort) else None
    if panel:
        refusals, flags = find_leaks(panel, cohort)
        problems.add(*refusals)
        inputs.notes += panel.notes + flags
        _check_subsets(settings.subsets, panel.names, problems)
        cohort = cohort.without(["no biomarkers" if row.all() else "" for row in panel.missing])
        inputs.panel = panel = panel.of(cohort.ids)
    inputs.cohorts["biomarkers"], inputs.methods["biomarkers"] = cohort, list(settings.methods)
    too_small = class_size_problems("biomarkers", cohort, settings.folds, {"validation inside it needs 3": 3})
    problems.add(*too_small)
    if panel and "smote_knn" in settings.methods and not too_small:
        lacking = [", ".join(np.array(panel.names)[row]) for row in panel.missing]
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


def _add_fused(inputs: Inputs, mri: Mri, panel: Panel) -> None:
    scanned = inputs.cohorts["mri"]
    cohort = scanned.without(["" if has else "no biomarkers" for has in np.isin(scanned.ids, panel.ids)])
    if len(panel.names) > MAX_FUSED_BIOMARKERS:
        inputs.notes.append(f"The fused study was not run: it takes at most {MAX_FUSED_BIOMARKERS} biomarkers.")
    elif _mri_size_problems(cohort, mri):
        inputs.notes.append(f"The fused study was not run: only {len(cohort)} rows have both a scan and biomarkers.")
    elif find_leaks(panel.of(cohort.ids), cohort)[0]:
        inputs.notes.append("The fused study was not run: among the scanned people, a biomarker gives the class away.")
    else:
        inputs.cohorts["fused"], inputs.methods["fused"] = cohort, METHODS["fused"]


def _check_subsets(pools: dict[str, list[str]], features: list[str], problems: Problems) -> None:
    if ALL in pools:
        problems.add(f"The subset name `{ALL}` stands for every feature. Give yours another.")
    for name in pools:
        with problems.collected():
            resolve_subset(slug(name), pools, features)
