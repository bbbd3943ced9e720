"""Asks a pipeline's other sources about held-out documents, to learn how far to trust each."""

import logging
from dataclasses import replace

import numpy as np

from kprag.model import Model
from kprag.pipeline import Pipeline
from kprag.ranking import trust
from kprag.ranking.reranker import Ranking
from kprag.saved import SavedPredictions
from kprag.source import Query, Source
from kprag.threads import small_matrices

log = logging.getLogger("kprag")

TRUST_DOCUMENTS = 100  # that a source is asked about
_FEWEST = 20


def calibrate(pipeline: Pipeline) -> Model:
    learnt, language = dict(pipeline.model.trust), pipeline.model.language
    for source in pipeline.others:
        if not (pairs := questions(pipeline, source)):
            continue
        name = pipeline.trust_name(source)
        log.info("Learning how far to trust %s on %d documents.", name, len(pairs))
        proposals = source.propose([query for query, _ in pairs])
        lessons = [
            trust.Lesson(ranking, query.text, votes, language.keys(query.document.keyphrases))
            for (query, ranking), proposal in zip(pairs, proposals, strict=True)
            if (votes := proposal.answer(language))
        ]
        if len(lessons) >= _FEWEST:
            with small_matrices():
                learnt[name] = trust.learn(lessons)
        else:
            cause = next((f" {p.error}" for p in proposals if p.error), "")
            log.warning(
                "%s answered for %d documents, too few to learn from.%s", name, len(lessons), cause
            )
    return replace(pipeline.model, trust=learnt)


def questions(pipeline: Pipeline, source: Source) -> list[tuple[Query, Ranking]]:
    """The held-out documents to ask a source about: a few, or all that a file has."""
    model = pipeline.model
    index, held_out = model.index, model.held_out
    assert index
    fingerprints, rows = np.unique(index.statistics.fingerprints, return_index=True)
    rows = rows[np.isin(fingerprints, list(held_out))]
    if isinstance(source, SavedPredictions) and len(rows) >= _FEWEST:
        remedy = f"Its ids must be the index's, such as {index[rows[0]].id!r}"
        rows = rows[[index[row].id in source.phrases for row in rows]]
    else:
        rows, remedy = rows[:TRUST_DOCUMENTS], "Fit more labelled ones"
    if len(rows) < _FEWEST:
        log.warning(
            "Trust in %s needs %d held-out documents, and it has %d. %s.",
            *(source.name, _FEWEST, len(rows), remedy),
        )
        return []
    pairs = [(query, held_out[query.text.fingerprint]) for query in model.indexed_queries(rows)]
    for query, ranking in pairs:
        pipeline.brief(query, ranking)
    return pairs
