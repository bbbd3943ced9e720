"""Which of the ranked candidates a document gets."""

from collections.abc import Iterator, Sequence
from itertools import combinations, islice

import numpy as np

from kprag.ranking.reranker import Ranking
from kprag.text import Text
from kprag.text.words import Gap

MODES = ("best", "split")


def select(
    ranking: Ranking,
    text: Text,
    mode: str = "best",
    *,
    nests: bool = False,
    fewest: int = 1,
    top: int | None = None,
) -> list[int]:
    """The chosen rows, best first: the `top` ones, or else as many as maximise expected F1."""
    order = np.argsort(-ranking.scores, kind="stable")
    if top:
        return list(islice(_distinct(order, ranking.keys, text, nests), top))
    if mode == "best":
        return _cut(ranking, order, sum(ranking.missing), text, nests, fewest)
    absent, present = (
        _cut(ranking, order[ranking.present[order] == kind], missing, text, nests, fewest * kind)
        for kind, missing in enumerate(ranking.missing)
    )
    return sorted(present + absent, key=lambda row: -ranking.scores[row])


def _cut(
    ranking: Ranking, order: np.ndarray, missing: float, text: Text, nests: bool, fewest: int
) -> list[int]:
    """One more phrase raises expected F1 while its probability is above half of that F1."""
    expected = float(ranking.scores[order].sum()) + missing
    chosen: list[int] = []
    right = 0.0
    for row in _distinct(order, ranking.keys, text, nests):
        score = float(ranking.scores[row])
        if len(chosen) >= fewest and score * (len(chosen) + expected) <= right:
            break
        chosen.append(row)
        right += score
    return chosen


def _distinct(order: np.ndarray, keys: Sequence[str], text: Text, nests: bool) -> Iterator[int]:
    taken: list[str] = []
    for row in order.tolist():
        if nests or not any(near_duplicates(keys[row], other, text) for other in taken):
            taken.append(keys[row])
            yield row


def has_near_duplicates(keys: Sequence[str], text: Text) -> bool:
    return any(near_duplicates(a, b, text) for a, b in combinations(keys[:30], 2))


def near_duplicates(a: str, b: str, text: Text) -> bool:
    """Whether one phrase holds all the other's words, joins them up, or abbreviates them."""
    short, long = sorted((a, b), key=len)
    short_words, long_words = short.split(" "), long.split(" ")
    return (
        set(short_words) <= set(long_words)
        or "".join(short_words) == "".join(long_words)
        or (len(short_words) == 1 and short[0] == long[0] and _abbreviates(short, long, text))
    )


def _abbreviates(short: str, long: str, text: Text) -> bool:
    """By its initials, or as the text defines it: `electroencephalography (EEG)`."""
    words = long.split(" ")
    content = [word for word in words if word not in text.language.stop_words]
    initials = {"".join(word[0] for word in kept) for kept in (words, content)}
    if len(short) > 1 and short in map(text.language.key, initials):
        return True
    letters = iter(long)
    if not all(letter in letters for letter in short):
        return False
    return any(
        text.gaps[second] == Gap.OPENING and text.key(second, after.count(" ") + 1) == after
        for before, after in ((long, short), (short, long))
        for second in (first + before.count(" ") + 1 for first in text.find(before)[:20])
    )
