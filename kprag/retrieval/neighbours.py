"""The source that proposes the collection's own terms, present in the text or not."""

from collections.abc import Sequence

import numpy as np

from kprag.arrays import lookup, top
from kprag.retrieval.index import Neighbourhood
from kprag.retrieval.statistics import rarity
from kprag.source import Proposal, Query
from kprag.text import Text
from kprag.text.text import phrase_hash

EVIDENCE = 27  # columns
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
    known &= _uses(near, rows) > 0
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

    evidence, votes = _evidence(near, terms, voters, ballots, (meaning, wording, company))
    order = np.argsort(-votes, kind="stable")
    return Proposal(
        phrases=[stats.spellings.string(term) for term in terms[order].tolist()],
        scores=votes[order].tolist(),
        keys=[stats.keys.string(term) for term in terms[order].tolist()],
        evidence=evidence[order],
    )


def _uses(near: Neighbourhood, terms: np.ndarray) -> np.ndarray:
    """How many documents carry each term, other than the text's copies."""
    stats = near.collection.statistics
    return stats.carriers.sizes(terms) - _times(stats.labels.gather(near.copies)[0], terms)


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
    shares = confidence / (_uses(near, seeds) + 2)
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
    uses = _uses(near, terms[whole])
    return terms[whole][uses > 0][top((strength * np.log(1.5 + uses))[uses > 0], _COMPOSED)]


def _evidence(
    near: Neighbourhood,
    terms: np.ndarray,
    voters: np.ndarray,
    ballots: np.ndarray,
    closeness: tuple[np.ndarray, np.ndarray, np.ndarray],
) -> tuple[np.ndarray, np.ndarray]:
    """The reranker's view of each term, and the term's share of the vote."""
    index, stats = near.collection, near.collection.statistics
    meaning, wording, company = closeness

    def holds(lists: str, documents: np.ndarray) -> np.ndarray:
        values, owners = getattr(stats, lists).gather(documents)
        rows, found = lookup(terms, values)
        table = np.zeros((len(documents), len(terms)), np.float32)
        table[owners[found], rows[found]] = 1
        return table

    carried, mentioned = holds("labels", voters), holds("mentions", voters)
    own_carried, own_mentioned = holds("labels", near.copies), holds("mentions", near.copies)
    uses = _uses(near, terms)
    mentions = stats.mention_counts[terms] - own_mentioned.sum(0)
    hits = stats.hit_counts[terms] - (own_carried * own_mentioned).sum(0)
    votes = ballots @ carried
    local_mentions, local_hits = ballots[1] @ mentioned, ballots[1] @ (carried * mentioned)

    sums = index.term_sums[terms].astype(np.float32)
    sums -= own_carried.T @ index.vectors[near.copies].astype(np.float32)
    pull = sums @ near.vector
    centrality = pull / np.linalg.norm(sums, axis=1)
    carriers, term = stats.carriers.gather(terms)
    shared_words, shared_company = (np.bincount(term, x[carriers]) for x in (wording, company))
    best_meaning, best_wording = ((carried * x[voters, None]).max(0) for x in (meaning, wording))
    columns = [
        np.ones(len(terms)),
        np.log(uses) / 3,
        uses == 1,
        np.log(uses / len(index)) / 4 + 2,
        np.log1p(mentions) / 3,
        np.log((hits + 0.1) / (mentions + 1)) / 2 + 1,
        hits / (mentions + 1),
        (uses - hits) / (uses + 1),
        np.log((uses - hits + 0.2) / (mentions + 1)) / 3,
        *np.log1p(votes * 200) / 2,
        3 * votes[3],
        np.log1p(carried.sum(0)) / 2,
        np.log1p(local_mentions * 200) / 2,
        (local_hits + 0.002) / (local_mentions + 0.02),
        np.log((votes[1] - local_hits + 0.002) / (1.02 - local_mentions)) / 2 + 2,
        3 * centrality,
        5 * (centrality - centrality.max()) + 1,
        3 * pull / uses,
        2 * best_meaning,
        best_meaning / max(near.similarities[0], 0.05),
        best_wording / (wording.max() + 1e-9),
        np.sqrt(shared_words / uses / (wording.max() + 1e-9)),
        np.log1p(shared_company * 200) / 2,
        np.log1p(shared_company / uses * 500) / 2,
    ]
    return np.stack(columns, 1, dtype=np.float32), votes[3]


def _times(values: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """How often each wanted value occurs."""
    values = np.sort(values)
    return np.searchsorted(values, wanted, "right") - np.searchsorted(values, wanted)


def _softmax(x: np.ndarray) -> np.ndarray:
    shares = np.exp(x - x.max())
    return shares / shares.sum()
