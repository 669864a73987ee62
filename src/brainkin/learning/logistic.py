"""The baseline to beat: class-weighted logistic regression."""

import numpy as np
from sklearn.linear_model import LogisticRegression

from brainkin.learning.data import Prediction, Training


def classify(train: np.ndarray, training: Training, test: np.ndarray) -> Prediction:
    model = LogisticRegression(class_weight="balanced", max_iter=5000).fit(train, training.classes)
    shares = np.zeros((len(test), training.n_classes))
    shares[:, model.classes_] = model.predict_proba(test)
    return Prediction(shares.argmax(axis=1), shares, [[] for _ in test])
