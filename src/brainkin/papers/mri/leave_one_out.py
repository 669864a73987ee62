"""Leave-one-out nearest-neighbour accuracy of many feature subsets: the inner loop of MRI feature selection.

Rows are ranked side by side by a sorting network, on whole-number keys that carry the class in their last bits. A row
whose keys are too close to be sure of their order is ranked again exactly.
"""

import numpy as np
from numpy import float32 as f32
from numpy import int32 as i32

from brainkin.compiled import exact, inlined, vectorised
from brainkin.learning.vote import vote
from brainkin.papers.mri.sorting_network import (
    GROUP,
    HALF,
    LANES,
    Four,
    aligned_zeros,
    four,
    in_whole_groups,
    sink,
    sort_into,
)

SPARE = 4  # ranks beyond k, for tied votes
CLASS_BITS, KEY_RANGE = 5, 2**24
CLASS_MASK = 2**CLASS_BITS - 1
NOBODY = -2 * KEY_RANGE  # below every neighbour's key


class Table:
    """The nearness of training rows to each other, for each feature and parameter. Equal sums go by distance."""

    def __init__(self, people: np.ndarray, n_features: int, n_parameters: int) -> None:
        n, blocks, height = len(people), -(-len(people) // LANES), in_whole_groups(len(people))
        self._people = people
        self._nearness = aligned_zeros((n_parameters, blocks, n_features, height, LANES), f32)
        self._largest = np.zeros((n_parameters, blocks, n_features, LANES), f32)
        self._distances = np.empty((n, n_features, n), f32)
        # A search's subsets differ from one base by a feature each, and that base moves by a feature at a time.
        self._totals = aligned_zeros((n_parameters, blocks, height, LANES), f32)
        self._base, self._uses = np.zeros((2, n_features), int)

    def fill(self, feature: int, nearness: np.ndarray, distances: np.ndarray) -> None:
        """From (parameter, neighbour, row), and (row, neighbour)."""
        _fill(np.ascontiguousarray(nearness, float), self._people, feature, self._nearness, self._largest)
        self._distances[:, feature] = distances
        self._uses[:] = 0

    def correct_per_class(
        self, subsets: list[tuple[int, ...]], classes: np.ndarray, class_weights: np.ndarray, k: int
    ) -> np.ndarray:
        """How many rows the other people classify rightly, as (subset, parameter, class)."""
        members = np.zeros((len(subsets), self._distances.shape[1]), bool)
        for row, subset in zip(members, subsets, strict=True):
            row[list(subset)] = True
        n_parameters, blocks, height, _ = self._totals.shape
        winners = np.zeros((n_parameters, len(subsets), blocks * LANES), np.int16)
        if len(class_weights) <= 2**CLASS_BITS:
            self._move_base((members.mean(axis=0) >= 0.5).astype(int))
            differences, keys = members - self._base, aligned_zeros((GROUP + in_whole_groups(k + SPARE), LANES), i32)
            sums = self._nearness, self._largest, self._totals, self._uses + np.abs(differences), differences
            _by_lanes(*sums, np.resize(classes, height).astype(i32), len(classes), class_weights, k, keys, winners)
        else:  # A key has no room for so many classes.
            winners[..., : len(classes)] = -1
        if len(unsure := np.flatnonzero(winners < 0)):
            arrays = self._nearness, self._distances, members, classes, self._people, class_weights
            _exactly(*arrays, k, np.column_stack(np.unravel_index(unsure, winners.shape)), winners)
        is_right = winners[..., : len(classes)] == classes.astype(np.int16)
        return (is_right @ np.eye(len(class_weights), dtype=f32)[classes]).swapaxes(0, 1)

    def _move_base(self, base: np.ndarray) -> None:
        """The totals start afresh once they hold the rounding error of many steps."""
        if not self._uses.any() or (self._uses + np.abs(base - self._base)).sum() > 2 * base.sum():
            n, blocks = len(self._people), self._totals.shape[1]
            # A row's own person comes last, and so do the rows that only fill a group.
            self._totals[:, :, :n] = f32(-1e30) * (np.resize(self._people, (blocks, 1, LANES)) == self._people[:, None])
            self._totals[:, :, n:], self._base[:], self._uses[:] = -1e30, 0, 0
        for feature in np.flatnonzero(change := base - self._base):
            (np.add if change[feature] > 0 else np.subtract)(self._totals, self._nearness[:, :, feature], self._totals)
        self._base[:], self._uses[:] = base, self._uses + np.abs(change)


@vectorised
def _fill(given: np.ndarray, people: np.ndarray, feature: int, nearness: np.ndarray, largest: np.ndarray) -> None:
    for p in range(len(given)):
        for block in range(nearness.shape[1]):
            theirs, out, most = people[block * LANES :], nearness[p, block, feature], largest[p, block, feature]
            for j in range(len(people)):
                values, person = given[p, j, block * LANES :], people[j]
                for lane in range(min(LANES, len(theirs))):
                    value = f32(values[lane]) * f32(theirs[lane] != person)
                    out[j, lane], most[lane] = value, max(most[lane], abs(value))


@vectorised
def _by_lanes(
    nearness: np.ndarray,
    largest: np.ndarray,
    totals: np.ndarray,
    uses: np.ndarray,
    differences: np.ndarray,
    classes: np.ndarray,
    n: int,
    class_weights: np.ndarray,
    k: int,
    keys: np.ndarray,
    winners: np.ndarray,
) -> None:
    """Each row's winning class, or −1 where rounding might decide it.

    A subset is the total, with each feature added as its row of `differences` says. `uses` counts how often each
    feature has then been added or taken away, which bounds the rounding error.
    """
    scale, top = np.empty(LANES, f32), keys[GROUP:]
    for p in range(len(nearness)):
        for block in range(nearness.shape[1]):
            values, lanes = nearness[p, block], min(LANES, n - block * LANES)
            for s in range(len(uses)):
                scale[:], summed, last, sign = 1e-30, totals[p, block], 0, f32(0)
                for feature in range(len(values)):
                    if uses[s, feature]:
                        for lane in range(LANES):
                            scale[lane] += largest[p, block, feature, lane]
                    if differences[s, feature]:
                        if sign:
                            summed = summed.copy()
                            _add(summed, values[last], sign)
                        last, sign = feature, f32(differences[s, feature])
                _rank(summed.reshape(-1), values[last].reshape(-1), sign, scale, classes, keys.reshape(-1))
                rounding = (4 * uses[s].sum() + 8) << CLASS_BITS
                _vote_by_keys(top, rounding, class_weights, k, lanes, winners[p, s, block * LANES :])


@vectorised
def _add(total: np.ndarray, values: np.ndarray, sign: f32) -> None:
    for j in range(len(total)):
        for lane in range(LANES):
            total[j, lane] += sign * values[j, lane]


@vectorised
def _rank(
    first: np.ndarray, second: np.ndarray, sign: f32, scale: np.ndarray, classes: np.ndarray, keys: np.ndarray
) -> None:
    """After its first group, `keys` receives each lane's largest of first + sign × second, in order."""
    group, top = keys[: GROUP * LANES], keys[GROUP * LANES :]
    top[:] = NOBODY << CLASS_BITS
    for lane in range(LANES):
        scale[lane] = f32(KEY_RANGE) / scale[lane]
    for j in range(0, len(classes), GROUP):
        one, other = first[j * LANES :], second[j * LANES :]
        upper = classes[j], classes[j + 1], classes[j + 2], classes[j + 3]
        lower = classes[j + 4], classes[j + 5], classes[j + 6], classes[j + 7]
        for lane in range(LANES):
            sort_into(
                group,
                lane,
                _keys(four(one, lane), four(other, lane), sign, scale[lane], upper),
                _keys(four(one, lane + HALF), four(other, lane + HALF), sign, scale[lane], lower),
            )
        sink(group, top)


@inlined
def _keys(first: Four, second: Four, sign: f32, scale: f32, classes: Four) -> Four:
    def key(at: int) -> i32:
        value = max((first[at] + sign * second[at]) * scale, f32(NOBODY))
        return i32(i32(i32(value) << CLASS_BITS) | classes[at])

    return key(0), key(1), key(2), key(3)


@vectorised
def _vote_by_keys(
    top: np.ndarray, rounding: int, class_weights: np.ndarray, k: int, lanes: int, winners: np.ndarray
) -> None:
    """A clear winner is found in all lanes at once. Near ties go through the full rule."""
    tally, most, second = np.empty(LANES, f32), np.zeros(LANES, f32), np.zeros(LANES, f32)
    for number in range(len(class_weights)):
        weight = f32(class_weights[number])
        for lane in range(LANES):
            tally[lane] = 0
        for rank in range(k):
            for lane in range(LANES):
                tally[lane] += weight * f32(i32(top[rank, lane] & CLASS_MASK) == i32(number))
        for lane in range(LANES):
            winners[lane] = number if tally[lane] >= most[lane] else winners[lane]
            second[lane], most[lane] = max(second[lane], min(most[lane], tally[lane])), max(most[lane], tally[lane])
    voters, weights, tallies = np.empty(len(top) - 1, np.int64), np.empty(len(top) - 1), np.empty(len(class_weights))
    for lane in range(lanes):
        taken = k
        if second[lane] > 0.999 * most[lane]:
            for rank in range(len(voters)):
                voters[rank] = top[rank, lane] & CLASS_MASK
                weights[rank] = class_weights[voters[rank]]
            winners[lane], taken = vote(voters, weights, k, tallies)
        is_sure = taken > 0
        for rank in range(k, taken + 1):
            is_sure &= top[rank - 1, lane] - top[rank, lane] > rounding
        winners[lane] = winners[lane] if is_sure else -1


@exact
def _exactly(
    nearness: np.ndarray,
    distances: np.ndarray,
    members: np.ndarray,
    classes: np.ndarray,
    people: np.ndarray,
    class_weights: np.ndarray,
    k: int,
    cases: np.ndarray,
    winners: np.ndarray,
) -> None:
    n = len(classes)
    near, far, order = np.empty(n, f32), np.empty(n, f32), np.empty(n + 1, np.int64)
    voters, weights, tally = np.empty(n, np.int64), np.empty(n), np.empty(len(class_weights))
    for case in range(len(cases)):
        p, s, row = cases[case, 0], cases[case, 1], cases[case, 2]
        near[:], far[:] = 0, 0
        for feature in range(members.shape[1]):
            if members[s, feature]:
                for j in range(n):
                    near[j] += nearness[p, row // LANES, feature, j, row % LANES]
                    far[j] += distances[row, feature, j]
        winner, taken, wanted, count = 0, 0, 0, 0
        while not taken and count == wanted:
            wanted, count = wanted * 4 or k + SPARE, 0
            for j in range(n):
                if people[j] != people[row]:
                    at, count = count, min(count + 1, wanted)
                    while at and (near[j], -far[j]) > (near[order[at - 1]], -far[order[at - 1]]):
                        order[at] = order[at - 1]
                        at -= 1
                    order[at] = j
            for rank in range(count):
                voters[rank] = classes[order[rank]]
                weights[rank] = class_weights[voters[rank]]
            winner, taken = vote(voters[:count], weights[:count], k, tally)
        winners[p, s, row] = winner
