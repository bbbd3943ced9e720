"""Gradient steps on the span network, for the shipped weights and for `fit` alike."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import torch

from kprag.arrays import Weights
from kprag.descent import Schedule, cross_entropy, descend
from kprag.extractor.network import HEADS, WIDTH, Batch, collate, forward
from kprag.extractor.windows import Window
from kprag.text.text import phrase_hash


class Example(NamedTuple):
    """`targets` has a row per phrase and a column per head; NaN where there is no label."""

    window: Window
    targets: np.ndarray


class Dropout(NamedTuple):
    """How often to hide what words mean, so that the network also learns from form and counts."""

    word: float = 0.0
    topic: float = 0.0  # every word of a window, as in an unknown field
    language: float = 0.0  # their grammar too, as in an unknown language
    channel: float = 0.0


def example(window: Window, labels: Mapping[str, Mapping[str, float]]) -> Example:
    """`labels` gives, for some heads, the target of each key that is not 0."""
    targets = np.full((len(window.phrase_hash), len(HEADS)), np.nan, np.float16)
    for head, values in labels.items():
        by_hash = {phrase_hash(key): value for key, value in values.items()}
        targets[:, HEADS.index(head)] = [by_hash.get(h, 0) for h in window.phrase_hash.tolist()]
    return Example(window, targets)


def train(
    weights: Weights, examples: Sequence[Example], schedule: Schedule, dropout: Dropout
) -> Iterator[Weights]:
    rng = np.random.default_rng(1)
    # Only the pieces in use take part, which makes a step on a small collection far cheaper.
    used = np.zeros(len(weights["meaning"]), bool)
    for window, _ in examples:
        used[window.pieces] = True
    renumbered = used.cumsum() - 1

    def loss(model: Weights, chosen: Sequence[Example]) -> torch.Tensor:
        batch = _hide_words(collate([window for window, _ in chosen]), dropout, rng)
        return _loss(model, batch._replace(pieces=renumbered[batch.pieces]), chosen)

    start = weights | {"meaning": weights["meaning"][used]}
    for trained in descend(start, examples, loss, schedule, "Training the extractor"):
        meaning = weights["meaning"].copy()
        meaning[used] = trained["meaning"]
        yield trained | {"meaning": meaning}


def total_loss(weights: Weights, examples: Sequence[Example]) -> float:
    model = {name: torch.from_numpy(value) for name, value in weights.items()}
    batches = (examples[start : start + 16] for start in range(0, len(examples), 16))
    return sum(float(_loss(model, collate([e.window for e in batch]), batch)) for batch in batches)


def _loss(model: Weights, batch: Batch, examples: Sequence[Example]) -> torch.Tensor:
    logits = forward(model, Batch(*map(torch.from_numpy, batch)))
    return cross_entropy(logits, torch.from_numpy(np.concatenate([e.targets for e in examples])))


def _hide_words(batch: Batch, dropout: Dropout, rng: np.random.Generator) -> Batch:
    per_window = rng.random(batch.word_window[-1] + 1)[batch.word_window]
    per_word = rng.random(batch.word_type.max() + 1)[batch.word_type]
    content = batch.word_features[:, 1] > 0
    foreign = per_window > 1 - dropout.language
    hidden = foreign | content & ((per_word < dropout.word) | (per_window < dropout.topic))
    kept = rng.random((len(hidden), WIDTH), np.float32) >= dropout.channel
    return batch._replace(
        word_mask=batch.word_mask * kept / (1 - dropout.channel),
        piece_shares=batch.piece_shares * ~hidden[:, None],
        last_piece=batch.last_piece * ~foreign,
    )
