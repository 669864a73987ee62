"""Prepare a study's scans into a cache that is keyed by content."""

import math
import shutil
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from brainkin.errors import InputError, Problems
from brainkin.files import DAMAGED, atomic, digest, file_digest
from brainkin.imaging import preparation
from brainkin.imaging.alignment import align_to_template
from brainkin.imaging.extraction import brain_of
from brainkin.imaging.preparation import Recipe
from brainkin.imaging.prepared import FORMAT_VERSION, PreparedScan
from brainkin.imaging.volume import Volume, save_like
from brainkin.layout import slug
from brainkin.mri.sources import Source
from brainkin.progress import Progress
from brainkin.segmentation import VERSION as SEGMENTATION_VERSION
from brainkin.settings import Mri

Entry = dict[str, Any]  # what the later stages need to know of one prepared scan


def recipe_of(mri: Mri) -> Recipe:
    return Recipe(mri.scheme, mri.align, mri.voxel_size, mri.margin)


def atlas_settings(mri: Mri) -> Mri:
    """Segmentation always works at 1 mm after affine alignment, whatever the study then does."""
    return mri.model_copy(update={"align": "affine", "voxel_size": 1.0, "segment": None})


def inspect_sources(sources: list[Source], mri: Mri, problems: Problems) -> None:
    """Read every scan and run the checks that need no alignment."""
    progress = Progress("Scans checked", len(sources))
    for done, source in enumerate(sources, start=1):
        with problems.collected(source.id):
            preparation.read_checked(source.t1w, source.labels, recipe_of(mri), source.mask, mri.check_label_fit)
        progress.update(done)


@dataclass(frozen=True)
class Preparer:
    mri: Mri
    cache: Path
    atlases: list[Entry] = field(default_factory=list)  # already in the cache
    labels_folder: Path | None = None  # where to put the labels that are made

    def entries(self, sources: list[Source]) -> list[Entry]:
        """A fault is recorded and not raised, so that the faults of all batches are listed together."""
        entries, progress = [], Progress("Scans prepared in this batch", len(sources))
        for source in sources:
            problems, entry = Problems(), {}
            with problems.collected(source.id):
                entry = self.entry(source)
            entries.append({"id": source.id, "person": source.person, "problems": problems.found, **entry})
            progress.update(len(entries))
        return entries

    def sound_entries(self, sources: list[Source]) -> list[Entry]:
        entries = self.entries(sources)
        if problems := [problem for entry in entries for problem in entry["problems"]]:
            raise InputError(*problems)
        return entries

    def entry(self, source: Source) -> Entry:
        hashes = {str(path): file_digest(path) for path in source.files if path.is_file()}
        # A person is never labelled from their own atlas, which would favour them over everyone else.
        atlases = [
            a
            for a in self.atlases
            if source.person != a["person"] and hashes.get(str(source.t1w)) not in a["inputs"].values()
        ]
        key = [FORMAT_VERSION, preparation.VERSION, asdict(recipe_of(self.mri)), list(hashes.values())]
        if self.mri.segment:
            key += [SEGMENTATION_VERSION, self.mri.segment.command, sorted(atlas["digest"] for atlas in atlases)]
        path = self.cache / f"{digest(*key)}.npz"
        try:
            scan = PreparedScan.load(path)
        except DAMAGED:
            scan = self._prepare(source, atlases, path.with_suffix(".nii.gz"))
            scan.save(path)
        if self.mri.segment and self.labels_folder:
            with atomic(self.labels_folder / f"{slug(source.id)}.nii.gz") as partial:
                shutil.copyfile(path.with_suffix(".nii.gz"), partial)
        measured = {"volumes": scan.volumes, "centre": scan.centre, "region_voxels": math.prod(scan.region.shape)}
        return {"file": path.name, "digest": scan.digest, "inputs": hashes, **measured}

    def _prepare(self, source: Source, atlases: list[Entry], made_labels: Path) -> PreparedScan:
        recipe = recipe_of(self.mri)
        image, labels = preparation.read_checked(
            source.t1w, source.labels, recipe, source.mask, self.mri.check_label_fit
        )
        # Only an alignment to the template is misled by a skull.
        brain, to_template = brain_of(image, source.mask) if recipe.uses_template or self.atlases else image, None
        if labels is None:
            labels, to_template = self._segment(source, brain, atlases)
            preparation.check_labels(brain, labels, recipe, "the labels that were made", self.mri.check_label_fit)
            save_like(labels, source.t1w, made_labels)
        return preparation.prepare(brain, labels, recipe, to_template if recipe.align == "affine" else None)

    def _segment(self, source: Source, brain: Volume, atlases: list[Entry]) -> tuple[Volume, np.ndarray | None]:
        from brainkin.segmentation.atlases import label_shares, labels_on_own_grid
        from brainkin.segmentation.command import labels_from_command

        assert self.mri.segment
        if self.mri.segment.command:
            return labels_from_command(self.mri.segment.command, source.t1w), None
        if not atlases:
            raise InputError("every atlas is of this same person. Add atlases of other people.")
        prepared, to_template = (
            [PreparedScan.load(self.cache / atlas["file"]) for atlas in atlases],
            align_to_template(brain),
        )
        box = prepared[0].extent
        shares = label_shares(preparation.crop_intensities(brain.moved(to_template), box, 1.0), prepared)
        return labels_on_own_grid(
            shares, np.linalg.inv(to_template) @ box.affine(1.0), brain, self.mri.scheme
        ), to_template
