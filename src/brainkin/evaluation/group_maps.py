"""Where each class differs from the first: maps of Welch's t, corrected for every comparison by permutation."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from nibabel.affines import from_matvec
from scipy import ndimage
from scipy.linalg import orth

from brainkin.common.files import read_arrays, write_arrays
from brainkin.evaluation.design import Design
from brainkin.features.measurements import BrainMaps, Panel
from brainkin.learning.adjustment import Adjustment
from brainkin.learning.data import Features
from brainkin.learning.max_t import max_t_test
from brainkin.mri.images.volume import Volume
from brainkin.mri.maps.space import KINDS, Space

FWHM_MM, SPACING_MM = 8, 4.5
PERMUTATIONS, SIGNIFICANCE = 1_000, 0.05
MOST_IN_A_CLASS = 500


@dataclass(frozen=True)
class GroupMaps:
    """Both are (class after the first, x, y, z, channel), with the channels of all kinds in turn."""

    t: np.ndarray
    p: np.ndarray  # corrected for all voxels, channels and classes together
    affine: np.ndarray

    def of_kind(self, number: int, kind: str, statistic: str) -> Volume:
        """For class `number`. The statistic is t, logp (−log10 p), or significant (t where p is at most 0.05)."""
        is_kind = np.repeat([own.name == kind for own in KINDS], [own.channels for own in KINDS])
        t, p = self.t[number - 1][..., is_kind], self.p[number - 1][..., is_kind]
        values = {"t": t, "logp": np.log10(1 / p), "significant": np.where(p <= SIGNIFICANCE, t, 0)}[statistic]
        return Volume(values if is_kind.sum() > 1 else values[..., 0], self.affine)

    def save(self, path: Path) -> None:
        write_arrays(path, **vars(self))

    @classmethod
    def load(cls, path: Path) -> Self:
        return cls(**read_arrays(path))


def compare_classes(maps: BrainMaps, design: Design, seed: int, covariates: Panel | None = None) -> GroupMaps:
    """Each person counts once, by their first row."""
    grid = Grid.of(maps.space)
    rows = np.random.default_rng(seed).permutation(np.unique(design.people, return_index=True)[1])
    groups = [rows[design.classes[rows] == number][:MOST_IN_A_CLASS] for number in range(design.n_classes)]
    everyone = np.arange(len(design.ids))
    given = covariates.features if covariates else Features.plain(np.empty((len(everyone), 0)))
    terms = Adjustment.of(given, everyone, design.training(everyone)).terms
    samples = [[grid.sampled(maps, row) for row in group] for group in groups]
    shape = (design.n_classes - 1, *grid.is_tissue.shape, sum(kind.channels for kind in KINDS))
    t, p = np.zeros(shape, np.float32), np.ones(shape, np.float32)
    for at, others in enumerate(samples[1:]):
        if min(len(samples[0]), len(others)) < 2:
            continue
        values = np.array(samples[0] + others).reshape(len(samples[0]) + len(others), -1)
        varies, is_other = np.ptp(values, axis=0) > 1e-4, np.repeat([0.0, 1.0], [len(samples[0]), len(others)])
        own_terms = terms[np.append(groups[0], groups[at + 1])]
        confounds = orth(own_terms - own_terms.mean(axis=0), 1e-8)
        if np.linalg.matrix_rank(np.column_stack([confounds, is_other - is_other.mean()])) in (
            confounds.shape[1],
            len(values) - 1,
        ):
            continue  # The covariates leave nothing to compare.
        own_t, own_p = np.zeros(len(varies)), np.ones(len(varies))
        own_t[varies], own_p[varies] = max_t_test(is_other, values[:, varies], confounds, PERMUTATIONS, seed)
        own_p = np.minimum(len(t) * own_p, 1)
        t[at, grid.is_tissue], p[at, grid.is_tissue] = own_t.reshape(-1, shape[-1]), own_p.reshape(-1, shape[-1])
    return GroupMaps(t, p, grid.affine)


@dataclass(frozen=True)
class Grid:
    """The points that are tested. Smoothing and sampling are one small matrix for each axis."""

    space: Space
    affine: np.ndarray
    is_tissue: np.ndarray
    operators: dict[int, list[np.ndarray]]  # by the step of a kind

    @classmethod
    def of(cls, space: Space) -> Self:
        spacing = max(SPACING_MM / space.voxel_size, 2)
        points = [np.arange(((side - 1) % spacing) / 2, side - 0.99, spacing) for side in space.box.shape]
        sigma, operators = FWHM_MM / np.sqrt(8 * np.log(2)) / space.voxel_size, {}
        for step in {kind.step for kind in KINDS}:
            centres = (np.arange(0, side, step) + (step - 1) / 2 for side in space.box.shape)
            bells = (np.exp(-(((own[:, None] - at) / sigma) ** 2) / 2) for own, at in zip(points, centres, strict=True))
            operators[step] = [(bell / bell.sum(axis=1, keepdims=True)).astype(np.float32) for bell in bells]
        is_tissue = ndimage.map_coordinates(space.tissue * 1.0, np.meshgrid(*points, indexing="ij"), order=0) > 0
        return cls(
            space, space.affine() @ from_matvec(np.eye(3) * spacing, [own[0] for own in points]), is_tissue, operators
        )

    def sampled(self, maps: BrainMaps, row: int) -> np.ndarray:
        """(point, channel)."""
        channels = []
        for kind in KINDS:
            image = self.space.image_of(maps.values[kind.name][row], kind.step).astype(np.float32)
            for operator in self.operators[kind.step]:
                image = np.tensordot(image, operator, (1, 1))
            channels.append(image[:, self.is_tissue] / kind.scale)
        return np.vstack(channels).T
