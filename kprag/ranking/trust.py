"""How far another source, such as an LLM, moves each candidate's odds.

Trust is a logistic correction to the reranker's logit. With zero weights it changes nothing, and
it is pulled toward zero, so a source that knows nothing new does no harm.
"""

import logging
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from kprag.arrays import logit, sigmoid
from kprag.ranking import habits, logistic
from kprag.ranking.features import word_bags
from kprag.ranking.habits import FLOOR, Reaction
from kprag.ranking.reranker import Ranking
from kprag.text import Text

log = logging.getLogger("kprag")

SURPRISES, VOTES = 7, 20  # the columns of `_features`
_PULLS, _FOLDS = 4.0 ** np.arange(-3, 6), 5
# Only a strong source earns weights for its votes as they stand.
_STIFFNESS = np.repeat([1, 16], [SURPRISES, VOTES])
# Unless a source cuts the loss by a tenth, part of its correction gains as much F1 as the whole,
# and varies less from one sample of documents to the next.
_STRONG, _RESTRAINT = 0.1, 0.7


class Trust(NamedTuple):
    habits: np.ndarray
    weights: np.ndarray

    @property
    def counts(self) -> bool:
        """Whether the source's surprises have earned any weight to speak of."""
        return bool(np.abs(self.weights[:SURPRISES]).max() > 0.05)


class Lesson(NamedTuple):
    """A labelled document with its held-out ranking, and the keys that a source gave it."""

    ranking: Ranking
    text: Text
    votes: Sequence[str]
    gold: Collection[str]


def merge(ranking: Ranking, text: Text, opinions: Sequence[tuple[Sequence[str], Trust]]) -> Ranking:
    """Add each source's keys, and move every score by the sources' corrections.

    Sources often repeat each other, so together they move the scores no further than the
    strongest would alone.
    """
    wider = _widen(ranking, text, [key for votes, _ in opinions for key in votes])
    shifts = [
        _features(wider, votes, habits.observe(wider, text, votes), trust.habits) @ trust.weights
        for votes, trust in opinions
    ]
    total, strongest = np.sum(shifts, 0), np.linalg.norm(shifts, axis=1).max()
    if (size := np.linalg.norm(total)) > strongest:
        total *= strongest / size
    return replace(wider, scores=sigmoid(logit(wider.scores) + total))


def learn(lessons: Sequence[Lesson]) -> Trust:
    lessons = [x._replace(ranking=_widen(plausible(x.ranking), x.text, x.votes)) for x in lessons]
    reactions = [habits.observe(ranking, text, votes) for ranking, text, votes, _ in lessons]
    scores = np.concatenate([lesson.ranking.scores for lesson in lessons])
    known = ~_unknown(scores)  # the others are here only when they were named
    usual = habits.learn(
        Reaction(*(np.vstack(part)[known] for part in zip(*reactions, strict=True)))
    )
    pairs = zip(lessons, reactions, strict=True)
    features = np.vstack([_features(x.ranking, x.votes, reaction, usual) for x, reaction in pairs])
    right = np.array([key in lesson.gold for lesson in lessons for key in lesson.ranking.keys])
    document = np.repeat(np.arange(len(lessons)), [len(x.ranking.keys) for x in lessons])
    return Trust(usual, _weigh(features, right, logit(scores), document))


def plausible(ranking: Ranking) -> Ranking:
    return ranking.subset(np.flatnonzero(ranking.scores > FLOOR))


def _weigh(
    features: np.ndarray, right: np.ndarray, base: np.ndarray, document: np.ndarray
) -> np.ndarray:
    """Cross-validation sets the pull toward zero: the best one if the source clearly helps, else
    the strongest that cannot be told from the best.
    """

    def held_out_losses(pull: float) -> np.ndarray:
        logits = base.copy()
        for fold in range(_FOLDS):
            held = document % _FOLDS == fold
            weights = logistic.fit(features[~held], right[~held], pull * _STIFFNESS, base[~held])
            logits[held] += features[held] @ weights
        return np.bincount(document, logistic.losses(logits, right))

    losses = np.array([held_out_losses(pull) for pull in _PULLS])
    excess = losses - losses[losses.sum(1).argmin()]
    means, errors = excess.mean(1), excess.std(1) / losses.shape[1] ** 0.5
    proven = means[-1] > 3 * errors[-1]
    close = means <= (0 if proven else errors)
    strong = means[-1] > _STRONG * losses[-1].mean()
    verdict = "helps greatly" if strong else "helps a little" if proven else "shows no clear gain"
    log.info("On these documents its vote %s, and is weighed accordingly.", verdict)
    weights = logistic.fit(features, right, _PULLS[close].max() * _STIFFNESS, base)
    return weights * (1 if strong else _RESTRAINT)


def _widen(ranking: Ranking, text: Text, votes: Sequence[str]) -> Ranking:
    wider = ranking.including(votes, text, FLOOR)
    voted = np.isin(wider.keys, votes)
    return replace(wider, scores=np.where(voted, wider.scores.clip(FLOOR), wider.scores))


def _unknown(scores: np.ndarray) -> np.ndarray:
    return scores <= FLOOR * 1.001


def _features(
    ranking: Ranking, votes: Sequence[str], reaction: Reaction, usual: np.ndarray
) -> np.ndarray:
    """The surprises, then the votes as they stand."""
    surprise, (named, early, _) = reaction.surprise(usual), reaction.signs.T
    voted, absent, unknown = named > 0, ~ranking.present, _unknown(ranking.scores)
    prior = logit(ranking.scores.clip(FLOOR)) / 2 + 1.5  # on the scale of the other columns
    _, bags = word_bags(list(ranking.keys))
    length, shared = bags.sum(1), bags @ bags[voted].T
    inside = (shared == length[:, None]).sum(1) > voted
    around = (shared == length[voted]).sum(1) > voted
    echo = bags @ np.log1p(bags[voted].sum(0)) / length
    for_votes = [
        *(voted, prior, absent, unknown, unknown & absent, length == 1, length > 2),
        *(early, np.full(len(voted), np.log(len(votes) / 8)), inside, around, echo),
    ]
    for_others = [~voted, prior, absent, inside, inside & (length > 1), around, echo, echo * absent]
    return np.column_stack(
        [
            surprise * ~absent[:, None],
            surprise * absent[:, None],
            surprise[:, 0] * (prior - 0.5),
            np.column_stack(for_votes) * voted[:, None],
            np.column_stack(for_others) * ~voted[:, None],
        ]
    )
