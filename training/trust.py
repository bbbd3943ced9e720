"""Learns the default trust in an LLM from five real ones' phrases for hal's reserved documents."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from kprag.model import Model
from kprag.ranking.trust import Lesson, Trust, learn
from kprag.retrieval import Index
from kprag.retrieval.encoder import ENGLISH
from training import data

# An unknown LLM may be far weaker than these. Part of their trust keeps most of the gain.
CAUTION = 0.476  # with the restraint of `learn`, a third of the fitted weights


def fit(folder: Path, model: Model) -> Trust:
    documents = data.load(folder, "hal")
    rows = np.array(data.reserved(documents, model))
    indexed = replace(model, index=Index.build(documents, "en", ENGLISH))
    near = list(indexed.indexed_queries(rows))
    alone = list(model.queries([documents[row] for row in rows]))
    ranked = list(zip(near + alone, indexed.rank(near) + model.rank(alone), strict=True))
    lessons = []
    for system in data.SAVED_LLMS:
        saved = data.saved_llm(folder, system)
        for query, ranking in ranked:
            if votes := list(data.ENGLISH.keys(saved.get(query.document.id, ()))):
                gold = data.ENGLISH.keys(query.document.keyphrases)
                lessons.append(Lesson(ranking, query.text, votes, gold))
    habits, weights = learn(lessons)
    return Trust(habits, CAUTION * weights)
