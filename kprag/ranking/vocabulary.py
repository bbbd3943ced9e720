"""The user's say over the phrases: which are allowed, which are banned, and what to lean toward."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cached_property

import numpy as np

from kprag.arrays import logit, sigmoid, top
from kprag.errors import InputError
from kprag.io.terms import read_terms
from kprag.ranking.reranker import Ranking
from kprag.retrieval import Index
from kprag.retrieval.encoder import default_encoder, load_encoder
from kprag.text import Language, Text
from kprag.text.text import phrase_hash

# A file, a list of terms, or each preferred term with its synonyms.
Terms = str | os.PathLike[str] | Iterable[str] | Mapping[str, Iterable[str]]
COLLECTION = "collection"
_MENTIONED = 0.01  # the probability of an allowed term that is in the text but was not proposed
_STEERED, _STEERING = 40, 7.0  # the candidates that seeds move, and logits per unit of cosine


class Vocabulary:
    def __init__(self, language: Language, only: Terms | None, ban: Terms, seeds: Terms) -> None:
        self.only_collection = isinstance(only, str) and only == COLLECTION
        self.spellings: dict[str, str] = {}  # of the preferred terms
        self._preferred: dict[str, str] = {}
        if only is not None and not self.only_collection:
            groups = [keys for group in _groups(only) if (keys := language.keys(group))]
            if not groups:
                raise InputError("The list of allowed terms is empty. Give one term per line.")
            self.spellings = dict(next(iter(keys.items())) for keys in groups)
            self._preferred = {key: next(iter(keys)) for keys in groups for key in keys}
            self._preferred |= {key: key for key in self.spellings}
        self._by_hash = {phrase_hash(key): key for key in self._preferred}
        self._banned = set(language.keys(term for group in _groups(ban) for term in group))
        self._seeds = [term for group in _groups(seeds) for term in group]
        self._encoder = default_encoder(language.code)

    def preferred(self, key: str) -> str:
        return self._preferred.get(key, key)

    def adjust(self, ranking: Ranking, text: Text) -> Ranking:
        """Add the allowed terms that the text mentions, and lean toward the seeds."""
        if self._by_hash:
            hashes = filter(self._by_hash.__contains__, text.distinct_ngrams[0].tolist())
            ranking = ranking.including(map(self._by_hash.__getitem__, hashes), text, _MENTIONED)
        if self._seeds and len(rows := top(ranking.scores * ranking.present, _STEERED)):
            keys = [ranking.keys[row] for row in rows]
            phrases = [text.spelling(key) if text.find(key) else key for key in keys]
            closeness = (load_encoder(self._encoder).encode(phrases) @ self._seed_vectors.T).max(1)
            scores = ranking.scores.copy()
            scores[rows] = sigmoid(logit(scores[rows]) + _STEERING * (closeness - closeness.mean()))
            ranking = replace(ranking, scores=scores)
        return ranking

    def restrict(self, ranking: Ranking, text: Text, index: Index | None) -> Ranking:
        """Keep what is allowed. A preferred term takes the best score among its synonyms."""
        if not (self._preferred or self._banned or self.only_collection):
            return ranking
        best: dict[str, float] = {}
        for key, score in zip(ranking.keys, ranking.scores.tolist(), strict=True):
            term = self.preferred(key)
            listed = not self._preferred or key in self._preferred
            used = not self.only_collection or (index and index.statistics.term(key) is not None)
            if listed and used and self._banned.isdisjoint((key, term)):
                best[term] = max(score, best.get(term, 0))
        present = text.occurrences(list(best))[0] > 0
        return Ranking(list(best), np.array(list(best.values())), present, ranking.missing)

    @cached_property
    def _seed_vectors(self) -> np.ndarray:
        return load_encoder(self._encoder).encode(self._seeds)


def _groups(terms: Terms) -> list[list[str]]:
    if isinstance(terms, str | os.PathLike):
        return read_terms(terms)
    if isinstance(terms, Mapping):
        return [
            [term, *([more] if isinstance(more, str) else more)] for term, more in terms.items()
        ]
    return [[term] for term in terms]
