"""The source that proposes the collection's own terms, present in the text or not."""

from collections.abc import Sequence

import numpy as np

from kprag.arrays import lookup, top
from kprag.retrieval.evidence import describe
from kprag.retrieval.index import Neighbourhood
from kprag.retrieval.statistics import rarity
from kprag.source import Proposal, Query
from kprag.text import Text
from kprag.text.text import phrase_hash

_VOTED, _COMPOSED = 70, 20  # candidates of each kind
_QUERY_WORDS, _SEEDS, _VOTERS = 24, 8, 60


class Neighbours:
    """Documents vote for their terms when they are close in meaning, share rare words with the
    text, or carry its likeliest phrases. Terms made of the text's own words are added.

    The text's copies in the index are left out of every vote and count.
    """

    name = "neighbours"

    def propose(self, queries: Sequence[Query]) -> list[Proposal]:
        return [_propose(query) for query in queries]


def _propose(query: Query) -> Proposal:
    near, text = query.neighbours, query.text
    if not isinstance(near, Neighbourhood) or not len(near) or not text.has_content:
        return Proposal()
    stats = near.collection.statistics
    extracted = query.proposals.get("extractor", Proposal())
    hashes = np.array(list(map(phrase_hash, extracted.keys or ())), np.uint64)
    rows, known = lookup(stats.term_hashes, hashes)
    known &= near.uses(rows) > 0
    seeds, confidence = rows[known], np.asarray(extracted.scores, float)[known]

    meaning = np.zeros(len(stats.labels))
    meaning[near.rows] = near.similarities
    words, weights = _weighted_words(text, near, extracted)
    wording = _wording(near, words[:_QUERY_WORDS], weights[:_QUERY_WORDS])
    company = _company(near, seeds[:_SEEDS], confidence[:_SEEDS])

    voters = np.union1d(near.rows, top(wording, _VOTERS))
    voters = np.setdiff1d(np.union1d(voters, top(company, _VOTERS)), near.copies)
    meaning[voters] = near.collection.vectors[voters].astype(np.float32) @ near.vector
    ballots = np.stack(
        [
            _softmax(meaning[voters] / 0.04),
            _softmax(meaning[voters] / 0.12),
            _softmax(8 * wording[voters] / (wording.max() + 1e-9)),
            _softmax(meaning[voters] / 0.1 + 3 * wording[voters] / (wording.max() + 1e-9)),
        ]
    )
    labels, voter = stats.labels.gather(voters)
    voted, which = np.unique(labels, return_inverse=True)
    support = np.bincount(which, (ballots[1] + ballots[3] + company[voters])[voter])
    composed = _composed(near, words, weights)
    terms = np.unique(np.concatenate([seeds, voted[top(support, _VOTED)], composed]))

    evidence, votes = describe(near, terms, voters, ballots, (meaning, wording, company))
    order = np.argsort(-votes, kind="stable")
    return Proposal(
        phrases=[stats.spellings.string(term) for term in terms[order].tolist()],
        scores=votes[order].tolist(),
        keys=[stats.keys.string(term) for term in terms[order].tolist()],
        evidence=evidence[order],
    )


def _weighted_words(
    text: Text, near: Neighbourhood, extracted: Proposal
) -> tuple[np.ndarray, np.ndarray]:
    """The text's words in the index, by TF-IDF raised where the extractor is confident."""
    stats = near.collection.statistics
    hashes, counts = np.unique(text.hashes[~text.stop], return_counts=True)
    boost: dict[int, float] = {}
    for key, score in zip((extracted.keys or ())[:15], extracted.scores, strict=False):
        for word in key.split(" "):
            boost[phrase_hash(word)] = boost.get(phrase_hash(word), 0) + score
    words, known = lookup(stats.word_hashes, hashes)
    holders = stats.postings.sizes(words) - len(near.copies)
    weights = rarity(holders.clip(0), len(stats.labels)) * (1 + np.log(counts))
    weights *= 1 + 2 * np.sqrt([boost.get(word, 0) for word in hashes.tolist()])
    weights *= np.where(holders > 0, 1, 1e-3)
    order = np.argsort(-weights[known], kind="stable")
    return words[known][order], weights[known][order]


def _wording(near: Neighbourhood, words: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Per document, the cosine of its words with the text's."""
    stats = near.collection.statistics
    documents, word = stats.postings.gather(words)
    shares = weights * rarity(stats.postings.sizes(words), len(stats.labels))
    total = np.bincount(documents, shares[word], len(stats.labels))
    cosines = total / (stats.lengths * (np.linalg.norm(weights) + 1e-9))
    cosines[near.copies] = 0
    return cosines


def _company(near: Neighbourhood, seeds: np.ndarray, confidence: np.ndarray) -> np.ndarray:
    """Per document, its share of the confidence in the extracted phrases that it carries."""
    stats = near.collection.statistics
    documents, seed = stats.carriers.gather(seeds)
    shares = confidence / (near.uses(seeds) + 2)
    total = np.bincount(documents, shares[seed], len(stats.labels)).astype(float)
    total[near.copies] = 0
    return total


def _composed(near: Neighbourhood, words: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Terms whose words all occur in the text, side by side or not."""
    stats = near.collection.statistics
    terms, word = stats.word_terms.gather(words)
    terms, which, held = np.unique(terms, return_inverse=True, return_counts=True)
    whole = held == stats.term_words.sizes(terms)
    strength = (np.bincount(which, weights[word]) / np.sqrt(held))[whole]
    uses = near.uses(terms[whole])
    return terms[whole][uses > 0][top((strength * np.log(1.5 + uses))[uses > 0], _COMPOSED)]


def _softmax(x: np.ndarray) -> np.ndarray:
    shares = np.exp(x - x.max())
    return shares / shares.sum()
