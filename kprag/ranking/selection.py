"""Which of the ranked candidates a document gets."""

from collections.abc import Collection, Iterator, Sequence
from itertools import combinations, islice

import numpy as np

from kprag import arrays
from kprag.ranking.features import word_bags
from kprag.ranking.reranker import Ranking
from kprag.text import Text
from kprag.text.words import Gap

MODES = ("best", "split")
_PRESENTABLE = 0.02  # the least score of a phrase that only makes up the numbers
_CONTENDERS = 25
_PART_YIELDS, _FRAGMENT_YIELDS = 0.8, 0.4  # the longer phrase's least share of the score


def select(
    ranking: Ranking,
    text: Text,
    mode: str = "best",
    *,
    nests: bool = False,
    fewest: int = 1,
    top: int | None = None,
    named: Collection[str] = (),
) -> list[int]:
    """The chosen rows, best first: the `top` ones, or else as many as maximise expected F1."""
    priorities = ranking.scores if nests else _priorities(ranking, text, named)
    order = np.argsort(-priorities, kind="stable")
    if top:
        chosen = list(islice(_distinct(order, ranking.keys, text, nests), top))
    elif mode == "best":
        chosen = _cut(ranking, order, sum(ranking.missing), text, nests, fewest)
    else:
        chosen = []
        for present, missing in enumerate(ranking.missing):
            rows = order[ranking.present[order] == present]
            chosen += _cut(ranking, rows, missing, text, nests, fewest * present)
    return sorted(chosen, key=lambda row: -ranking.scores[row])


def _priorities(ranking: Ranking, text: Text, named: Collection[str]) -> np.ndarray:
    """The scores, but a phrase gives way to a longer one around it that is almost as likely.

    A fragment, which the text never has outside the longer phrase, gives way sooner. A phrase
    that a trusted source has `named`, and not the longer one, stands on its own.
    """
    priorities = ranking.scores.astype(float)
    rows = arrays.top(priorities * ranking.present, _CONTENDERS)
    if len(rows):
        keys, scores = [ranking.keys[row] for row in rows], priorities[rows]
        counts, bags = text.occurrences(keys)[0], word_bags(keys)[1]
        sizes = bags.sum(1)
        inside = (bags @ bags.T == sizes[:, None]) & (sizes > sizes[:, None]) & (counts > 0)
        whole = np.array([key in named for key in keys])
        inside &= whole >= whole[:, None]
        share = np.where(counts >= counts[:, None], _FRAGMENT_YIELDS, _PART_YIELDS)
        rival = (scores * (inside & (scores >= share * scores[:, None]))).max(1)
        priorities[rows] = np.where(rival > 0, np.minimum(scores, 0.999 * rival), scores)
    return priorities


def _cut(
    ranking: Ranking, order: np.ndarray, missing: float, text: Text, nests: bool, fewest: int
) -> list[int]:
    """One more phrase raises expected F1 while its probability is above half of that F1."""
    expected = float(ranking.scores[order].sum()) + missing
    chosen: list[int] = []
    right = 0.0
    for row in _distinct(order, ranking.keys, text, nests):
        score = float(ranking.scores[row])
        wanted = not chosen or (len(chosen) < fewest and score >= _PRESENTABLE)
        if not wanted and score * (len(chosen) + expected) <= right:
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
