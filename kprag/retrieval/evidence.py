"""What the index knows about each proposed term, as columns for the reranker."""

import numpy as np

from kprag.arrays import lookup
from kprag.retrieval.index import Neighbourhood
from kprag.retrieval.ragged import Ragged

COLUMNS = 27


def describe(
    near: Neighbourhood,
    terms: np.ndarray,
    voters: np.ndarray,
    ballots: np.ndarray,
    closeness: tuple[np.ndarray, np.ndarray, np.ndarray],
) -> tuple[np.ndarray, np.ndarray]:
    """The reranker's view of each term, and the term's share of the vote."""
    index, stats = near.collection, near.collection.statistics
    meaning, wording, company = closeness

    def holds(lists: Ragged, documents: np.ndarray) -> np.ndarray:
        values, owners = lists.gather(documents)
        rows, found = lookup(terms, values)
        table = np.zeros((len(documents), len(terms)), np.float32)
        table[owners[found], rows[found]] = 1
        return table

    carried, mentioned = holds(stats.labels, voters), holds(stats.mentions, voters)
    own_carried, own_mentioned = (
        holds(stats.labels, near.copies),
        holds(stats.mentions, near.copies),
    )
    uses = near.uses(terms)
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
