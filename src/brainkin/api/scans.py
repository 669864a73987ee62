"""Compare two scans outside a study."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from brainkin.common.schemes import MEASURES, Scheme
from brainkin.config.settings import Mri
from brainkin.mri.images.prepared import PreparedScan
from brainkin.mri.pairs.routes import masks_on, register_pair
from brainkin.mri.preparation.checking import read_checked
from brainkin.mri.preparation.resampling import prepare_labelled
from brainkin.mri.registration.engines import Fields, load_engine
from brainkin.mri.similarity.measures import measure_pair
from brainkin.mri.sources import Source


@dataclass(frozen=True)
class ScanComparison:
    """Holds `measures` by name, the two displacement `fields` in mm, and their `affine`."""

    measures: dict[str, tuple[float, float]]  # by name, such as diffusion_left_hippocampus: in each scan's own mask
    fields: Fields  # each (3, x, y, z) in mm: from the first scan to the second, and back
    affine: np.ndarray  # from the fields' voxels to aligned millimetres

    @property
    def table(self) -> pd.DataFrame:
        """The measures, in each scan's own mask."""
        return pd.DataFrame.from_dict(self.measures, orient="index", columns=["first", "second"]).rename_axis("measure")

    def __repr__(self) -> str:
        return f"<ScanComparison: {len(self.measures)} measures, and fields of shape {self.fields[0].shape}>"


def compare_scans(
    first: tuple[str | Path, str | Path],
    second: tuple[str | Path, str | Path],
    *,
    label_scheme: str | Scheme = "freesurfer",
    structures: Sequence[str] = (),
    align: str = "affine",
    voxel_size: float = 1.0,
    engine: str = "native",
) -> ScanComparison:
    """Prepare, register and measure two scans, each a T1 image's path and its labels'. Options are as in `mri`."""
    options = {"label_scheme": label_scheme, "structures": structures, "align": align, "voxel_size": voxel_size}
    mri = Mri.model_validate(options | {"registration": {"engine": engine}})
    a, b = _prepared(*first, mri), _prepared(*second, mri)
    box, fields = register_pair(a, b, load_engine(engine))
    in_first, in_second = measure_pair((masks_on(a, box), masks_on(b, box)), fields, np.full(3, mri.voxel_size))
    measures = {
        f"{measure}_{structure}": (float(in_first[m, s]), float(in_second[m, s]))
        for m, measure in enumerate(MEASURES)
        for s, structure in enumerate(mri.scheme)
    }
    return ScanComparison(measures, fields, box.affine(mri.voxel_size))


def _prepared(t1w: str | Path, labels: str | Path, mri: Mri) -> PreparedScan:
    return prepare_labelled(read_checked(Source(str(t1w), Path(t1w), Path(labels)), mri), mri)
