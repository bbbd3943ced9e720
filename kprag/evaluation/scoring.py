"""From documents and predictions to a report."""

from collections.abc import Iterable
from numbers import Integral
from typing import Any

import numpy as np

from kprag import __version__
from kprag.errors import InputError
from kprag.evaluation.bootstrap import RESAMPLES, SEED
from kprag.evaluation.metrics import Cutoff, score_document
from kprag.evaluation.pairing import gold_by_id, predictions_by_id
from kprag.evaluation.protocols import get_matcher
from kprag.evaluation.report import Report
from kprag.progress import progress
from kprag.text import get_language


def evaluate(
    documents: Any,
    predictions: Any,
    *,
    protocol: str = "kprag",
    gold_stemmed: bool = False,
    language: str = "en",
    k: int | Iterable[int] = (5, 10),
) -> Report:
    """Precision, recall and F1 at each `k`, at M and at O, for present, absent and all phrases.

    `documents` are labelled Documents and `predictions` are Predictions, joined by id. Either
    may also be dicts, a DataFrame or a file's path. Use `protocol="chan2019"` to compare with
    papers, and `gold_stemmed` where the gold keyphrases are Porter stems already.
    """
    cutoffs = _cutoffs(k)
    resolved = get_language(language)
    matcher = get_matcher(protocol, resolved, gold_stemmed)
    gold = gold_by_id(documents)
    predicted, extra = predictions_by_id(predictions, gold)
    ids = sorted(gold)  # no score or interval depends on the order of the input
    scores = [
        score_document(gold[name], *predicted[name], matcher, cutoffs)
        for name in progress(ids, "Scoring")
    ]
    counts = {
        "documents": len(gold),
        "unlabelled documents": sum(not document.keyphrases for document in gold.values()),
        "gold phrases": sum(len(document.keyphrases) for document in gold.values()),
        "predicted phrases": sum(len(row.chosen) for row in predicted.values()),
        "extra predictions": extra,
    }
    signature = (
        f"protocol:{protocol}|lang:{resolved.code}|gold:{'stemmed' if gold_stemmed else 'raw'}"
        f"|bs:{RESAMPLES}|seed:{SEED}|version:{__version__}"
    )
    return Report(ids, np.array(scores), cutoffs, counts, signature)


def _cutoffs(k: int | Iterable[int]) -> list[Cutoff]:
    sizes = list(k) if isinstance(k, Iterable) else [k]
    if not all(isinstance(size, Integral) and size > 0 for size in sizes):
        raise InputError(f"Cannot score at k={k!r}. Use whole numbers from 1, such as k=(5, 10).")
    return [*sorted(set(map(int, sizes))), "M", "O"]
