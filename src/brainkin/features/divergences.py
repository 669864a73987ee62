"""The MRI paper's features: how unlike each two scans are, in each structure. Their jobs have rules of their own."""

import shutil
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from brainkin.common.paths import Layout, ModelLayout
from brainkin.common.wording import listed_structures
from brainkin.config.settings import Registration, Settings
from brainkin.features.feature_set import NewScans, ScanFeatures
from brainkin.features.measurements import Pairwise
from brainkin.mri import pairs

if TYPE_CHECKING:
    from brainkin.mri.pairs.scan_pairs import Pairs
    from brainkin.mri.preparation.cache import PreparedScans

MRI_PAPER = {
    "Iglesias et al. 2011": "Iglesias JE, Jiang J, Liu CY, Tu Z. Classification of Alzheimer's disease using a "
    "self-smoothing operator. MICCAI 2011."
}
SYN = {
    "Avants et al. 2008": "Avants BB, Epstein CL, Grossman M, Gee JC. Symmetric diffeomorphic image registration "
    "with cross-correlation. Medical Image Analysis 2008; 12(1): 26–41."
}


@dataclass(frozen=True)
class PairOptions:
    registration: Registration
    store: Path | None

    def pairs(self, prepared: PreparedScans, layout: Layout) -> Pairs:
        from brainkin.mri.pairs.scan_pairs import Pairs

        return Pairs(prepared, self.registration, self.store or layout.pair_store)


class DivergenceFeatures(ScanFeatures):
    name = "divergences"
    form = Pairwise
    subsets_section = "mri"
    citations = MRI_PAPER | SYN

    def describe(self, settings: Settings) -> list[str]:
        mri = settings.mri_section
        return [
            _described(mri.registration),
            f"For each of {listed_structures(mri.scheme)}, the features were the Dice overlap after aligning "
            "centroids, and the curvature and diffusion of the displacement field (Iglesias et al. 2011).",
        ]

    def options(self, settings: Settings) -> PairOptions:
        return PairOptions(settings.mri_section.registration, settings.mri_section.store)

    def files(self, options: PairOptions) -> list[Path]:
        return [options.registration.template] if options.registration.template else []

    def algorithms(self, settings: Settings) -> dict[str, Any]:
        registration = settings.mri_section.registration
        fields = {"fields": pairs.FIELDS_VERSION} if registration.route == "template" else {}
        return pairs.algorithms(registration) | fields

    def with_new(self, known: Pairwise, new: NewScans, options: PairOptions) -> Pairwise:
        """New scans are not compared with each other, since each is classified alone."""
        from brainkin.mri.pairs.routes import Template
        from brainkin.mri.pairs.scan_pairs import NewPairs

        registration, voxel_size = options.registration, new.prepared.cache.settings.voxel_size
        template = Template.load(new.model.template, voxel_size) if registration.route == "template" else None
        by_id = {scan.id: scan for scan in new.known}
        scans = [by_id[name] for name in known.ids.tolist()]
        own, theirs = NewPairs(new.prepared, scans, registration, template, new.scratch.fields).divergences(new.cores)
        n, added = len(scans), len(new.prepared.scans)
        values = np.pad(known.values, ((0, 0), (0, added), (0, added)))
        values[:, n:, :n], values[:, :n, n:] = own, theirs.swapaxes(1, 2)
        return replace(known, ids=np.append(known.ids, new.prepared.ids), values=values)

    def add_to_model(self, prepared: PreparedScans, options: PairOptions, layout: Layout, model: ModelLayout) -> None:
        from brainkin.mri.pairs.routes import fields_file

        among = options.pairs(prepared, layout)
        if among.template:
            among.template.save(model.template, prepared.cache.settings.voxel_size)
            among.map_to_template(among.unmapped(np.arange(len(among.scans))))
            model.fields.mkdir()
            for scan in among.scans:
                shutil.copy(fields_file(among.fields, scan), model.fields)


def _described(registration: Registration) -> str:
    engine = "ANTs SyN" if registration.engine == "ants" else "brainkin's implementation of SyN"
    how = f"by {engine} with local cross-correlation (Avants et al. 2008)"
    if registration.route == "direct":
        return f"Every pair of scans was registered {how}."
    template = "the study's own template" if registration.template else "the MNI template"
    return f"Every scan was registered to {template} {how}, and each pair's field was found by composition."


FEATURE_SET = DivergenceFeatures()
