"""The baseline to beat: class-weighted logistic regression on z-scores."""

import numpy as np
from sklearn.linear_model import LogisticRegression

from brainkin.learning.features import Training
from brainkin.learning.scaling import standardised
from brainkin.learning.vote import Prediction


def classify(train: np.ndarray, training: Training, test: np.ndarray) -> Prediction:
    scale = standardised(train)
    model = LogisticRegression(class_weight="balanced", max_iter=5000).fit(scale(train), training.classes)
    shares = np.zeros((len(test), training.n_classes))
    shares[:, model.classes_] = model.predict_proba(scale(test))
    return Prediction(shares.argmax(axis=1), shares, [[] for _ in test])
