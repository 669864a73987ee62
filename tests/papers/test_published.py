import numpy as np

from brainkin.papers import published
from brainkin.papers.mri.mri_tables import two_class_rate


def test_published_confusion_matrices_give_the_published_rates():
    assert [np.trace(published.MRI_CONFUSIONS[name]) for name in ("itml", "diffusion_maps", "sso")] == [60, 94, 107]
    rates = [
        two_class_rate(np.array(published.MRI_CONFUSIONS["sso"]), *classes)
        for classes in ((0, 2, 0), (0, 2, 2), (0, 1, 1))
    ]
    assert rates == [0.9625, 0.975, 0.9125]
