"""Everything that has been learnt, from the shipped weights or from a user's collection."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from kprag import shipped
from kprag.arrays import Weights, sigmoid, top
from kprag.document import Document
from kprag.extractor import Extractor, shipped_extractor
from kprag.ranking.features import Table, tabulate
from kprag.ranking.reranker import Ranking, rerank
from kprag.ranking.trust import Trust
from kprag.retrieval import Index, Neighbours
from kprag.source import Query, Source, ask
from kprag.text import Language, Text, get_language

_RELATED = 0.24  # the nearest document's cosine at which absent phrases keep half their score
_HANDFUL = 5


@dataclass(frozen=True)
class Estimate:
    """All-phrase F1@M with no LLM, on documents that `fit` held out."""

    f1: float
    low: float
    high: float
    documents: int

    def __str__(self) -> str:
        return (
            f"F1 {self.f1:.2f} (95% interval {self.low:.2f} to {self.high:.2f}, "
            f"on {self.documents:,} held-out documents)"
        )


@dataclass(frozen=True)
class Model:
    """`held_out` keeps, by fingerprint, the rankings of documents from networks that did not
    train on them. `trust` in other sources is learnt against those.
    """

    language: Language
    extractor: Extractor
    reranker: Weights
    index: Index | None = None
    adapted: bool = False
    nests: bool = False  # whether the collection gives near-duplicates side by side
    estimate: Estimate | None = None
    held_out: Mapping[int, Ranking] = field(default_factory=dict)
    trust: Mapping[str, Trust] = field(default_factory=dict)

    @classmethod
    def shipped(cls, language: str) -> Self:
        known = get_language(language)
        return cls(known, shipped_extractor(known.code), shipped.load("reranker"))

    @property
    def sources(self) -> list[Source]:
        return [self.extractor, Neighbours()] if self.index else [self.extractor]

    @property
    def fewest(self) -> int:
        """The phrases that a text gets at least, until a collection shows how many are usual."""
        return 1 if self.adapted else _HANDFUL

    def with_index(self, index: Index) -> Self:
        """After an update: nothing is kept of a document that has gone."""
        kept = set(index.statistics.fingerprints.tolist())
        held_out = {key: ranking for key, ranking in self.held_out.items() if key in kept}
        return replace(self, index=index, held_out=held_out)

    def describe(self) -> dict[str, str]:
        """What the index holds."""
        assert self.index
        stats = self.index.statistics
        uses = np.diff(stats.carriers.offsets)
        common = (f"{stats.spellings.string(term)} ({uses[term]:,})" for term in top(uses, 10))
        return {
            "documents": f"{len(self.index):,}",
            "terms": f"{len(uses):,}; {uses.sum() / len(self.index):.1f} per document",
            "commonest": "; ".join(common),
            "language": self.index.language,
            "encoder": self.index.encoder,
            "networks": "adapted to this collection" if self.adapted else "as shipped",
            "accuracy at fit": str(self.estimate or "too few documents to measure"),
            "trust learnt for": "; ".join(self.trust) or "none",
        }

    def queries(
        self, documents: Sequence[Document], vectors: Iterable[np.ndarray] | None = None
    ) -> Iterator[Query]:
        """Lazily, so that the encoder's threads work while the caller does."""
        queries = (Query(document, Text.of(document, self.language)) for document in documents)
        if not self.index or not documents:
            yield from queries
            return
        vectors = self.index.encode(documents) if vectors is None else vectors
        for query, vector in zip(queries, vectors, strict=True):
            query.neighbours = self.index.search(query.text, vector)
            yield query

    def indexed_queries(self, rows: np.ndarray) -> Iterator[Query]:
        """Queries for documents of the index, from their stored vectors."""
        assert self.index
        return self.queries([self.index[row] for row in rows], self.index.vectors[rows])

    def tables(self, queries: Sequence[Query]) -> list[Table]:
        for source in self.sources:
            ask(source, queries)
        return list(map(tabulate, queries))

    def rank(self, queries: Sequence[Query]) -> list[Ranking]:
        rankings = [rerank(self.reranker, table) for table in self.tables(queries)]
        return list(map(_damped, rankings, queries))


def _damped(ranking: Ranking, query: Query) -> Ranking:
    """Training never shows a text from outside the collection's field, which gets no vote."""
    if not len(query.neighbours):
        return ranking
    related = sigmoid(np.array((query.neighbours[0].similarity - _RELATED) / 0.04))
    return replace(ranking, scores=ranking.scores * np.where(ranking.present, 1, related))
