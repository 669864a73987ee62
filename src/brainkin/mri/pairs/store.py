"""The pair store: append-only shards of checksummed records, safe on a shared disk without locks.

A record holds two scans' content digests in sorted order, their numbers, and a CRC-32 of both. Each writer has a shard
of its own. A record that is torn or damaged fails its checksum, counts as absent, and is computed again.
"""

import os
import uuid
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from brainkin.common.files import DIGEST_LENGTH, digest, write_json

FORMAT_VERSION = 1


class PairStore:
    def __init__(self, root: Path, settings: dict[str, Any], shape: tuple[int, ...]) -> None:
        """Records of other `settings` live in other folders under `root`. `shape` is that of one pair's numbers."""
        self._description = {"format_version": FORMAT_VERSION, "shape": shape, **settings}
        self.folder = root / f"v{FORMAT_VERSION}-{digest(self._description)}"
        self.shape = shape
        self.record = np.dtype([("scans", f"S{DIGEST_LENGTH}", 2), ("values", "<f4", shape), ("checksum", "<u4")])

    @contextmanager
    def appending(self, prefix: str) -> Iterator[Callable[[str, str, np.ndarray], None]]:
        """Yield a function that adds one record to a new shard."""
        if not (self.folder / "settings.json").exists():
            write_json(self.folder / "settings.json", self._description)
        with (self.folder / f"{prefix}-{uuid.uuid4().hex}.pairs").open("ab") as shard:

            def append(first: str, second: str, values: np.ndarray) -> None:
                body = (first + second).encode() + values.astype("<f4").tobytes()
                shard.write(body + zlib.crc32(body).to_bytes(4, "little"))
                shard.flush()

            yield append
            os.fsync(shard.fileno())

    def read(self, digests: list[str], prefix: str = "") -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
        """Shard by shard: the two positions in `digests` of each sound record among these scans, and its numbers."""
        order = np.argsort(digests)
        known = np.array(digests, f"S{DIGEST_LENGTH}")[order]
        for shard in self._shards(prefix):
            records = self._sound_records(shard)
            found = np.minimum(np.searchsorted(known, records["scans"]), len(known) - 1)
            wanted = (known[found] == records["scans"]).all(axis=1)
            yield order[found[wanted, 0]], order[found[wanted, 1]], records["values"][wanted]

    def stored(self, digests: list[str], prefix: str = "") -> np.ndarray:
        """Which pairs of these distinct scans have a sound record, as a symmetric matrix."""
        present = np.zeros((len(digests), len(digests)), bool)
        for first, second, _ in self.read(digests, prefix):
            present[first, second] = present[second, first] = True
        return present

    def count(self, prefix: str = "") -> int:
        """A quick count of records, unchecked."""
        return sum(shard.stat().st_size // self.record.itemsize for shard in self._shards(prefix))

    def _shards(self, prefix: str) -> list[Path]:
        return sorted(self.folder.glob(f"{prefix}*.pairs"))

    def _sound_records(self, shard: Path) -> np.ndarray:
        content, size = memoryview(shard.read_bytes()), self.record.itemsize
        records = np.frombuffer(content, self.record, len(content) // size)
        checksums = [zlib.crc32(content[start : start + size - 4]) for start in range(0, records.nbytes, size)]
        return records[records["checksum"] == checksums]
