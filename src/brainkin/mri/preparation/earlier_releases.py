"""`correct_shading: heads` prepares scans as 0.3.0 and before did, which their models and stores need."""

from dataclasses import replace
from importlib.util import find_spec

import numpy as np
from scipy import ndimage

from brainkin.errors import InputError
from brainkin.mri.images.volume import Volume
from brainkin.mri.preparation import pose
from brainkin.mri.preparation.alignment import align_to_template

# A correlation over the whole brain, ventricles included. Below it, they refined the quick fit.
GOOD_FIT = 0.6


def fit_of(brain: Volume, even_fit: pose.Fit) -> pose.Fit:
    """Of a brain that still has its shading. `even_fit` was found without that."""
    small, template = pose.shrunk(brain), pose.small_template()
    fit, is_sampled = pose.fit_pose(small), np.zeros(template.data.shape, bool)
    is_sampled[::2, ::2, ::2] = ndimage.binary_erosion(template.data > 0, iterations=2)[::2, ::2, ::2]
    seen = small.blurred(pose.FINE[0]).moved(fit.to_template).at(template.points(is_sampled))
    if np.corrcoef(seen, template.blurred(pose.FINE[0]).data[is_sampled])[0, 1] >= GOOD_FIT:
        return fit
    return replace(even_fit, to_template=align_to_template(brain, even_fit))


def by_n4(brain: Volume) -> Volume:
    """N4 (Tustison et al. 2010), which they applied to the heads that they stripped. It gives ANTs' numbers."""
    if not find_spec("SimpleITK"):
        raise InputError('N4 needs SimpleITK. Install it with `pip install ".[strip]"` in brainkin\'s folder.')
    import SimpleITK as itk

    image = itk.GetImageFromArray(brain.data.T)
    image.SetSpacing(brain.spacing.tolist())
    n4, small = itk.N4BiasFieldCorrectionImageFilter(), itk.Shrink(image, [4] * 3)
    n4.SetMaximumNumberOfIterations([30] * 3)
    n4.SetConvergenceThreshold(1e-5)
    n4.SetNumberOfThreads(1)
    n4.Execute(small, small > 0)
    field = np.exp(itk.GetArrayFromImage(n4.GetLogBiasFieldAsImage(image)).T)
    return Volume(np.ascontiguousarray(brain.data / field), brain.affine)
