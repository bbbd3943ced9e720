"""Labelled documents, searchable by meaning."""

import json
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, Self

import numpy as np

from kprag.arrays import distinct, lookup, top
from kprag.document import Document
from kprag.errors import IndexFormatError, InputError
from kprag.retrieval.encoder import Encoder, load_encoder
from kprag.retrieval.nearest import Nearest, partition
from kprag.retrieval.ragged import Ragged
from kprag.retrieval.statistics import Contents, Statistics
from kprag.source import Neighbour
from kprag.text import Text, get_language

NEIGHBOURS = 120
# A near-copy has at least this cosine, and this share of its words in common.
_COPY_SIMILARITY, _COPY_OVERLAP = 0.7, 0.75
_SAME_ENCODER = 0.93  # the least cosine between one text's vectors on two machines


@dataclass(frozen=True)
class Index:
    language: str
    encoder: str
    records: Ragged  # JSON, per document
    vectors: np.ndarray
    partitioned: np.ndarray  # a large collection's FAISS index
    centroids: np.ndarray  # per term, the mean of its documents' vectors
    statistics: Statistics
    device: str | None = None  # for the encoder; it is not stored

    @classmethod
    def build(
        cls,
        documents: Sequence[Document],
        language: str,
        encoder: str,
        vectors: np.ndarray | None = None,
        device: str | None = None,
    ) -> Self:
        if vectors is None:
            vectors = load_encoder(encoder, device).encode_collection([d.text for d in documents])
        statistics = Statistics.count(Contents.read(documents, get_language(language)))
        rows = [json.dumps([d.body, d.title, d.keyphrases, d.id]) for d in documents]
        parts = vectors, partition(vectors), centroids(statistics, vectors), statistics
        return cls(language, encoder, Ragged.of_strings(rows), *parts, device)

    def __len__(self) -> int:
        return len(self.records)

    def __getitem__(self, row: int) -> Document:
        return Document(*json.loads(self.records.string(row)))

    def __iter__(self) -> Iterator[Document]:
        return map(self.__getitem__, range(len(self)))

    def __reduce__(self) -> tuple[object, ...]:
        """Without the encoder and FAISS's objects, which are made again on first use."""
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
        documents = [*kept.values(), *added]
        return self.build(documents, self.language, self.encoder, vectors, self.device)

    def encode(self, documents: Iterable[Document]) -> Iterator[np.ndarray]:
        return self._encoder.topics([document.text for document in documents])

    def search(self, text: Text, vector: np.ndarray) -> "Neighbourhood":
        vector, stats = vector.astype(np.float32), self.statistics
        rows, similarities = self._nearest(vector, min(NEIGHBOURS, len(self)))
        close = rows[similarities >= _COPY_SIMILARITY]
        near = close[self._overlaps(text, close) >= _COPY_OVERLAP] if len(close) else close
        copies = distinct(np.append(stats.with_fingerprint(text.fingerprint), near))
        others = ~lookup(copies, rows)[1]
        return Neighbourhood(self, vector, rows[others], similarities[others], copies)

    def _overlaps(self, text: Text, rows: np.ndarray) -> np.ndarray:
        """The share of the longer one's words that a text and each document have in common."""
        stats, own = self.statistics, text.content[0]
        words, known = lookup(stats.word_hashes, own)
        in_text = np.zeros(len(stats.word_hashes), bool)
        in_text[words[known]] = True
        held, holder = stats.words.gather(rows)
        shared = np.bincount(holder[in_text.take(held)], minlength=len(rows))
        return shared / np.maximum(stats.words.sizes(rows), max(len(own), 1))

    @cached_property
    def _encoder(self) -> Encoder:
        """Checked against a stored vector, since a model can change under the same name."""
        encoder = load_encoder(self.encoder, self.device)
        row = int(np.diff(self.records.offsets[:1000]).argmin())
        [vector], stored = encoder.topics([self[row].text]), self.vectors[row]
        if vector.shape != stored.shape or vector @ stored < _SAME_ENCODER:
            raise IndexFormatError(
                f"The encoder {self.encoder} differs from the one that built this index. "
                "Restore that model, or fit the index again."
            )
        return encoder

    @cached_property
    def _nearest(self) -> Nearest:
        return Nearest(self.vectors, self.partitioned)


@dataclass(frozen=True)
class Neighbourhood(Sequence[Neighbour]):
    """A text's nearest documents. Its own `copies` in the index are kept apart."""

    collection: Index
    vector: np.ndarray
    rows: np.ndarray
    similarities: np.ndarray
    copies: np.ndarray  # ascending

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, place: Any) -> Any:
        if isinstance(place, slice):
            return [self[i] for i in range(len(self))[place]]
        return Neighbour(self.collection[self.rows[place]], float(self.similarities[place]))

    def is_other(self, rows: np.ndarray) -> np.ndarray:
        """Whether each of these documents is not a copy of the text."""
        return ~lookup(self.copies, rows)[1]

    def cosines(self, rows: np.ndarray) -> np.ndarray:
        return self.collection.vectors.take(rows, 0).astype(np.float32) @ self.vector

    def uses(self, terms: np.ndarray) -> np.ndarray:
        """How many documents carry each term, other than the text's copies."""
        stats = self.collection.statistics
        uses = stats.carriers.sizes(terms)
        if len(self.copies):
            own = np.sort(stats.labels.gather(self.copies)[0])
            uses -= own.searchsorted(terms, "right") - own.searchsorted(terms)
        return uses

    def carrying(self, key: str, count: int) -> list[Document]:
        """The most similar documents that are labelled with a phrase, of at most 2,000."""
        if (term := self.collection.statistics.term(key)) is None:
            return []
        rows = self.collection.statistics.carriers[term][:2000]
        rows = rows[self.is_other(rows)]
        return [self.collection[row] for row in rows[top(self.cosines(rows), count)]]


def centroids(statistics: Statistics, vectors: np.ndarray) -> np.ndarray:
    from scipy.sparse import csr_array

    carriers = statistics.carriers
    sizes = np.diff(carriers.offsets)
    shares = (1 / sizes).astype(np.float32).repeat(sizes)
    table = csr_array((shares, carriers.values, carriers.offsets))
    return (table @ vectors.astype(np.float32)).astype(np.float16)
