"""What a source tends to say of a candidate, right or wrong.

An LLM repeats the title and lists whole noun phrases, and the reranker has weighed those already.
The news in an answer is its surprise: what was said, less what the source's habits predict.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from kprag.arrays import logit, sigmoid
from kprag.extractor import shipped_extractor
from kprag.extractor.extractor import EVIDENCE
from kprag.ranking import logistic
from kprag.ranking.features import place_in_text, word_bags
from kprag.ranking.reranker import Ranking
from kprag.text import Text

TRAITS, SIGNS = 27, 3  # the columns of a `Reaction`
FLOOR = 0.004  # the probability of a phrase that the reranker never saw, or all but ruled out


class Reaction(NamedTuple):
    """A row per candidate: what it is like, and three signs, from 0 to 1, of the source's favour.

    They are whether it was named, how early, and the share of its words that the answer has.
    """

    traits: np.ndarray
    signs: np.ndarray

    def surprise(self, habits: np.ndarray) -> np.ndarray:
        return self.signs - sigmoid(self.traits @ habits)


def observe(ranking: Ranking, text: Text, votes: Sequence[str]) -> Reaction:
    keys = list(ranking.keys)
    words, bags = word_bags(keys)
    place = {key: number for number, key in enumerate(votes, 1)}
    early = np.array([place.get(key, np.inf) for key in keys]) ** -0.5
    used = bags @ bags[early > 0].any(0) / bags.sum(1)
    traits = [
        np.ones(len(keys)),
        np.full(len(keys), np.log(len(votes) / 8)),
        logit(ranking.scores.clip(FLOOR)) / 2 + 1,
        _as_shipped(keys, text),
        *place_in_text(keys, text, words, bags),
    ]
    return Reaction(np.column_stack(traits), np.column_stack([early > 0, early, used]))


def learn(seen: Reaction) -> np.ndarray:
    """A column of weights per sign. No label is needed."""
    return np.column_stack([logistic.fit(seen.traits, sign, 1) for sign in seen.signs.T])


def _as_shipped(keys: Sequence[str], text: Text) -> np.ndarray:
    """The shipped extractor's evidence: an adapted one knows the labels of `fit`'s documents."""
    [proposal] = shipped_extractor(text.language.code).read([text])
    row_of = {key: row for row, key in enumerate(proposal.keys or ())}
    evidence = np.zeros((len(row_of) + 1, EVIDENCE))
    evidence[:-1] = proposal.evidence
    return evidence[[row_of.get(key, -1) for key in keys]]
