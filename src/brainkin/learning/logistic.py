"""The baseline to beat: class-weighted logistic regression.

It is scikit-learn's `LogisticRegression(class_weight="balanced")`, as a test holds: the same loss, given to the same
optimiser. Loading that library would take longer than all of a study's fits.
"""

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from brainkin.learning.data import Prediction, Training

OPTIONS = {"maxiter": 5000, "maxls": 50, "gtol": 1e-4, "ftol": 64 * np.finfo(float).eps}


def classify(train: np.ndarray, training: Training, test: np.ndarray) -> Prediction:
    train, test = np.asarray_chkfinite(train), np.asarray_chkfinite(test)
    present, classes, sizes = np.unique(training.classes, return_inverse=True, return_counts=True)
    members, weights = np.eye(len(present))[classes], 1 / (len(present) * sizes[classes, None])
    # Of two classes, the first has no coefficients of its own.
    to_classes = np.eye(len(present))[int(len(present) == 2) :]

    def log_shares(coefficients: np.ndarray, rows: np.ndarray) -> np.ndarray:
        return log_softmax((rows @ coefficients[:-1] + coefficients[-1]) @ to_classes, axis=1)

    def loss_and_gradient(flat: np.ndarray) -> tuple[float, np.ndarray]:
        coefficients = flat.reshape(-1, len(to_classes))
        logs, penalty = log_shares(coefficients, train), coefficients[:-1] / len(train)
        errors = weights * (np.exp(logs) - members) @ to_classes.T
        loss = np.vdot(penalty, coefficients[:-1]) / 2 - np.vdot(weights * members, logs)
        return loss, np.append(train.T @ errors + penalty, errors.sum(axis=0))

    start = np.zeros((train.shape[1] + 1, len(to_classes)))
    fit = minimize(loss_and_gradient, start.ravel(), method="L-BFGS-B", jac=True, options=OPTIONS)
    shares = np.zeros((len(test), training.n_classes))
    shares[:, present] = np.exp(log_shares(fit.x.reshape(start.shape), test))
    return Prediction(shares.argmax(axis=1), shares, [[] for _ in test])
