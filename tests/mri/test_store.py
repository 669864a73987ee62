import tempfile
from pathlib import Path

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from brainkin.common.files import digest
from brainkin.mri.pairs.store import PairStore

DIGESTS = sorted(digest(number) for number in range(5))
PAIRS = [(i, j) for i in range(5) for j in range(i + 1, 5)]


def filled(root):
    store = PairStore(root, {"engine": "native"}, (2, 3))
    with store.appending("job") as append:
        for i, j in PAIRS:
            append(DIGESTS[i], DIGESTS[j], np.full((2, 3), 10 * i + j))
    return store


def contents(store, digests=DIGESTS):
    return {(i, j): values[1, 2] for shard in store.read(digests) for i, j, values in zip(*shard, strict=True)}


def test_records_are_found_by_content_and_settings(tmp_path):
    filled(tmp_path)
    store = filled(tmp_path)
    assert contents(store) == {(i, j): 10 * i + j for i, j in PAIRS}
    assert contents(store, [DIGESTS[4], digest("new"), DIGESTS[1]]) == {(2, 0): 14}
    assert contents(PairStore(tmp_path, {"engine": "ants"}, (2, 3))) == {}


@given(st.integers(0, 919), st.integers(1, 255), st.booleans())
def test_damage_loses_only_the_records_that_it_touches(at, flip, truncate):
    with tempfile.TemporaryDirectory() as root:
        store = filled(Path(root))
        (shard,) = store.folder.glob("*.pairs")
        content = bytearray(shard.read_bytes())
        content[at] ^= flip
        shard.write_bytes(content[:at] if truncate else content)
        hit = at // store.record.itemsize
        assert contents(store) == {(i, j): 10 * i + j for i, j in PAIRS[:hit] + ([] if truncate else PAIRS[hit + 1 :])}
