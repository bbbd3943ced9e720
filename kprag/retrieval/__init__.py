"""The encoder, the index of labelled documents, and the terms that its neighbours vote for."""

from kprag.retrieval.index import Index
from kprag.retrieval.neighbours import Neighbours

__all__ = ["Index", "Neighbours"]
