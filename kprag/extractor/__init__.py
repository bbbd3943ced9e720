"""A small network that scores the spans of a text."""

from kprag.extractor.extractor import Extractor, shipped_extractor

__all__ = ["Extractor", "shipped_extractor"]
