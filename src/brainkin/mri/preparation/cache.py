"""A folder of prepared scans, keyed by the content of their files and by the settings."""

import math
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache, partial
from pathlib import Path

import numpy as np

from brainkin.common.files import digest, file_digest, read_record
from brainkin.common.parallel import each_checked
from brainkin.config.settings import Preparation
from brainkin.errors import DamagedFile, InputError, Problems
from brainkin.mri import preparation, segmentation
from brainkin.mri.images import prepared
from brainkin.mri.images.loading import save_like
from brainkin.mri.images.prepared import PreparedScan
from brainkin.mri.images.volume import Structures
from brainkin.mri.preparation import pose, resampling
from brainkin.mri.preparation.checking import CheckedScan, Pictures, check_fit, check_structures, read_checked
from brainkin.mri.preparation.labelling import make_labels
from brainkin.mri.preparation.records import CachedScan, ScanIndex
from brainkin.mri.preparation.resampling import whole_brain
from brainkin.mri.sources import Source


def record_of(scan: PreparedScan, source: Source, file: str, hashes: dict[str, str]) -> CachedScan:
    sample = scan.image_on(scan.region)[::2, ::2, ::2]
    return CachedScan(
        source=source,
        file=file,
        digest=scan.digest,
        hashes=hashes,
        volumes=scan.volumes.tolist(),
        centre=scan.centre.tolist(),
        region_voxels=math.prod(scan.region.shape),
        was_stripped=scan.was_stripped,
        sides_mended=scan.sides_mended,
        source_spacing=scan.source_spacing,
        enlargement=float(np.linalg.det(scan.to_grid)),
        fluid_share=float(np.mean(sample < np.percentile(sample, 90) / 2)),
    )


@dataclass(frozen=True)
class ScanCache:
    settings: Preparation
    folder: Path
    atlases: list[CachedScan] = field(default_factory=list)  # already in the folder
    keeps_brains: bool = False  # beside the crops, for the maps

    def add_all(
        self, sources: list[Source], problems: Problems | None = None, cores: int = 1, pictures: Pictures | None = None
    ) -> list[CachedScan]:
        """The sound scans. The others' faults go to `problems`, or else are raised together."""
        found, named = Problems() if problems is None else problems, [(source.id, source) for source in sources]
        add = partial(pictures.showing_refusals, self.add) if pictures else self.add
        scans = each_checked("Scans prepared", add, named, found, cores)
        if problems is None:
            found.raise_any()
        return scans

    def add(self, source: Source) -> CachedScan:
        """Prepare a scan, unless it is already here."""
        hashes = {str(path): file_digest(path) for path in source.files if path.is_file()}
        atlases = self._atlases_for(source, hashes.get(str(source.t1w)))
        path = self.folder / f"{self._key(source, hashes, atlases)}.npz"
        made_labels, checked = self.made_labels(path.name), cache(partial(read_checked, source, self.settings))
        if self.settings.segment and not made_labels.exists():
            path.unlink(missing_ok=True)  # The labels can only be had by preparing it again.
        scan = _stored(path)
        if not scan or not scan.source_spacing:
            own = checked()
            # 0.2.0 stored scans without today's checks. One that passes them is kept, so that its pairs are too.
            if not (scan and _still_holds(scan, own, self.settings)):
                scan = self._prepare(source, own, atlases, made_labels)
            scan = replace(
                scan, was_stripped=own.was_stripped, sides_mended=own.sides_mended, source_spacing=own.spacing
            )
            scan.save(path)
        record = record_of(scan, source, path.name, hashes)
        if not self.keeps_brains:
            return record
        if not (brain := _stored(self._brain_path(record)) if self.settings.scheme else scan):
            brain = whole_brain(checked().brain, self.settings, checked().fit, scan.to_grid)
            brain.save(self._brain_path(record))
        return replace(record, brain_digest=brain.digest)

    def load(self, scan: CachedScan) -> PreparedScan:
        return self._loaded(scan, self.folder / scan.file)

    def load_brain(self, scan: CachedScan) -> PreparedScan:
        return replace(self, keeps_brains=True)._loaded(scan, self._brain_path(scan))

    def _loaded(self, scan: CachedScan, path: Path) -> PreparedScan:
        """A scan that was damaged or deleted is prepared again."""
        if found := _stored(path):
            return found
        owner = self.of_atlases() if scan in self.atlases else self
        if owner.add(scan.source).file != scan.file:
            raise InputError(f"{scan.id}: its files have changed. Run the study again.")
        return PreparedScan.load(path)

    def _brain_path(self, scan: CachedScan) -> Path:
        """Without labels, the prepared scan is the whole brain."""
        return self.folder / (f"brain-{scan.file}" if self.settings.scheme else scan.file)

    def made_labels(self, file: str) -> Path:
        return (self.folder / file).with_suffix(".nii.gz")

    def of_atlases(self) -> ScanCache:
        return ScanCache(self.settings.for_atlases(), self.folder)

    def _atlases_for(self, source: Source, scan_hash: str | None) -> list[CachedScan]:
        """A person is never labelled from their own atlas, which would favour them over everyone else."""
        return [
            atlas
            for atlas in self.atlases
            if atlas.source.person != source.person and scan_hash not in atlas.hashes.values()
        ]

    def _key(self, source: Source, hashes: dict[str, str], atlases: list[CachedScan]) -> str:
        # The scheme and the atlases count by their content, and not by their names.
        apart = {"label_scheme", "structures", "segment", "aligner", "correct_shading"}
        others = self.settings.preparation.model_dump(mode="json", exclude=apart)
        parts = [
            prepared.FORMAT_VERSION,
            preparation.VERSION,
            [self.settings.scheme, *others.values()],
            list(hashes.values()),
        ]
        # The default adds nothing, so 0.2.0's scans, which ANTs aligned, are still found, and so are their pairs.
        if self.settings.aligner == "ants" and self.settings.needs_whole_brain:
            parts.append("ants")
        if self.settings.correct_shading != "heads":  # Likewise, that is what 0.3.0 and before did.
            parts.append(["correct_shading", self.settings.correct_shading])
        if self.settings.structures:
            parts.append(self.settings.bounds)
        if segment := self.settings.segment:
            how = segment.model_dump(mode="json", exclude={"atlases"}).values()
            parts += [segmentation.VERSION, *how, sorted(atlas.digest for atlas in atlases)]
        return digest(*parts, *["confirmed"] * source.is_confirmed)

    def _prepare(
        self, source: Source, checked: CheckedScan, atlases: list[CachedScan], labels_file: Path
    ) -> PreparedScan:
        settings = self.settings.preparation
        if not settings.scheme:
            return whole_brain(checked.brain, settings, checked.fit)
        if checked.structures:
            return resampling.prepare_labelled(checked, settings)
        brain = checked.brain
        labels, to_template = make_labels(source, checked, [self.load(atlas) for atlas in atlases], settings)
        structures = Structures.of(labels, settings.scheme)
        check_structures(structures, brain, "the labels that were made")
        check_fit(source, checked.even, structures, settings)
        save_like(labels, source.t1w, labels_file)
        if to_template is not None and settings.align == "affine":
            return resampling.prepare(brain, structures, settings, to_template)
        return resampling.prepare_labelled(replace(checked, structures=structures), settings)


def _stored(path: Path) -> PreparedScan | None:
    with suppress(DamagedFile):
        return PreparedScan.load(path)
    return None


def _still_holds(old: PreparedScan, checked: CheckedScan, settings: Preparation) -> bool:
    if checked.was_mended or checked.sides_mended:
        return False
    fit = checked.fit if settings.uses_mni else None
    return not fit or pose.agree(old.to_grid, fit, rigid=settings.align == "rigid")


@dataclass(frozen=True)
class PreparedScans:
    """Some of a cache's scans, in the order of their ids."""

    cache: ScanCache
    scans: list[CachedScan]

    @classmethod
    def load(cls, index: Path, settings: Preparation, folder: Path) -> PreparedScans:
        listed = read_record(index, ScanIndex)
        return cls(ScanCache(settings, folder, listed.atlases), listed.scans)

    @property
    def ids(self) -> list[str]:
        return [scan.id for scan in self.scans]
