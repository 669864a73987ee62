"""Who is in the MRI study, and where their scans are."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from brainkin.cohort.people import Cohort
from brainkin.cohort.sizes import balanced_draw
from brainkin.common.paths import Layout
from brainkin.common.schemes import feature_names
from brainkin.common.wording import first_few
from brainkin.config.settings import Mri, Settings
from brainkin.errors import InputError, Problems
from brainkin.features.measurements import Panel
from brainkin.features.scan_sources import find_sources, unlisted_scans, with_scans
from brainkin.mri.sources import Source, merged_sessions
from brainkin.outcomes.registry import methods_for
from brainkin.studies.enrolment import enrol
from brainkin.studies.inputs import Enrolment, Exclusion
from brainkin.studies.study import subset_problems
from brainkin.tables.cells import identity, quoted

MAX_SCANS, MAX_PAIRED_SCANS = 100_000, 3_000


def mri_study(
    settings: Settings, cohort: Cohort, panels: dict[str, Panel], problems: Problems
) -> tuple[Enrolment, list[Source]]:
    mri = settings.mri_section
    problems.add(*subset_problems(mri.subsets, feature_names(mri.scheme)), *_template_problems(mri))
    cohort = with_scans(cohort, mri)
    if mri.draw and mri.methods:
        cohort = balanced_draw(_with_scan_files(settings, cohort, problems), mri.draw, settings.seed)
    if not 2 <= len(cohort) <= MAX_SCANS:
        raise InputError(f"The MRI study has {len(cohort)} scans. It takes from 2 to {MAX_SCANS:,}; see `select`.")
    needs = [method.needs for name, method in methods_for(settings, "mri").items() if name in mri.methods]
    if len(cohort) > MAX_PAIRED_SCANS and (not needs or any("divergences" in own for own in needs)):
        raise InputError(
            f"The MRI study has {len(cohort)} scans, and methods that compare pairs take up to {MAX_PAIRED_SCANS:,}. "
            "Set `mri.methods: [auto]`, or see `select`."
        )
    confirmed = set(map(identity, settings.confirmed.scans))
    sources = [
        replace(source, is_confirmed=bool(settings.simulate) or identity(source.id) in confirmed)
        for source in find_sources(cohort, mri, _scan_folders(settings), problems)
    ]
    problems.add(*first_few(list(merged_problems(sources)), "mri.t1w"))
    unlisted = [] if settings.simulate else unlisted_scans(cohort, mri, _scan_folders(settings))
    cohort = replace(
        cohort, excluded=cohort.excluded + [(name, "has a scan, but no row in the table") for name in unlisted]
    )
    if mri.methods:
        return enrol("mri", settings, cohort, feature_names(mri.scheme), panels, problems), sources
    return Enrolment(cohort, excluded=[Exclusion(row, "mri", reason) for row, reason in cohort.excluded]), sources


def merged_problems(sources: Iterable[Source]) -> Iterator[str]:
    for source in sources:
        if not source.is_confirmed and (how := merged_sessions(source.t1w)):
            yield (
                f"{source.t1w} is {how}, so it holds later visits and cannot stand for one. Use each session's "
                f"own scan. If the sessions were days apart, add `confirmed: {{scans: [{quoted(source.id)}]}}`."
            )


def _scan_folders(settings: Settings) -> list[Path]:
    if settings.simulate:
        return [Layout(Path(settings.output)).simulated]
    return [settings.folder, *(table.parent for table in settings.tables)]


def _with_scan_files(settings: Settings, cohort: Cohort, problems: Problems) -> Cohort:
    """ADNI's table lists many more visits than anyone downloads."""
    if settings.simulate:
        return cohort
    sources = find_sources(cohort, settings.mri_section, _scan_folders(settings), problems)
    absent = {source.id for source in sources if not source.t1w.exists()}
    return cohort.only([name not in absent for name in cohort.ids], "no scan file")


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
