"""From a ranking of phrase identities to what the user reads: spellings, spans and reasons."""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np

from kprag.extractor.extractor import is_ordinary
from kprag.prediction import Keyphrase, Prediction
from kprag.ranking.reranker import Ranking
from kprag.ranking.vocabulary import Vocabulary
from kprag.retrieval import Index
from kprag.retrieval.index import Neighbourhood
from kprag.source import Query
from kprag.text.advice import language_notes
from kprag.text.spelling import usual_spelling
from kprag.text.words import tidy

_RANKED = 10  # present phrases, and as many absent ones
_PASSAGE = 6  # words on each side of a phrase


def assemble(
    query: Query,
    ranking: Ranking,
    chosen: Sequence[int],
    index: Index | None,
    vocabulary: Vocabulary,
    explain: bool,
) -> Prediction:
    order = np.argsort(-ranking.scores, kind="stable")
    present = ranking.present[order]
    shown = np.where(present, present.cumsum(), (~present).cumsum()) <= _RANKED
    shown |= ranking.scores[order] >= ranking.scores[list(chosen)].min(initial=np.inf)
    keys = {row: ranking.keys[row] for row in order[shown].tolist()}
    written = {
        row: vocabulary.spellings.get(key) or spelling(key, query, index)
        for row, key in keys.items()
    }
    ranks = {name: _ranks(query, name, vocabulary) for name in query.proposals}

    def keyphrase(row: int) -> Keyphrase:
        key = keys[row]
        votes = {name: places[key] for name, places in ranks.items() if key in places}
        return Keyphrase(
            text=written[row],
            score=round(float(ranking.scores[row]), 4),
            present=bool(ranking.present[row]),
            spans=query.text.spans(key),
            sources=list(votes),
            new=index.statistics.term(key) is None if index else None,
            reason=_reason(key, query, votes) if explain else None,
        )

    proposals = query.proposals.values()
    return Prediction(
        query.document,
        keyphrases=[keyphrase(row) for row in chosen],
        ranked=list(written.values()),
        error=" ".join(proposal.error for proposal in proposals if proposal.error) or None,
        notes=[*language_notes(query.text), *(n for proposal in proposals for n in proposal.notes)],
    )


def spelling(key: str, query: Query, index: Index | None) -> str:
    """The collection's, else the text's, else that of the source that gave the phrase."""
    if index and (term := index.statistics.term(key)) is not None:
        return index.statistics.spellings.string(term)
    language = query.text.language
    ordinary = partial(is_ordinary, language=language.code)
    given = (p for source in query.proposals.values() if not source.keys for p in source.phrases)
    return usual_spelling(query.text, key, ordinary) or tidy(language.keys(given).get(key, key))


def _ranks(query: Query, source: str, vocabulary: Vocabulary) -> dict[str, int]:
    scores = query.proposals[source].by_key(query.text.language)
    voted = [vocabulary.preferred(key) for key, score in scores.items() if score > 0]
    return {key: rank for rank, key in enumerate(dict.fromkeys(voted), 1)}


def _reason(key: str, query: Query, votes: Mapping[str, int]) -> str:
    text, reasons = query.text, []
    if places := text.find(key):
        first = next((i for i in places if i >= text.title_words), places[0])
        start = max(first - _PASSAGE, text.title_words if first >= text.title_words else 0)
        end = min(first + key.count(" ") + _PASSAGE, len(text) - 1)
        passage = text.written(start, end - start + 1)
        times = "once" if len(places) == 1 else f"{len(places)} times"
        reasons.append(f"In the text {times}: “…{passage}…”.")
    if isinstance(near := query.neighbours, Neighbourhood) and (records := near.carrying(key, 3)):
        names = (f"“{tidy(d.title or d.body[:60])}” ({d.id})" for d in records)
        reasons.append(f"Used by {', '.join(names)}.")
    reasons += [
        f"Number {rank} from {name}."
        for name, rank in votes.items()
        if name not in ("extractor", "neighbours")
    ]
    return " ".join(reasons) or "The text has a synonym of this term."
