"""Logistic regression on a few features."""

import numpy as np

_PENALTY = 1e-2  # Keeps the weights finite where the features separate the classes.
_MAX_STEPS = 100


def predict_logistic(features: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The probability of each row of `features` (n, k), under `weights` (k + 1,), bias last."""
    return 0.5 + 0.5 * np.tanh(((features * weights[:-1]).sum(1) + weights[-1]) / 2)


def fit_logistic(features: np.ndarray, right: np.ndarray) -> np.ndarray:
    """The weights (k + 1,), bias last, that best predict `right` (n,), by Newton's method."""
    design = np.column_stack([features, np.ones(len(features))])
    weights = np.zeros(design.shape[1])
    for _ in range(_MAX_STEPS):
        chances = predict_logistic(features, weights)
        slope = design.T @ (chances - right) + _PENALTY * weights
        curvature = (design.T * (chances * (1 - chances))) @ design
        change = np.linalg.solve(curvature + _PENALTY * np.eye(len(weights)), slope)
        weights -= change
        if np.abs(change).max() < 1e-8:
            break
    return weights
