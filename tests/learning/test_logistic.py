import numpy as np
import pytest

from brainkin.learning import logistic
from brainkin.learning.data import Training


@pytest.mark.parametrize("present", [[0, 1], [1, 3], [0, 1, 2], [0, 1, 2, 3]])
def test_classes_count_equally_and_an_absent_one_has_no_share(present):
    classes = np.repeat(present, 10 * np.arange(1, len(present) + 1))
    training = Training(classes=classes, people=np.arange(len(classes)), n_classes=4)
    shares = logistic.classify(np.zeros((len(classes), 1)), training, np.zeros((1, 1))).values
    np.testing.assert_allclose(shares[0], np.isin(range(4), present) / len(present), atol=1e-6)
    assert list(logistic.classify(np.eye(4)[classes], training, np.eye(4)[present]).classes) == present
