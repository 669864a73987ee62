"""What later steps know of the prepared scans without opening them."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

from brainkin.mri.sources import Source

# These become parts of paths, and a model's may come from a stranger.
FileName = Annotated[str, Field(pattern=r"^\w[\w.-]*$")]


@dataclass(frozen=True, eq=False)
class CachedScan:
    source: Source
    file: FileName
    digest: FileName
    hashes: dict[str, str]  # of the source's files, by path
    volumes: list[float]
    centre: list[float]
    region_voxels: int
    was_stripped: bool = False
    sides_mended: bool = False
    source_spacing: float = 0.0
    enlargement: float = 1.0  # of its volumes, by the alignment
    fluid_share: float = 0.0  # of its crop; it rises with atrophy
    brain_digest: FileName | None = None  # of its whole brain, if that was kept

    @property
    def id(self) -> str:
        return self.source.id


@dataclass(frozen=True)
class ScanIndex:
    scans: list[CachedScan]
    atlases: list[CachedScan]
