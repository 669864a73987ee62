"""The reference engine: ANTs SyN with cross-correlation, as in the paper."""

import numpy as np

from brainkin.mri.antspy.calls import call
from brainkin.mri.images.volume import Volume


def register(first: np.ndarray, second: np.ndarray, voxel_size: float) -> tuple[np.ndarray, np.ndarray]:
    grid = np.diag([voxel_size] * 3 + [1.0])
    images = {"fixed": Volume(first, grid), "moving": Volume(second, grid)}
    # "SyN" would add an affine stage, "SyNCC" ignores the iterations, and the default radius is 32.
    found = call(
        "register", images, type_of_transform="SyNOnly", syn_metric="CC", syn_sampling=2, reg_iterations=(40, 20, 10)
    )
    return found["forward"], found["backward"]
