"""Where our affine alignment puts real scans' structures, beside where ANTs does, and ANTs with another seed."""

import common  # isort: skip

import numpy as np
from nibabel.affines import apply_affine

from brainkin.common.schemes import SCHEMES
from brainkin.mri.images.loading import read_labels, read_volume
from brainkin.mri.images.volume import Structures
from brainkin.mri.preparation.alignment import align_to_template, aligned_by_ants
from brainkin.mri.preparation.intensities import corrected


def main() -> None:
    """On every second scan. The others served in the design."""
    gaps: dict[str, list] = {"native": [], "ANTs, with another seed": []}
    for source in list(common.miccai_sources().values())[1::2]:
        brain, structures = (
            corrected(read_volume(source.t1w)),
            Structures.of(read_labels(source.labels), SCHEMES["neuromorphometrics"]),
        )
        transforms = aligned_by_ants(brain, False), align_to_template(brain), aligned_by_ants(brain, False, seed=2)
        found = [apply_affine(each, [own.mean(axis=0) for own in structures.points.values()]) for each in transforms]
        for own, places in zip(gaps.values(), found[1:], strict=True):
            own.append(np.linalg.norm(places - found[0], axis=1))
    rows = ([name, float(np.mean(own)), float(np.max(own))] for name, own in gaps.items())
    common.print_table(["From ANTs, mm", "Mean", "Largest"], rows)


if __name__ == "__main__":
    main()
