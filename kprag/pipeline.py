"""One batch of documents through the chosen sources, the merge and the cut."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from kprag import shipped
from kprag.arrays import top
from kprag.assembly import assemble, spelling
from kprag.document import Document
from kprag.llm import LLM
from kprag.llm.voting import vote
from kprag.model import Model
from kprag.prediction import Prediction
from kprag.progress import progress
from kprag.ranking import trust
from kprag.ranking.reranker import Ranking
from kprag.ranking.selection import select
from kprag.ranking.trust import Trust
from kprag.ranking.vocabulary import Vocabulary
from kprag.retrieval.examples import examples
from kprag.retrieval.index import Neighbourhood
from kprag.source import Proposal, Query, Source, ask
from kprag.text import Language
from kprag.threads import chunks, small_matrices

log = logging.getLogger("kprag")

_BATCH, _BATCH_CHARACTERS = 256, 1_000_000
_STAGE = 8  # documents that pass each stage together, which keeps it in the processor's cache
_SHORTLIST = 20


@dataclass(frozen=True)
class Pipeline:
    """The reranker merges the model's `own` sources. The `others` join through their trust."""

    model: Model
    own: Sequence[Source]
    others: Sequence[Source]
    shots: int
    random_examples: bool
    vocabulary: Vocabulary
    mode: str
    top: int | None
    explain: bool
    _announced: set[str] = field(default_factory=set)

    @property
    def llm(self) -> LLM | None:
        return next((source for source in self.others if isinstance(source, LLM)), None)

    def pinned(self) -> Self:
        """For one call: a prompt that is edited meanwhile does not change it halfway."""
        return replace(self, others=[s.pinned() if isinstance(s, LLM) else s for s in self.others])

    def batches(self, documents: Iterable[Document]) -> Iterator[list[Document]]:
        """Large enough to keep an LLM's server busy, and small enough to hold."""
        size = max(_BATCH, 4 * self.llm.concurrency if self.llm else 0)
        batch: list[Document] = []
        characters = 0
        for document in progress(documents, "Predicting"):
            batch.append(document)
            characters += len(document.body)
            if len(batch) == size or characters > _BATCH_CHARACTERS:
                yield batch
                batch, characters = [], 0
        if batch:
            yield batch

    def stream(self, documents: Iterable[Document]) -> Iterator[Prediction]:
        for batch in self.batches(documents):
            yield from self.predict(batch)

    def predict(self, documents: Sequence[Document]) -> list[Prediction]:
        if not self.others:  # each is finished while the next ones are being encoded
            with small_matrices():
                return [self._finish(*pair, {}) for pair in self._ranked(documents)]
        prepared = self.prepare(documents)
        asked = [query for query, _ in prepared if query.text.has_words]
        for source in self.others:
            ask(source, asked)
        trusts = self.trusts()
        with small_matrices():
            return [self._finish(query, ranking, trusts) for query, ranking in prepared]

    def trusts(self) -> dict[str, Trust]:
        return {source.name: self._trust(source) for source in self.others if self.own}

    def prepare(self, documents: Sequence[Document]) -> list[tuple[Query, Ranking]]:
        """Everything that comes before the other sources."""
        with small_matrices():
            prepared = list(self._ranked(documents))
        for query, ranking in prepared:
            self.brief(query, ranking)
        return prepared

    def brief(self, query: Query, ranking: Ranking) -> None:
        """Give a query what a prompt may show: the best phrases so far, and examples."""
        best = top(ranking.scores, _SHORTLIST)
        query.shortlist = [spelling(ranking.keys[row], query, self.model.index) for row in best]
        if isinstance(query.neighbours, Neighbourhood):
            seed = query.text.fingerprint if self.random_examples else None
            query.examples = examples(query.neighbours, query, self.shots, seed)

    def trust_name(self, source: Source) -> str:
        if not isinstance(source, LLM):
            return source.name
        kind = " random" if self.random_examples and self.shots else ""
        return f"{source.identity} with {self.shots}{kind} shots"

    def _ranked(self, documents: Sequence[Document]) -> Iterator[tuple[Query, Ranking]]:
        for queries in chunks(self.model.queries(documents), _STAGE):
            yield from zip(queries, self._rank(queries), strict=True)

    def _rank(self, queries: Sequence[Query]) -> list[Ranking]:
        if len(self.own) == len(self.model.sources):
            return self.model.rank(queries)
        proposals = [Proposal()] * len(queries)
        for source in self.own:
            ask(source, queries)
            proposals = [query.proposals[source.name] for query in queries]
        return list(map(_as_given, proposals, queries))

    def _trust(self, source: Source) -> Trust:
        name = self.trust_name(source)
        if name not in self.model.trust and name not in self._announced:
            self._announced.add(name)
            others = "; ".join(self.model.trust)
            log.warning(
                "The vote of %s gets a cautious default trust. To learn how good it is on your "
                "labels, give it to `kprag fit` or `kprag trust`.%s",
                name,
                others and f" The index has trust for: {others}.",
            )
        return self.model.trust.get(name, Trust(**shipped.load("trust")))

    def _finish(self, query: Query, ranking: Ranking, trusts: dict[str, Trust]) -> Prediction:
        text, model = query.text, self.model
        given = {s.name: query.proposals.get(s.name, Proposal()) for s in self.others}
        if not self.own:
            lone = _agreement(list(given.values()), text.language)
            ranking = self.vocabulary.restrict(_as_given(lone, query), text, model.index)
            chosen = list(range(len(ranking.keys)))[: self.top or lone.chosen]
            return assemble(query, ranking, chosen, None, self.vocabulary, self.explain)
        votes = {name: proposal.answer(text.language) for name, proposal in given.items()}
        if (llm := self.llm) and self.trust_name(llm) not in model.trust:
            votes[llm.name] = _not_copied(votes[llm.name], query, llm)
        if opinions := [(keys, trusts[name]) for name, keys in votes.items() if keys]:
            ranking = trust.merge(ranking, text, opinions)
        ranking = self.vocabulary.restrict(self.vocabulary.adjust(ranking, text), text, model.index)
        named = {key for keys, earned in opinions if earned.counts for key in keys}
        chosen = select(
            ranking,
            text,
            self.mode,
            nests=model.nests,
            fewest=model.fewest,
            top=self.top,
            named=named,
        )
        return assemble(query, ranking, chosen, model.index, self.vocabulary, self.explain)


def _not_copied(votes: Sequence[str], query: Query, llm: LLM) -> list[str]:
    """Default trust comes from LLMs that saw no hints. It would overrate a copy of one."""
    hints = [phrase for example in query.examples for phrase in example.keyphrases]
    hints += query.shortlist if llm.prompt.shows_candidates else ()
    shown = query.text.language.keys(hints)
    return [key for key in votes if key not in shown or query.text.find(key)]


def _agreement(proposals: Sequence[Proposal], language: Language) -> Proposal:
    """With no reranker to correct, phrases go by how many sources give them, then by how early."""
    if len(proposals) == 1:
        return proposals[0]
    answers = [keys for proposal in proposals if (keys := proposal.answer(language))]
    scores = vote(answers, key=str)
    usual = round(sum(map(len, answers)) / max(len(answers), 1))
    return Proposal(list(scores), list(scores.values()), keys=list(scores), chosen=usual)


def _as_given(proposal: Proposal, query: Query) -> Ranking:
    scores = proposal.by_key(query.text.language)
    present = query.text.occurrences(list(scores))[0] > 0
    return Ranking(list(scores), np.array(list(scores.values()), float), present)
