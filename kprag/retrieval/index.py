"""Labelled documents, searchable by meaning."""

import json
import os
import sys
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, Self

import numpy as np

from kprag.arrays import top
from kprag.document import Document
from kprag.errors import IndexFormatError, InputError
from kprag.retrieval.encoder import Encoder, load_encoder
from kprag.retrieval.ragged import Ragged
from kprag.retrieval.statistics import Statistics
from kprag.source import Neighbour
from kprag.text import Text, get_language

NEIGHBOURS = 150
# A near-copy has at least this cosine, and this share of its words in common.
_COPY_SIMILARITY, _COPY_OVERLAP = 0.8, 0.75
_SAME_ENCODER = 0.93  # the least cosine between one text's vectors on two machines


@dataclass(frozen=True)
class Index:
    language: str
    encoder: str
    records: Ragged  # JSON, per document
    vectors: np.ndarray
    term_sums: np.ndarray  # per term, the sum of its documents' vectors
    statistics: Statistics

    @classmethod
    def build(
        cls,
        documents: Sequence[Document],
        language: str,
        encoder: str,
        vectors: np.ndarray | None = None,
    ) -> Self:
        from scipy.sparse import csr_array

        if vectors is None:
            vectors = load_encoder(encoder).encode_collection([d.text for d in documents])
        statistics = Statistics.count(documents, get_language(language))
        carriers = statistics.carriers
        ones = np.ones(len(carriers.values), np.float32)
        sums = csr_array((ones, carriers.values, carriers.offsets)) @ vectors.astype(np.float32)
        rows = [json.dumps([d.body, d.title, d.keyphrases, d.id]) for d in documents]
        records = Ragged.of_strings(rows)
        return cls(language, encoder, records, vectors, sums.astype(np.float16), statistics)

    def __len__(self) -> int:
        return len(self.records)

    def __getitem__(self, row: int) -> Document:
        return Document(*json.loads(self.records.string(row)))

    def __iter__(self) -> Iterator[Document]:
        return map(self.__getitem__, range(len(self)))

    def __reduce__(self) -> tuple[object, ...]:
        """Without the encoder and the FAISS index, which are made again on first use."""
        return Index, tuple(getattr(self, field.name) for field in fields(self))

    def text(self, row: int) -> Text:
        return Text.of(self[row], get_language(self.language))

    def updated(self, added: Sequence[Document], removed: Collection[str]) -> Self:
        """Without the documents that have these ids, and with new ones. Only those are encoded."""
        kept = {row: document for row, document in enumerate(self) if document.id not in removed}
        if not kept and not added:
            raise InputError("That would leave the index empty. Delete its folder instead.")
        vectors = self.vectors[list(kept)]
        if added:
            vectors = np.vstack([vectors, self._encoder.encode_collection([d.text for d in added])])
        return self.build([*kept.values(), *added], self.language, self.encoder, vectors)

    def search(
        self, texts: Sequence[Text], vectors: np.ndarray | None = None
    ) -> list["Neighbourhood"]:
        if vectors is None:
            vectors = self._encoder.encode([text.raw for text in texts])
        vectors = vectors.astype(np.float32)
        _, nearest = self._faiss.search(vectors, min(NEIGHBOURS, len(self)))
        return list(map(self._neighbourhood, texts, vectors, np.sort(nearest)))

    def _neighbourhood(self, text: Text, vector: np.ndarray, rows: np.ndarray) -> "Neighbourhood":
        # Scored again, because FAISS's last digits depend on the size of the batch.
        similarities = self._faiss.reconstruct_batch(rows) @ vector
        same = self.statistics.fingerprints == text.fingerprint
        close = rows[(similarities >= _COPY_SIMILARITY) & ~same[rows]]
        near = [row for row in close.tolist() if _overlap(text, self.text(row)) >= _COPY_OVERLAP]
        copies = np.array([*np.flatnonzero(same), *near], int)
        order = np.argsort(-similarities, kind="stable")
        order = order[~np.isin(rows[order], copies)]
        return Neighbourhood(self, vector, rows[order], similarities[order], copies)

    @cached_property
    def _encoder(self) -> Encoder:
        """Checked against a stored vector, since a model can change under the same name."""
        encoder = load_encoder(self.encoder)
        row = int(np.diff(self.records.offsets).argmin())
        vector, stored = encoder.encode([self[row].text])[0], self.vectors[row]
        if vector.shape != stored.shape or vector @ stored < _SAME_ENCODER:
            raise IndexFormatError(
                f"The encoder {self.encoder} differs from the one that built this index. "
                "Restore that model, or fit the index again."
            )
        return encoder

    @cached_property
    def _faiss(self) -> Any:
        if sys.platform == "darwin":  # there faiss and torch each bring a copy of OpenMP
            os.environ.setdefault("KMP_DUPLICATE_LIB_OK", "TRUE")
        import faiss

        if sys.platform == "darwin":
            faiss.omp_set_num_threads(1)
        flat = faiss.IndexFlatIP(self.vectors.shape[1])
        flat.add(self.vectors.astype(np.float32))
        return flat


@dataclass(frozen=True)
class Neighbourhood(Sequence[Neighbour]):
    """A text's nearest documents. Its own `copies` in the index are kept apart."""

    collection: Index
    vector: np.ndarray
    rows: np.ndarray
    similarities: np.ndarray
    copies: np.ndarray

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, place: Any) -> Any:
        if isinstance(place, slice):
            return [self[i] for i in range(len(self))[place]]
        return Neighbour(self.collection[self.rows[place]], float(self.similarities[place]))

    def uses(self, terms: np.ndarray) -> np.ndarray:
        """How many documents carry each term, other than the text's copies."""
        stats = self.collection.statistics
        own = np.sort(stats.labels.gather(self.copies)[0])
        copied = np.searchsorted(own, terms, "right") - np.searchsorted(own, terms)
        return stats.carriers.sizes(terms) - copied

    def carrying(self, key: str, count: int) -> list[Document]:
        """The most similar documents that are labelled with a phrase."""
        if (term := self.collection.statistics.term(key)) is None:
            return []
        rows = np.setdiff1d(self.collection.statistics.carriers[term], self.copies)
        similarities = self.collection.vectors[rows].astype(np.float32) @ self.vector
        return [self.collection[row] for row in rows[top(similarities, count)]]

    def examples(self, count: int, seed: int | None = None) -> list[Document]:
        """The nearest documents or, given a seed, random ones."""
        rows = self.rows[:count]
        if seed is not None:
            size = len(self.collection)
            drawn = np.random.default_rng(seed).choice(
                size, min(size, count + len(self.copies)), False
            )
            rows = drawn[~np.isin(drawn, self.copies)][:count]
        return [self.collection[row] for row in rows]


def _overlap(a: Text, b: Text) -> float:
    first, second = (set(text.hashes[~text.stop].tolist()) for text in (a, b))
    return len(first & second) / max(len(first), len(second), 1)
