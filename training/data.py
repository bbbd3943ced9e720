"""The public collections, and which of their documents the extractor may train on."""

from functools import cache
from pathlib import Path

import numpy as np

from kprag.document import Document
from kprag.io import read_documents
from kprag.model import Model
from kprag.saved import SavedPredictions
from kprag.text import Text, get_language

# The rest of each collection is reserved for the reranker, which must meet unseen documents.
EXTRACTOR_SHARE = {"cs": 0.92, "hal": 0.55, "stackexchange": 0.5}
SAVED_LLMS = ("gpt-4o", "gpt-3.5-instruct", "claude-3-haiku", "llama3-70b", "llama3-8b")
ENGLISH = get_language("en")


def load(folder: Path, name: str) -> list[Document]:
    return list(read_documents(folder / name / "train.jsonl.gz"))


def saved_llm(folder: Path, system: str) -> dict[str, list[str]]:
    return SavedPredictions(system, folder / "predictions" / system / "hal.jsonl.gz").phrases


def analyse(document: Document) -> Text:
    return Text.of(document, ENGLISH)


def is_reserved(text: Text, collection: str) -> bool:
    return text.fingerprint / 2**32 >= EXTRACTOR_SHARE[collection]


def reserved(documents: list[Document], model: Model) -> list[int]:
    """The rows of the documents that the extractor has not trained on."""
    fingerprints = np.array([_fingerprint(d.text) for d in documents], np.uint32)
    return np.flatnonzero(~model.extractor.has_seen(fingerprints)).tolist()


@cache
def _fingerprint(text: str) -> int:
    return Text(text, ENGLISH).fingerprint
