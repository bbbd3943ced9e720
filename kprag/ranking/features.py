"""The extractor's and the neighbours' phrases as one table for the reranker."""

from typing import NamedTuple

import numpy as np

from kprag.extractor import extractor
from kprag.ranking.prose import readers_view
from kprag.retrieval import evidence as retrieved
from kprag.retrieval.index import Neighbourhood
from kprag.source import Proposal, Query
from kprag.text import Text

_ABSTRACT = 250  # words; counts in a longer text are scaled down to this length
_LENGTHS = np.eye(4)


class Table(NamedTuple):
    keys: list[str]
    present: np.ndarray
    features: np.ndarray


def tabulate(query: Query) -> Table:
    proposals = [query.proposals.get(name, Proposal()) for name in ("extractor", "neighbours")]
    keys = list(dict.fromkeys(key for proposal in proposals for key in proposal.keys or ()))
    if not keys:
        return Table([], np.zeros(0, bool), np.zeros((0, 0), np.float32))
    row_of = {key: row for row, key in enumerate(keys)}
    evidence = [
        np.zeros((len(keys), n), np.float32) for n in (extractor.EVIDENCE, retrieved.COLUMNS)
    ]
    scores = np.zeros((len(keys), 2), np.float32)
    for column, proposal in enumerate(proposals):
        if proposal.keys:
            rows = [row_of[key] for key in proposal.keys]
            evidence[column][rows], scores[rows, column] = proposal.evidence, proposal.scores

    text = query.text
    words, bags = word_bags(keys)
    present, *place = place_in_text(keys, text, words, bags)
    columns = [
        *evidence,
        present,
        *place,
        *_relatives(keys, bags, scores),
        _style(query, _lengths(keys), present),
        readers_view(query, len(keys)),
    ]
    return Table(keys, present, np.column_stack(columns).astype(np.float32))


def place_in_text(
    keys: list[str], text: Text, words: list[str], bags: np.ndarray
) -> list[np.ndarray]:
    """Whether each phrase occurs, then how often and how early, its length, and its words."""
    count, first = text.occurrences(keys)
    present = count > 0
    return [
        present,
        np.log1p(count * min(1, _ABSTRACT / len(text))),
        present * 40 / (40 + first),
        present & (first < text.title_words),
        _LENGTHS[_lengths(keys)],
        np.full(len(keys), np.log(min(len(text), _ABSTRACT) / 100)),
        *_words_in_text(text, words, bags),
    ]


def word_bags(keys: list[str]) -> tuple[list[str], np.ndarray]:
    """The phrases' words, and a row per phrase that marks those it holds."""
    columns: dict[str, int] = {}
    cells = [columns.setdefault(word, len(columns)) for word in " ".join(keys).split(" ")]
    bags = np.zeros((len(keys), len(columns)), np.float32)
    if keys:
        bags[np.arange(len(keys)).repeat([key.count(" ") + 1 for key in keys]), cells] = 1
    return list(columns), bags


def _lengths(keys: list[str]) -> np.ndarray:
    return np.minimum([key.count(" ") for key in keys], 3)


def _least(bags: np.ndarray, values: np.ndarray) -> np.ndarray:
    """For each phrase, the lowest of its words' values, which are below 9."""
    return 9 - (bags * (9 - values.astype(np.float32))).max(1)


def _words_in_text(text: Text, words: list[str], bags: np.ndarray) -> list[np.ndarray]:
    count, first = text.occurrences(words)
    density = np.log1p(count * min(1, _ABSTRACT / len(text)))
    shares = bags @ np.column_stack([count > 0, (count > 0) & (first < text.title_words), density])
    shares /= bags.sum(1, keepdims=True)
    return [shares, shares[:, 0] == 1, _least(bags, density)]


def _relatives(keys: list[str], bags: np.ndarray, scores: np.ndarray) -> list[np.ndarray]:
    """How each source rates the phrases that contain this one, lie in it, or abbreviate it."""
    shared = bags @ bags.T
    sizes = shared.diagonal().copy()
    np.fill_diagonal(shared, 0)
    inside = shared == sizes[:, None]
    abbreviates = np.zeros_like(shared)
    row_of = {key: row for row, key in enumerate(keys)}
    for row, key in enumerate(keys):
        if (
            " " in key
            and (short := row_of.get("".join([w[0] for w in key.split(" ")]))) is not None
        ):
            abbreviates[short, row] = 1
    partly = shared / sizes * ~(inside | inside.T)
    relations = (inside, inside.T, inside & inside.T, partly, abbreviates, abbreviates.T)
    word_support = np.sqrt(bags.T @ scores)
    return [
        *(2 * np.sqrt(relation @ scores) for relation in relations),
        bags @ word_support / sizes[:, None],
        *(2 * _least(bags, support) for support in word_support.T),
        np.tile(np.sqrt(scores.sum(0)), (len(keys), 1)),
    ]


def _style(query: Query, length: np.ndarray, present: np.ndarray) -> np.ndarray:
    """The collection's size and habits, which tell the reranker how far to follow it."""
    near = query.neighbours
    columns = np.zeros((len(length), 7))
    if isinstance(near, Neighbourhood) and len(near):
        index = near.collection
        stats, voters = index.statistics, near.rows[:50]
        labels = stats.labels.gather(voters)[0]
        in_text = stats.labels_in_text[voters].sum() / len(labels)
        lengths = np.bincount(stats.term_words.sizes(labels).clip(1, 4) - 1, minlength=4)
        columns[:, :5] = [
            1,
            np.log(len(index) - len(near.copies)) / 4,
            3 * near.similarities[0],
            3 * near.similarities[:10].mean(),
            np.log(len(labels) / len(voters)),
        ]
        columns[:, 5] = 2 * np.where(present, in_text, 1 - in_text)
        columns[:, 6] = np.log((lengths + 1) / (len(labels) + 4))[length] + 1
    return columns
