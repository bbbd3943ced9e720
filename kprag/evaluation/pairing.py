"""Gold documents and predictions, joined by id."""

import os
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from kprag.document import Document
from kprag.errors import InputError
from kprag.io import as_documents, as_prediction_row, read_documents, read_predictions
from kprag.prediction import Prediction


class Predicted(NamedTuple):
    chosen: list[str]
    ranked: list[str]


def gold_by_id(documents: Any) -> dict[str, Document]:
    """Exact repeats count once."""
    read = read_documents if isinstance(documents, str | os.PathLike) else as_documents
    gold: dict[str, Document] = {}
    for document in read(documents):
        if gold.setdefault(document.id, document) != document:
            raise InputError(
                f"Two different gold documents have the id {document.id!r}. Give each its own id."
            )
    if not any(document.keyphrases for document in gold.values()):
        raise InputError(
            "No gold document has keyphrases. Give labelled documents first, then the predictions."
        )
    return gold


def predictions_by_id(
    predictions: Any, gold: Mapping[str, Document]
) -> tuple[dict[str, Predicted], int]:
    """A prediction for every gold document, and the number that belong to none."""
    joined: dict[str, Predicted] = {}
    extra = 0
    for row in _rows(predictions):
        predicted = Predicted(row["keyphrases"], row["ranked"] or row["keyphrases"])
        if row["id"] not in gold:
            extra += 1
        elif joined.setdefault(row["id"], predicted) != predicted:
            raise InputError(f"Two different predictions have the id {row['id']!r}. Keep one.")
    if missing := [name for name in gold if name not in joined]:
        raise InputError(
            f"No prediction for {len(missing):,} of {len(gold):,} gold documents, the first with "
            f"the id {missing[0]!r}. Predict for every gold document, under the same id."
        )
    return joined, extra


def _rows(predictions: Any) -> Iterable[Mapping[str, Any]]:
    if isinstance(predictions, str | os.PathLike):
        return read_predictions(predictions)
    if isinstance(predictions, Prediction | Mapping):
        predictions = [predictions]
    elif hasattr(predictions, "iloc") and predictions.ndim == 2:  # a pandas DataFrame
        ids_in_index = predictions.index.name not in (None, *predictions.columns)
        predictions = predictions.reset_index(drop=not ids_in_index).to_dict("records")
    return map(as_prediction_row, predictions)
