"""How much a score owes to the choice of documents."""

import numpy as np

RESAMPLES = 1000
SEED = 12345


def resampled_means(scores: np.ndarray) -> np.ndarray:
    """The mean over axis 0 of each resample, stacked along axis 0.

    The draws depend on the number of documents alone, so two systems' resamples are paired.
    """
    size = len(scores)
    flat = scores.reshape(size, -1)
    random = np.random.default_rng(SEED)
    draws = (random.integers(size, size=size) for _ in range(RESAMPLES))
    sums = [np.einsum("d,ds", np.bincount(draw, minlength=size), flat) for draw in draws]
    return np.reshape(sums, (RESAMPLES, *scores.shape[1:])) / size


def central_interval(samples: np.ndarray) -> tuple[float, float]:
    """The middle 95%."""
    low, high = np.percentile(samples, [2.5, 97.5])
    return float(low), float(high)
