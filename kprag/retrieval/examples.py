"""The labelled documents that an LLM is shown, none of which gives the answer away."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from kprag.document import Document
from kprag.retrieval.index import Neighbourhood
from kprag.source import Query
from kprag.text import Text

# A text is part of another that has this share of its three-word runs, and this many.
_QUOTED, _FEWEST_RUNS = 0.8, 10


def examples(near: Neighbourhood, query: Query, count: int, seed: int | None) -> list[Document]:
    """The nearest documents or, given a seed, random ones."""
    rows = iter(near.rows) if seed is None else _random_rows(near, count, seed)
    documents = (near.collection[row] for row in rows)
    return list(islice((d for d in documents if not _same_work(d, query)), count))


def _random_rows(near: Neighbourhood, count: int, seed: int) -> Iterator[int]:
    """As many as should be needed, then spares."""
    rng, size = np.random.default_rng(seed), len(near.collection)
    draws = [rng.choice(size, min(size, n), False) for n in (count + len(near.copies), count + 20)]
    drawn = np.concatenate(draws)
    return iter(dict.fromkeys(drawn[near.is_other(drawn)].tolist()))


def _same_work(document: Document, query: Query) -> bool:
    """A paper's title, its abstract and its full text differ too much to be near-copies."""
    text, asked = Text.of(document, query.text.language), query.document
    if document.title and (document.id, document.title) == (asked.id, asked.title):
        return True
    pairs = (text, query.text), (query.text, text)
    if any(np.array_equal(whole.hashes[: whole.title_words], part.hashes) for whole, part in pairs):
        return True
    a, b = (np.setdiff1d(each.ngrams[2], 0) for each in (text, query.text))
    shared = len(np.intersect1d(a, b, assume_unique=True))
    return shared >= max(_FEWEST_RUNS, _QUOTED * min(len(a), len(b)))
