"""Write a simulated cohort's files: for a study, or as the tutorial's example."""

from functools import cache
from pathlib import Path

import numpy as np

from brainkin.common.files import write_tsv
from brainkin.common.parallel import each
from brainkin.common.schemes import SCHEMES, STRUCTURES, Scheme
from brainkin.config.settings import Simulate
from brainkin.errors import InputError
from brainkin.mri.images.loading import read_labels, read_volume
from brainkin.mri.images.volume import Volume
from brainkin.mri.sources import find_atlases
from brainkin.simulate.people import SimulatedPerson, simulate_people
from brainkin.simulate.scans import Effect, labelled_template, plant, vary

EXAMPLE = Simulate(scans_per_class=15, strength=1.5)
KEPT_APART = 3  # of each class
EXAMPLE_COLUMNS = ("participant_id", "diagnosis", "age", "sex", "ABETA", "TAU")


def write_cohort(settings: Simulate, scheme: Scheme, seed: int, folder: Path, cores: int) -> None:
    """A scan depends on the seed and its number alone."""
    columns, people = simulate_people(settings, seed)
    write_tsv(folder / "participants.tsv", list(columns), zip(*columns.values(), strict=True))
    files = dict(zip(columns["participant_id"], zip(columns["t1w"], columns["labels"], strict=True), strict=True))

    def write(person_and_files: tuple[SimulatedPerson, tuple[str, str]]) -> None:
        person, names = person_and_files
        for volume, name in zip(
            simulated_scan(settings, scheme or SCHEMES["freesurfer"], seed, person), names, strict=True
        ):
            volume.save(folder / name)

    each("Scans simulated", write, [(person, files[person.id]) for person in people], cores)


def simulated_scan(settings: Simulate, scheme: Scheme, seed: int, person: SimulatedPerson) -> tuple[Volume, Volume]:
    effect = Effect(settings.effect, person.effect_size)
    image, labels = plant(*_source(settings.sources, person.number, scheme), scheme, effect)
    return vary(image, labels, settings.voxel_size, np.random.default_rng([seed, 1, person.number]))


def _source(sources: Path | None, number: int, scheme: Scheme) -> tuple[Volume, Volume]:
    if sources is None:
        return _template(tuple((name, numbers[0]) for name, numbers in scheme.items()))
    real = find_atlases(sources)
    chosen = real[number % len(real)]
    assert chosen.labels
    return read_volume(chosen.t1w), read_labels(chosen.labels)


@cache
def _template(numbering: tuple[tuple[str, int], ...]) -> tuple[Volume, Volume]:
    return labelled_template({name: number for name, number in numbering if name in STRUCTURES})


def write_example(folder: Path, cores: int) -> None:
    """A small cohort to practise on: a folder of scans with no labels, and some people kept apart."""
    if folder.exists() and any(folder.iterdir()):
        raise InputError(f"{folder} is not empty. Name a new folder.")
    columns, people = simulate_people(EXAMPLE, 0)
    rows = {cells[0]: list(cells) for cells in zip(*(columns[name] for name in EXAMPLE_COLUMNS), strict=True)}
    by_class = [[person for person in people if rows[person.id][1] == name] for name in ("CN", "AD")]
    new, studied = (
        [person for own in by_class for person in own[part]] for part in (slice(KEPT_APART), slice(KEPT_APART, None))
    )

    def write(person: SimulatedPerson) -> None:
        place = folder / ("new" if person in new else "cohort")
        simulated_scan(EXAMPLE, SCHEMES["freesurfer"], 0, person)[0].save(place / f"{person.id}_T1w.nii.gz")

    each("Scans simulated", write, studied + new, cores)
    kept = (rows[person.id] for person in studied)
    write_tsv(folder / "cohort/participants.tsv", EXAMPLE_COLUMNS, kept, simulated=True)
    with_paths = ([*rows[person.id], f"{person.id}_T1w.nii.gz"] for person in new)
    write_tsv(folder / "new/people.tsv", [*EXAMPLE_COLUMNS, "t1w"], with_paths, simulated=True)
