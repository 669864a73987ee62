"""How the scans were prepared, for the report's methods text."""

from brainkin.config.settings import Preparation
from brainkin.mri.images.grid import SHADED_MM
from brainkin.mri.preparation.records import CachedScan

CITATIONS = {
    "Fisch et al. 2024": "Fisch L, Zumdick S, Barkhau C, et al. deepbet: fast brain extraction of T1-weighted MRI "
    "using convolutional neural networks. Computers in Biology and Medicine 2024; 179: 108845.",
    "Tustison et al. 2010": "Tustison NJ, Avants BB, Cook PA, et al. N4ITK: improved N3 bias correction. "
    "IEEE Transactions on Medical Imaging 2010; 29(6): 1310–1320.",
    "Wang et al. 2013": "Wang H, Suh JW, Das SR, et al. Multi-atlas segmentation with joint label fusion. "
    "IEEE Transactions on Pattern Analysis and Machine Intelligence 2013; 35(3): 611–623.",
}
ALIGNMENTS = {
    "affine": "aligned to the ICBM 2009a MNI template by a whole-brain affine transform, using mutual information",
    "rigid": "aligned to the ICBM 2009a MNI template by a whole-brain rigid transform, using mutual information",
    "centre": "translated to the centroid of their labels",
    "none": "taken as already aligned",
}
UNLABELLED = ALIGNMENTS | {"centre": "translated to the centroid of their tissue"}


def sentences(mri: Preparation, scans: list[CachedScan]) -> list[str]:
    said = ["Each scan was cut to its given brain mask."] if any(scan.source.mask for scan in scans) else []
    if n_stripped := sum(scan.was_stripped for scan in scans):
        heads = "One scan of a whole head was" if n_stripped == 1 else f"{n_stripped:,} scans of whole heads were"
        by_n4 = ", and corrected for bias with N4 (Tustison et al. 2010)" * (mri.correct_shading == "heads")
        said.append(f"{heads} skull-stripped with deepbet (Fisch et al. 2024){by_n4}.")
    if mri.correct_shading is True:
        said.append(
            f"Shading was removed, along each axis over {SHADED_MM} mm long, by a smooth quantile regression of "
            "log intensity."
        )
    if n_mended := sum(scan.sides_mended for scan in scans):
        said.append(f"In {n_mended:,} of the scans, labels that lay across the midline were given to the other side.")
    if mri.atlas_table:
        said.append("Structures were labelled by joint label fusion of registered atlases (Wang et al. 2013).")
    elif mri.segment:
        said.append("Structures were labelled by an external program.")
    if not mri.scheme:
        return said if mri.uses_mni else [*said, f"Scans were {UNLABELLED[mri.align]}."]
    by_ants = " (ANTsPy)" if mri.uses_mni and mri.aligner == "ants" else ""
    return [
        *said,
        f"Scans were {ALIGNMENTS[mri.align]}{by_ants}, resampled to {mri.voxel_size:g} mm, and cropped to the "
        f"structures with a margin of {mri.margin:g} mm.",
    ]
