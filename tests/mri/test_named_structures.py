import numpy as np
import pytest

from brainkin.common.schemes import NAMED_STRUCTURES, ORGAN_BOUNDS, side_and_organ
from brainkin.config.settings import Mri
from brainkin.errors import InputError
from brainkin.mri.images.loading import read_labels
from brainkin.mri.preparation.cache import ScanCache
from brainkin.mri.sources import Source
from brainkin.studies.checking import read_inputs


@pytest.mark.parametrize(
    ("scheme", "t1w", "labels"),
    [
        ("neuromorphometrics", "miccai2012/1128_SS.nii.gz", "miccai2012/1128_glm.nii.gz"),
        ("neurite", "neurite-oasis/*/aligned_norm.nii.gz", "neurite-oasis/*/aligned_seg35.nii.gz"),
        ("freesurfer", "freesurfer/**/brain.mgz", "freesurfer/**/aseg.mgz"),
    ],
)
def test_each_name_marks_its_organ_whole_and_the_crop_follows(real_data, tmp_path, scheme, t1w, labels):
    source = Source("x", min(real_data.glob(t1w)), min(real_data.glob(labels)))
    present = np.unique(read_labels(source.labels).data)
    names = [name for name, numbers in NAMED_STRUCTURES[scheme].items() if numbers[0] in present]
    assert len(names) >= 20
    cache = ScanCache(Mri(label_scheme=scheme, structures=names, voxel_size=2), tmp_path)
    scan = cache.load(cache.add(source))
    assert np.count_nonzero(scan.labels_on(scan.region)) == np.count_nonzero(scan.labels)
    for number, name in enumerate(names, start=1):
        (side, organ), centre = (
            side_and_organ(name),
            2 * (np.argwhere(scan.labels == number).mean(axis=0) + scan.extent.start),
        )
        assert np.all(np.diff([ORGAN_BOUNDS[organ][0], centre * [side or 1, 1, 1], ORGAN_BOUNDS[organ][1]], axis=0) > 0)
    small = ScanCache(Mri(label_scheme=scheme, structures=["amygdala"], voxel_size=2), tmp_path).add(source)
    assert small.region_voxels < np.prod(scan.region.shape) / 5


def test_a_structure_that_the_scheme_lacks_is_named(tmp_path):
    with pytest.raises(InputError, match="'entorhinal', which the label scheme lacks"):
        read_inputs({"simulate": {}, "mri": {"label_scheme": "first", "structures": ["entorhinal"]}}, tmp_path)
