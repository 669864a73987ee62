import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from brainkin.learning import logistic
from brainkin.learning.data import Training


@pytest.mark.parametrize("present", [[0, 1], [1, 3], [0, 1, 2], [0, 1, 2, 3]])
@pytest.mark.parametrize(("rows", "columns", "signal"), [(12, 1, 0), (200, 6, 1), (200, 6, 20), (60, 900, 1)])
def test_shares_are_scikit_learns(present, rows, columns, signal):
    rng = np.random.default_rng(0)
    classes = np.append(present, rng.choice(present, rows, p=rng.dirichlet([2] * len(present))))
    train, test = rng.normal(size=(len(classes), columns)), rng.normal(size=(30, columns))
    train[:, 0] += signal * classes
    train = (train - train.mean(axis=0)) / train.std(axis=0)
    expected = np.zeros((30, 4))
    model = LogisticRegression(class_weight="balanced", max_iter=5000).fit(train, classes)
    expected[:, present] = model.predict_proba(test)
    training = Training(classes=classes, people=np.arange(len(classes)), n_classes=4)
    np.testing.assert_allclose(logistic.classify(train, training, test).shares, expected, atol=1e-6)
