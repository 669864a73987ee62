"""Write a simulated cohort's files."""

from functools import cache
from pathlib import Path

import numpy as np

from brainkin.config.settings import Simulate
from brainkin.files import write_tsv
from brainkin.mri.images.loading import read_labels, read_volume
from brainkin.mri.images.volume import Volume
from brainkin.mri.sources import find_atlases
from brainkin.parallel import each
from brainkin.schemes import SCHEMES, STRUCTURES, Scheme
from brainkin.simulate import anatomy
from brainkin.simulate.people import SimulatedPerson, simulate_people
from brainkin.simulate.scans import Effect, plant, vary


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
    image, labels = plant(
        *_source(settings.sources, person.number, scheme), scheme, Effect(settings.effect, person.effect_size)
    )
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
    return anatomy.labelled_template({name: number for name, number in numbering if name in STRUCTURES})
