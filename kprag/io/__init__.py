"""Documents from files and Python objects, and predictions to files and back."""

from kprag.io.objects import as_document, as_documents
from kprag.io.reading import read_documents
from kprag.io.saved import as_prediction_row, read_predictions

__all__ = [
    "as_document",
    "as_documents",
    "as_prediction_row",
    "read_documents",
    "read_predictions",
]
