"""From checked inputs to the plan of a run, and the files that it freezes."""

import math
from dataclasses import dataclass

from brainkin.config.settings import Mri
from brainkin.evaluation.design import Design
from brainkin.files import file_digest
from brainkin.mri.sources import Source
from brainkin.pipeline.keys import step_keys
from brainkin.studies.inputs import Inputs
from brainkin.studies.plan import Plan, Roster, ScanList

SCANS_PER_BATCH = 20
ATLAS_BATCHES = 2


@dataclass(frozen=True)
class Planned:
    plan: Plan
    roster: Roster
    designs: dict[str, Design]
    scans: ScanList


def make_plan(inputs: Inputs) -> Planned:
    settings = inputs.settings
    designs = {name: inputs.design(name) for name in inputs.studies}
    scans = ScanList(
        scans=_dealt(inputs.sources, _batch_count(settings.mri, len(inputs.sources)) if settings.mri else 0),
        atlases=_dealt(inputs.atlases, ATLAS_BATCHES if inputs.atlases else 0),
    )
    roster = Roster(
        people={name: sorted(set(inputs.cohorts[name].people.tolist())) for name in inputs.studies},
        aliases=inputs.aliases,
        excluded=inputs.excluded,
        notes=inputs.notes,
        table_hashes={str(path): file_digest(path) for path in inputs.tables},
    )
    plan = Plan(
        settings=settings,
        studies=inputs.studies,
        keys=step_keys(inputs, designs, scans, roster),
        is_simulated=inputs.is_simulated,
        registers_pairs=inputs.registers_pairs,
        n_scans=len(inputs.sources),
        scan_batches=len(scans.scans),
        atlas_batches=len(scans.atlases),
        table_features=list(inputs.panels),
    )
    return Planned(plan, roster, designs, scans)


def _batch_count(mri: Mri, n_scans: int) -> int:
    """Enough scans in a batch that loading the libraries is a small share, and an even count to keep two cores busy."""
    size = SCANS_PER_BATCH if mri.uses_mni or mri.segment else 10 * SCANS_PER_BATCH
    return 1 if n_scans < 6 else 2 * math.ceil(n_scans / (2 * size))


def _dealt(sources: list[Source], n_batches: int) -> list[list[Source]]:
    return [sources[batch::n_batches] for batch in range(n_batches)]
