"""A folder of prepared scans, keyed by the content of their files and by the settings."""

import math
import shutil
from dataclasses import dataclass, field
from pathlib import Path

from brainkin import segmentation
from brainkin.errors import InputError, Problems
from brainkin.files import DAMAGED, atomic, digest, file_digest
from brainkin.imaging import prepared
from brainkin.imaging.prepared import PreparedScan
from brainkin.imaging.reading import save_like
from brainkin.layout import slug
from brainkin.mri import preparation
from brainkin.mri.checking import checked_structures, read_checked
from brainkin.mri.labelling import make_labels
from brainkin.mri.sources import Source
from brainkin.parallel import each_checked
from brainkin.settings import Mri


@dataclass(frozen=True, eq=False)
class Entry:
    """What the later stages need to know of one prepared scan, without opening it."""

    source: Source
    file: str
    digest: str
    hashes: dict[str, str]  # of the source's files, by path
    volumes: list[float]
    centre: list[float]
    region_voxels: int

    @classmethod
    def of(cls, scan: PreparedScan, source: Source, file: str, hashes: dict[str, str]) -> "Entry":
        volumes, centre = scan.volumes.tolist(), scan.centre.tolist()
        return cls(source, file, scan.digest, hashes, volumes, centre, math.prod(scan.region.shape))

    @property
    def id(self) -> str:
        return self.source.id


@dataclass(frozen=True)
class ScanCache:
    mri: Mri
    folder: Path
    atlases: list[Entry] = field(default_factory=list)  # already in the folder
    labels_folder: Path | None = None  # where to put the labels that are made

    def add_all(self, sources: list[Source], problems: Problems | None = None, cores: int = 1) -> list[Entry]:
        """The entries of the sound scans. The others' faults go to `problems`, or else are raised together."""
        found = Problems() if problems is None else problems
        entries = each_checked("Scans prepared", self.add, {source.id: source for source in sources}, found, cores)
        if problems is None:
            found.raise_any()
        return entries

    def add(self, source: Source) -> Entry:
        """Prepare a scan, unless it is already here."""
        hashes = {str(path): file_digest(path) for path in source.files if path.is_file()}
        atlases = self._atlases_for(source, hashes.get(str(source.t1w)))
        path = self.folder / f"{self._key(hashes, atlases)}.npz"
        made_labels = path.with_suffix(".nii.gz")
        if self.mri.segment and not made_labels.exists():
            path.unlink(missing_ok=True)  # The labels can only be had by preparing it again.
        try:
            scan = PreparedScan.load(path)
        except DAMAGED:
            scan = self._prepare(source, atlases, made_labels)
            scan.save(path)
        if self.mri.segment and self.labels_folder:
            with atomic(self.labels_folder / f"{slug(source.id)}.nii.gz") as partial:
                shutil.copyfile(made_labels, partial)
        return Entry.of(scan, source, path.name, hashes)

    def load(self, entry: Entry) -> PreparedScan:
        """A scan that was damaged or deleted is prepared again."""
        try:
            return PreparedScan.load(self.folder / entry.file)
        except DAMAGED:
            owner = self.of_atlases() if entry in self.atlases else self
            if owner.add(entry.source).file != entry.file:
                raise InputError(f"{entry.id}: its files have changed. Run the study again.") from None
            return PreparedScan.load(self.folder / entry.file)

    def of_atlases(self) -> "ScanCache":
        return ScanCache(self.mri.for_atlases(), self.folder)

    def _atlases_for(self, source: Source, scan_hash: str | None) -> list[Entry]:
        """A person is never labelled from their own atlas, which would favour them over everyone else."""
        return [
            atlas
            for atlas in self.atlases
            if atlas.source.person != source.person and scan_hash not in atlas.hashes.values()
        ]

    def _key(self, hashes: dict[str, str], atlases: list[Entry]) -> str:
        parts = [prepared.FORMAT_VERSION, preparation.VERSION, self.mri.preparation, list(hashes.values())]
        if self.mri.segment:
            parts += [segmentation.VERSION, self.mri.segment.command, sorted(atlas.digest for atlas in atlases)]
        return digest(*parts)

    def _prepare(self, source: Source, atlases: list[Entry], made_labels: Path) -> PreparedScan:
        checked = read_checked(source, self.mri)
        brain = checked.brain()
        if checked.structures:
            return preparation.prepare(brain, checked.structures, self.mri)
        labels, to_template = make_labels(source, brain, [self.load(atlas) for atlas in atlases], self.mri)
        structures = checked_structures(labels, brain, self.mri, "the labels that were made")
        save_like(labels, source.t1w, made_labels)
        return preparation.prepare(brain, structures, self.mri, to_template if self.mri.align == "affine" else None)
