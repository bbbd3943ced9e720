"""Precision, recall and F1, for one document and for many."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np

from kprag.document import Document
from kprag.evaluation.protocols import Matcher

KINDS = ("present", "absent", "all")
MEASURES = ("P", "R", "F1")

Cutoff = int | str  # a number of phrases, "M" (as many as were chosen) or "O" (as many as are gold)


def score_document(
    document: Document,
    chosen: Sequence[str],
    ranked: Sequence[str],
    matcher: Matcher,
    cutoffs: Sequence[Cutoff],
) -> list[list[tuple[float, float]]]:
    """Precision and recall, by kind and then by cutoff."""
    is_present = matcher.presence(document)
    by_kind = zip(
        _split(map(matcher.gold_key, document.keyphrases), is_present),
        _split(map(matcher.predicted_key, chosen), is_present),
        _split(map(matcher.predicted_key, ranked), is_present),
        strict=True,
    )
    return [[_precision_recall(*keys, cutoff) for cutoff in cutoffs] for keys in by_kind]


def _split(keys: Iterable[str], is_present: Callable[[str], bool]) -> tuple[list[str], ...]:
    """The distinct keys of each of KINDS, in their order."""
    presence = {key: is_present(key) for key in keys if key}
    present = [key for key, found in presence.items() if found]
    absent = [key for key, found in presence.items() if not found]
    return present, absent, list(presence)


def _precision_recall(
    gold: list[str], chosen: list[str], ranked: list[str], cutoff: Cutoff
) -> tuple[float, float]:
    """A list that is shorter than its cutoff counts as padded with wrong phrases."""
    if cutoff == "M":
        size, predicted = len(chosen), chosen
    else:
        size = len(gold) if cutoff == "O" else int(cutoff)
        predicted = ranked[:size]
    hits = len(set(gold).intersection(predicted))
    return (hits / size, hits / len(gold)) if hits else (0.0, 0.0)


def measure_of(means: np.ndarray, measure: str) -> np.ndarray:
    """One of MEASURES, from mean precision and mean recall along the last axis."""
    precision, recall = means[..., 0], means[..., 1]
    if measure == "F1":
        total = precision + recall
        return 2 * precision * recall / np.where(total > 0, total, 1)
    return precision if measure == "P" else recall
