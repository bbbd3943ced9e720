"""How a labelled collection uses its keyphrases and its words."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from kprag.arrays import lookup
from kprag.document import Document
from kprag.progress import progress
from kprag.retrieval.ragged import Ragged
from kprag.text import Language, Text
from kprag.text.language import word_hash
from kprag.text.text import phrase_hash
from kprag.text.words import tidy


@dataclass(frozen=True)
class Statistics:
    """A term is a keyphrase of the collection. Terms and words are numbered in hash order."""

    fingerprints: np.ndarray  # per document
    term_hashes: np.ndarray
    keys: Ragged
    spellings: Ragged  # the commonest of each term
    labels: Ragged  # document → its terms
    carriers: Ragged  # term → the documents labelled with it
    mentions: Ragged  # document → the terms that occur in its text
    mention_counts: np.ndarray  # per term
    hit_counts: np.ndarray  # per term: documents that both mention it and carry it
    word_hashes: np.ndarray
    postings: Ragged  # word → the documents that hold it
    lengths: np.ndarray  # per document, of its vector of word weights
    term_words: Ragged  # term → its words
    word_terms: Ragged  # word → the terms that hold it

    @classmethod
    def count(cls, documents: Sequence[Document], language: Language) -> Self:
        spellings: dict[str, Counter[str]] = defaultdict(Counter)
        label_hashes = []
        for document in documents:
            own = language.keys(document.keyphrases)
            for key, spelling in own.items():
                spellings[key][tidy(spelling)] += 1
            label_hashes.append(np.array(list(map(phrase_hash, own)), np.uint64))
        keys = sorted(spellings, key=phrase_hash)
        term_hashes = np.array(list(map(phrase_hash, keys)), np.uint64)

        fingerprints, mentioned, content = [], [], []
        for document in progress(documents, "Counting phrases"):
            text = Text.of(document, language)
            rows, found = lookup(term_hashes, np.unique(text.ngrams))
            fingerprints.append(text.fingerprint)
            mentioned.append(rows[found])
            content.append(np.unique(text.hashes[~text.stop]))

        term_content = [np.array(list(map(word_hash, set(k.split(" ")))), np.uint64) for k in keys]
        word_hashes = np.unique(np.concatenate(content + term_content))
        words, term_words = (_numbered(rows, word_hashes) for rows in (content, term_content))
        labels, mentions = _numbered(label_hashes, term_hashes), Ragged.of(mentioned)
        carried, met = (lists.owners() * len(keys) + lists.values for lists in (labels, mentions))
        postings = words.inverted(len(word_hashes))
        weights = rarity(postings.sizes(words.values), len(documents))
        return cls(
            fingerprints=np.array(fingerprints, np.uint32),
            term_hashes=term_hashes,
            keys=Ragged.of_strings(keys),
            spellings=Ragged.of_strings([spellings[key].most_common(1)[0][0] for key in keys]),
            labels=labels,
            carriers=labels.inverted(len(keys)),
            mentions=mentions,
            mention_counts=np.bincount(mentions.values, minlength=len(keys)),
            hit_counts=np.bincount(labels.values[np.isin(carried, met)], minlength=len(keys)),
            word_hashes=word_hashes,
            postings=postings,
            lengths=np.sqrt(1 + np.bincount(words.owners(), weights**2, len(documents))),
            term_words=term_words,
            word_terms=term_words.inverted(len(word_hashes)),
        )

    def term(self, key: str) -> int | None:
        rows, found = lookup(self.term_hashes, np.array([phrase_hash(key)], np.uint64))
        return int(rows[0]) if found[0] else None


def rarity(holders: np.ndarray, documents: int) -> np.ndarray:
    """A word's inverse document frequency."""
    return np.log((documents + 1) / (holders + 0.5))


def _numbered(rows: Sequence[np.ndarray], ascending: np.ndarray) -> Ragged:
    lists = Ragged.of(rows, np.uint64)
    return Ragged(np.searchsorted(ascending, lists.values).astype(np.int32), lists.offsets)
