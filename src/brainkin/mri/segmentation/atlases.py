"""Multi-atlas segmentation on the native engine, at 1 mm in the template's space."""

import numpy as np
from numpy import float32 as f32
from scipy import ndimage

from brainkin.common.compiled import vectorised
from brainkin.common.schemes import Scheme
from brainkin.mri.images.grid import Box, room_for
from brainkin.mri.images.prepared import PreparedScan
from brainkin.mri.images.volume import Volume, crop_image
from brainkin.mri.registration.native_engine import Level, register

MOST_FUSED = 24
# Longer and less stiff than for divergences: the ventricles of a young atlas must reach those of an old brain.
LEVELS = (Level(80, 0.01), Level(60, 0.02), Level(10, 0.04))

PATCH_RADIUS = 2
SEARCH_RADIUS = 2
RIDGE = 0.1
SIDE = 2 * PATCH_RADIUS + 1
REACH = PATCH_RADIUS + SEARCH_RADIUS


def labels_from_atlases(brain: Volume, atlases: list[PreparedScan], crop: Box, scheme: Scheme) -> Volume:
    """Labels on the aligned brain's own voxels. If they near the edge of `crop`, all that the atlases hold is used."""
    for box in (crop, atlases[0].extent):
        shares = _label_shares(crop_image(brain, box, 1.0, crop), atlases, box)
        found = np.argwhere(shares.argmax(axis=0)) + box.start
        if len(found) and box.holds(room_for(found, 1.0)):
            break
    return _likeliest_labels([Volume(share, box.affine(1.0)) for share in shares], brain, scheme)


def _label_shares(target: np.ndarray, atlases: list[PreparedScan], box: Box) -> np.ndarray:
    """(label, x, y, z), from the atlases that look most like `target`."""

    def unlikeness(atlas: PreparedScan) -> tuple[float, str]:
        coarse = [image[::2, ::2, ::2].ravel() for image in (target, atlas.image_on(box))]
        return -np.corrcoef(coarse)[0, 1], atlas.digest

    grid, images, labels = np.indices(target.shape, np.float32), [], []
    for atlas in sorted(atlases, key=unlikeness)[:MOST_FUSED]:
        places = grid + register(target, atlas.image_on(box), 1.0, LEVELS)[0]
        images.append(ndimage.map_coordinates(atlas.image_on(box), places, np.float32, order=1, mode="nearest"))
        labels.append(ndimage.map_coordinates(atlas.labels_on(box), places, order=0, mode="nearest"))
    return fuse(target, np.array(images), np.array(labels), len(atlases[0].structures) + 1)


def _likeliest_labels(shares: list[Volume], brain: Volume, scheme: Scheme) -> Volume:
    labels = Volume(np.zeros(brain.data.shape, np.int32), brain.affine)
    near = labels.around(shares[0].corners())
    likeliest = np.argmax([share.resampled(near.affine, near.data.shape).data for share in shares], axis=0)
    near.data[:] = np.array([0, *(numbers[0] for numbers in scheme.values())])[likeliest]
    return labels


def fuse(target: np.ndarray, images: np.ndarray, labels: np.ndarray, n_labels: int) -> np.ndarray:
    """Each label's share of the vote, as (label, x, y, z), by joint label fusion (Wang et al. 2013) of warped atlases.

    Each atlas offers the patch, near a voxel, that looks most like the target's. Atlases whose patches err alike share
    one vote, so a common mistake is not counted many times. Label 0 is the background.
    """
    target = target.astype(f32)
    disputed = ndimage.binary_dilation((labels != labels[0]).any(axis=0))
    # Every patch votes for all of its voxels, so patches on a chessboard's white squares are enough.
    centres = np.argwhere(disputed)
    centres = centres[
        (centres.sum(axis=1) % 2 == 0)
        & (centres >= REACH).all(axis=1)
        & (centres < np.subtract(target.shape, REACH)).all(axis=1)
    ]
    matches = np.stack([_best_matches(target, image.astype(f32), centres) for image in images])
    votes = np.zeros((n_labels, *target.shape), f32)
    _cast_votes(target, images, labels, centres, matches, votes)
    votes = np.maximum(votes, 0)
    unvoted = ~disputed | (votes.sum(axis=0) == 0)
    votes[:, unvoted] = [(labels[:, unvoted] == label).mean(axis=0) for label in range(n_labels)]
    return votes / votes.sum(axis=0)


def _best_matches(target: np.ndarray, image: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """For each centre, the nearby voxel of `image` whose patch correlates best with the target's."""
    mean = ndimage.uniform_filter(image, SIDE)
    spread = np.sqrt(np.maximum(ndimage.uniform_filter(image * image, SIDE) - mean * mean, 0) + 1)
    return _search(target, image, spread, centres)


@vectorised
def _search(target: np.ndarray, image: np.ndarray, spread: np.ndarray, centres: np.ndarray) -> np.ndarray:
    matches, patch, width = centres.copy(), np.empty(SIDE**3, f32), 2 * REACH + 1
    # The surroundings are copied flat, so that all shifts are summed in one long loop.
    block, products = np.empty(width**3, f32), np.empty(2 * SEARCH_RADIUS * (width**2 + width + 1) + 1, f32)
    for n, (x, y, z) in enumerate(centres):
        _standardised_patch(target, x, y, z, patch)
        for i, j, k in np.ndindex(width, width, width):
            block[(i * width + j) * width + k] = image[x - REACH + i, y - REACH + j, z - REACH + k]
        products[:] = 0
        for i, j in np.ndindex(SIDE, SIDE):
            weights, row = patch[(i * SIDE + j) * SIDE :], block[(i * width + j) * width :]
            a, b, c, d, e = weights[0], weights[1], weights[2], weights[3], weights[4]
            for at in range(len(products)):
                products[at] += a * row[at] + b * row[at + 1] + c * row[at + 2] + d * row[at + 3] + e * row[at + 4]
        best = f32(-1e30)
        for i, j, k in np.ndindex(2 * SEARCH_RADIUS + 1, 2 * SEARCH_RADIUS + 1, 2 * SEARCH_RADIUS + 1):
            u, v, w = x + i - SEARCH_RADIUS, y + j - SEARCH_RADIUS, z + k - SEARCH_RADIUS
            score = products[(i * width + j) * width + k] / spread[u, v, w]
            if score > best:
                best, matches[n, 0], matches[n, 1], matches[n, 2] = score, u, v, w
    return matches


@vectorised
def _cast_votes(
    target: np.ndarray,
    images: np.ndarray,
    labels: np.ndarray,
    centres: np.ndarray,
    matches: np.ndarray,
    votes: np.ndarray,
) -> None:
    patch, errors = np.empty(SIDE**3, f32), np.empty((len(images), SIDE**3), f32)
    for n, (x, y, z) in enumerate(centres):
        _standardised_patch(target, x, y, z, patch)
        for atlas, (u, v, w) in enumerate(matches[:, n]):
            _standardised_patch(images[atlas], u, v, w, errors[atlas])
            for at in range(SIDE**3):
                errors[atlas, at] = abs(errors[atlas, at] - patch[at])
        shared_error = (errors @ errors.T).astype(np.float64) / SIDE**3
        weights = np.linalg.solve(shared_error**2 + RIDGE * np.eye(len(images)), np.ones(len(images)))
        weights /= weights.sum()
        for atlas, (u, v, w) in enumerate(matches[:, n]):
            for i in range(-PATCH_RADIUS, PATCH_RADIUS + 1):
                for j in range(-PATCH_RADIUS, PATCH_RADIUS + 1):
                    for k in range(-PATCH_RADIUS, PATCH_RADIUS + 1):
                        votes[labels[atlas, u + i, v + j, w + k], x + i, y + j, z + k] += weights[atlas]


@vectorised
def _standardised_patch(image: np.ndarray, x: int, y: int, z: int, out: np.ndarray) -> None:
    for i, j, k in np.ndindex(SIDE, SIDE, SIDE):
        out[(i * SIDE + j) * SIDE + k] = image[x - PATCH_RADIUS + i, y - PATCH_RADIUS + j, z - PATCH_RADIUS + k]
    out -= out.mean()
    out /= np.sqrt((out * out).mean() + f32(1))
