"""The source that scores the text's own spans."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Self

import numpy as np

from kprag import shipped
from kprag.arrays import Weights, logit, lookup, sigmoid, top
from kprag.extractor.network import HEADS, collate, forward
from kprag.extractor.pieces import Vocabulary
from kprag.extractor.windows import Window, windows
from kprag.source import Proposal, Query
from kprag.text import Text

CANDIDATES = 40
EVIDENCE = len(HEADS) + 6  # columns
_PROPER_NOUN = 2  # its column in the grammar table
_HEAD_SHARES = np.array([1, 0.3, 0.1, 0.01])  # in choosing the candidates


@dataclass(frozen=True)
class Extractor:
    """`memory` holds facts about the training data, which `fit` leaves as they are.

    They are the word pieces, the documents' fingerprints, and for each keyphrase how many
    documents mention it and how many of those carry it.
    """

    weights: Weights
    memory: dict[str, np.ndarray]
    vocabulary: Vocabulary
    name: str = "extractor"

    @classmethod
    def from_arrays(cls, arrays: dict[str, np.ndarray]) -> Self:
        memory = {name: value for name, value in arrays.items() if value.dtype.kind != "f"}
        weights = {n: v.astype(np.float32) for n, v in arrays.items() if n not in memory}
        return cls(weights, memory, Vocabulary(memory["pieces"].tobytes().decode().split("\n")))

    def to_arrays(self) -> dict[str, np.ndarray]:
        return {n: value.astype(np.float16) for n, value in self.weights.items()} | self.memory

    def with_weights(self, weights: Weights) -> Self:
        """Rounded as they are stored, so that saving changes no result."""
        rounded = {n: value.astype(np.float16).astype(np.float32) for n, value in weights.items()}
        return replace(self, weights=rounded)

    def has_seen(self, fingerprints: np.ndarray) -> np.ndarray:
        return lookup(self.memory["seen"], fingerprints)[1]

    def propose(self, queries: Sequence[Query]) -> list[Proposal]:
        return self.read([query.text for query in queries])

    def read(self, texts: Sequence[Text]) -> list[Proposal]:
        parts = [list(windows(text, self.vocabulary)) for text in texts]
        scored = [list(map(self._scored, own)) for own in parts]
        return list(map(self._propose, texts, scored))

    def logits(self, window: Window) -> np.ndarray:
        return forward(self.weights, collate([window]))

    def _scored(self, window: Window) -> tuple[np.ndarray, ...]:
        return window.phrase_hash, window.phrase_first, window.phrase_length, self.logits(window)

    def _propose(self, text: Text, scored: Sequence[tuple[np.ndarray, ...]]) -> Proposal:
        if not scored:
            return Proposal()
        hashes, firsts, lengths, logits = scored[0] if len(scored) == 1 else _pooled(scored)
        best = top(sigmoid(logits) @ _HEAD_SHARES, CANDIDATES)
        best = best[np.argsort(-logits[best, 0], kind="stable")]
        firsts, lengths, logits = firsts[best], lengths[best], logits[best]
        scores = sigmoid(logits[:, 0])
        starts, ends = text.starts[firsts].tolist(), text.ends[firsts + lengths - 1].tolist()
        evidence = [np.ones(len(best)), logits.clip(-9) / 3 + 1, 2 * scores]
        evidence += [np.log(np.arange(len(best)) + 1) / 2, *self._familiarity(hashes[best], text)]
        return Proposal(
            phrases=[text.raw[start:end] for start, end in zip(starts, ends, strict=True)],
            scores=scores.tolist(),
            keys=list(map(text.key, firsts.tolist(), lengths.tolist())),
            evidence=np.column_stack(evidence),
        )

    def _familiarity(self, hashes: np.ndarray, text: Text) -> list[np.ndarray]:
        rows, found = lookup(self.memory["phrases"], (hashes >> np.uint64(32)).astype(np.uint32))
        found &= text.language.code == "en"
        mentions, hits = self.memory["counts"][rows].T.astype(np.float32) * found
        return [np.log1p(hits) / 2, np.log1p(mentions) / 3, 2 * hits / (mentions + 1)]


def head_logits(evidence: np.ndarray) -> dict[str, np.ndarray]:
    return dict(zip(HEADS, 3 * (evidence.T[1:] - 1), strict=False))


def familiarity(evidence: np.ndarray) -> float:
    """The mean logarithm of how often the candidates were keyphrases in the training data."""
    return 2 * float(evidence[:, -3].mean())


def _pooled(scored: Sequence[tuple[np.ndarray, ...]]) -> tuple[np.ndarray, ...]:
    """A long text's phrases by their mean probability over its windows.

    The odds are scaled up until the best phrases are as likely as those of a single window.
    """
    hashes, firsts, lengths, logits = map(np.concatenate, zip(*scored, strict=True))
    hashes, debut, phrase = np.unique(hashes, return_index=True, return_inverse=True)
    means = np.column_stack([np.bincount(phrase, p) for p in sigmoid(logits).T]) / len(scored)

    def peak(probabilities: np.ndarray) -> np.ndarray:
        return np.sort(probabilities, 0)[-10:].sum(0)

    usual = np.mean([peak(sigmoid(window[-1])) for window in scored], 0)
    return hashes, firsts[debut], lengths[debut], logit(means) + np.log(usual / peak(means))


def is_ordinary(word: str, language: str) -> bool:
    """Whether a word is written in lower case, by the shipped parts of speech."""
    if language != "en":
        return language != "de"  # German capitalises its nouns
    english = shipped_extractor("en")
    tags = english.weights["grammar"][english.vocabulary.pieces(word)[0], :-2]
    if not tags.any():
        return word.endswith(("ing", "tion", "ment", "ics", "ity"))
    return bool(tags[_PROPER_NOUN] < tags.sum() / 2)


@cache
def shipped_extractor(language: str) -> Extractor:
    """In another language it starts with no knowledge of words, a state that it has trained in."""
    extractor = Extractor.from_arrays(shipped.load("extractor"))
    if language == "en":
        return extractor
    blank = {table: np.zeros_like(extractor.weights[table]) for table in ("meaning", "grammar")}
    return replace(extractor, weights=extractor.weights | blank)
