"""The network that turns a table of candidates into calibrated probabilities."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from kprag import arrays
from kprag.arrays import Array, Weights, linear, relu, take
from kprag.ranking import prose
from kprag.ranking.features import Table
from kprag.text import Text


@dataclass(frozen=True)
class Ranking:
    """A document's candidates, each with its probability of being a keyphrase.

    `missing` is the expected number of absent and of present keyphrases that are not among them.
    """

    keys: Sequence[str]
    scores: np.ndarray
    present: np.ndarray
    missing: tuple[float, float] = (0, 0)

    def subset(self, rows: np.ndarray) -> Self:
        keys = [self.keys[row] for row in rows.tolist()]
        return replace(self, keys=keys, scores=self.scores[rows], present=self.present[rows])

    def including(self, keys: Iterable[str], text: Text, score: float) -> Self:
        """With those of the keys that it lacks added at this score."""
        known = set(self.keys)
        new = [key for key in dict.fromkeys(keys) if key not in known]
        return replace(
            self,
            keys=[*self.keys, *new],
            scores=np.append(self.scores, [score] * len(new)),
            present=np.append(self.present, text.occurrences(new)[0] > 0),
        )


def rerank(weights: Weights, table: Table) -> Ranking:
    if not table.keys:
        return Ranking([], np.zeros(0), table.present)
    logits, missing = forward(weights, table.features, np.zeros(len(table.keys), int))
    absent, present = np.exp(missing[0].clip(max=4)).tolist()
    return Ranking(table.keys, arrays.sigmoid(logits), table.present, (absent, present))


def forward(weights: Weights, features: Array, documents: Array) -> tuple[Array, Array]:
    """A logit per candidate, and the logarithms of each document's missing counts."""
    features, (share, readers) = features[:, : -prose.COLUMNS], features[:, -prose.COLUMNS :].T
    hidden = relu(linear(weights, "input", features))
    summary = arrays.group_means(relu(linear(weights, "summary", features)), documents)
    context = take(linear(weights, "context", summary), documents)
    hidden = relu(linear(weights, "hidden", hidden) + context)
    logits = linear(weights, "output", hidden) + linear(weights, "shortcut", features)
    return (1 - share) * logits[:, 0] + share * readers, linear(weights, "missing", summary)


def new_weights(columns: int) -> Weights:
    features = columns - prose.COLUMNS
    sizes = {
        "input": (features, 128),
        "summary": (features, 24),
        "context": (24, 64),
        "hidden": (128, 64),
        "output": (64, 1),
        "shortcut": (features, 1),
        "missing": (24, 2),
    }
    weights = arrays.new_layers(sizes, np.random.default_rng(0))
    weights["shortcut.matrix"] *= 0
    weights["output.bias"] -= 4
    return weights
