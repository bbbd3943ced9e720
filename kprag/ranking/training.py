"""Gradient steps on the reranker, for the shipped weights and for `fit` alike."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch

from kprag.arrays import Weights
from kprag.descent import Schedule, cross_entropy, descend
from kprag.ranking.features import Table
from kprag.ranking.reranker import forward
from kprag.text import Text


class Example(NamedTuple):
    features: np.ndarray
    targets: np.ndarray
    missing: np.ndarray


def example(table: Table, gold: Collection[str], text: Text) -> Example:
    present = text.occurrences([key for key in gold if key not in table.keys])[0] > 0
    targets = np.array([key in gold for key in table.keys], np.float32)
    return Example(table.features, targets, np.bincount(present, minlength=2))


def train(weights: Weights, examples: Sequence[Example], schedule: Schedule) -> Iterator[Weights]:
    return descend(weights, examples, _loss, schedule, "Training the reranker")


def total_loss(weights: Weights, examples: Sequence[Example]) -> float:
    model = {name: torch.from_numpy(value) for name, value in weights.items()}
    batches = (examples[start : start + 64] for start in range(0, len(examples), 64))
    return sum(float(_loss(model, batch)) for batch in batches)


def _loss(model: Weights, examples: Sequence[Example]) -> torch.Tensor:
    features, targets, missing = (
        torch.from_numpy(np.concatenate(part, dtype=np.float32))
        for part in zip(*examples, strict=True)
    )
    documents = np.repeat(np.arange(len(examples)), [len(e.targets) for e in examples])
    logits, log_missing = forward(model, features, torch.from_numpy(documents))
    counts = torch.nn.functional.poisson_nll_loss(log_missing.ravel(), missing, reduction="sum")
    return cross_entropy(logits, targets) + 0.2 * counts
