"""The few operations in which NumPy and torch differ.

Each network is written once against these: torch trains it, and NumPy runs it, so that
predicting never imports torch.
"""

from typing import Any

import numpy as np

Array = Any  # a NumPy array or a torch tensor
Weights = dict[str, Array]


def namespace(x: Array) -> Any:
    if isinstance(x, np.ndarray):
        return np
    import torch

    return torch


def linear(weights: Weights, name: str, x: Array) -> Array:
    y = x @ weights[f"{name}.matrix"]
    y += weights[f"{name}.bias"]
    return y


def relu(x: Array) -> Array:
    return np.maximum(x, np.zeros_like(x[:1])) if isinstance(x, np.ndarray) else x.relu()


def sigmoid(x: Array) -> Array:
    return 1 / (1 + namespace(x).exp(-x.clip(-30, 30)))


def take(x: Array, rows: Array) -> Array:
    return x.take(rows, 0) if isinstance(x, np.ndarray) else x.index_select(0, rows)


def weighted_rows(table: Array, rows: Array, shares: Array) -> Array:
    """For each line of `rows`, the sum of those rows of the table, times their shares."""
    if isinstance(table, np.ndarray):
        return (shares[:, None] @ table[rows].astype(np.float32, copy=False))[:, 0]
    bag = namespace(table).nn.functional.embedding_bag
    return bag(rows, table, per_sample_weights=shares, mode="sum")


def group_sums(x: Array, groups: Array) -> Array:
    """Row g is the sum of the rows of x in group g."""
    shape = (int(groups.max()) + 1, x.shape[1])
    if isinstance(x, np.ndarray):
        cells = groups[:, None] * shape[1] + np.arange(shape[1])
        return np.bincount(cells.ravel(), x.ravel()).astype(np.float32).reshape(shape)
    return x.new_zeros(shape).index_add_(0, groups, x)


def group_means(x: Array, groups: Array) -> Array:
    return group_sums(x, groups) / group_sums(namespace(x).ones_like(x[:, :1]), groups)


def lookup(ascending: np.ndarray, wanted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The row of each wanted value in a sorted array, and whether it is really there."""
    rows = np.minimum(np.searchsorted(ascending, wanted), len(ascending) - 1)
    return rows, ascending[rows] == wanted


def logit(p: np.ndarray) -> np.ndarray:
    p = np.clip(p, 1e-6, 1 - 1e-6)
    return np.log(p / (1 - p))


def top(scores: np.ndarray, count: int) -> np.ndarray:
    """The rows of the highest scores, best first."""
    rows = np.arange(len(scores))
    if len(scores) > 4 * count:
        rows = np.flatnonzero(scores >= np.partition(scores, -count)[-count])
    return rows[np.argsort(-scores[rows], kind="stable")[:count]]


def new_layers(sizes: dict[str, tuple[int, int]], rng: np.random.Generator) -> Weights:
    weights = {}
    for name, (inputs, outputs) in sizes.items():
        matrix = rng.normal(0, (2 * inputs) ** -0.5, (inputs, outputs))
        weights[f"{name}.matrix"] = matrix.astype(np.float32)
        weights[f"{name}.bias"] = np.zeros(outputs, np.float32)
    return weights
