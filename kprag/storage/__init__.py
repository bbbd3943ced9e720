"""Saving and loading an index."""

from kprag.storage.folder import check_destination, load, save

__all__ = ["check_destination", "load", "save"]
