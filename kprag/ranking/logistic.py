"""Logistic regression that corrects given logits, with its weights pulled toward zero."""

import numpy as np

from kprag.arrays import sigmoid


def fit(
    features: np.ndarray,
    targets: np.ndarray,
    pull: float | np.ndarray,
    base: float | np.ndarray = 0,
) -> np.ndarray:
    from scipy.optimize import minimize

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        logits = base + features @ weights
        value = losses(logits, targets).sum() + (pull * weights) @ weights
        return value, features.T @ (sigmoid(logits) - targets) + 2 * pull * weights

    def curvature(weights: np.ndarray) -> np.ndarray:
        chances = sigmoid(base + features @ weights)
        return (features.T * (chances * (1 - chances))) @ features + 2 * pull * np.eye(len(weights))

    start = np.zeros(features.shape[1])
    return minimize(loss, start, jac=True, hess=curvature, method="trust-exact", tol=1e-3).x


def losses(logits: np.ndarray, targets: np.ndarray) -> np.ndarray:
    return np.logaddexp(0, logits) - targets * logits
