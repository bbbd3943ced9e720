"""What an LLM adds on hal: the tables of docs/results.md. No hosted model is called."""

import random
from collections.abc import Sequence
from functools import partial
from typing import Any

from benchmarks.common import Data, cell, gain, header, reuse_vectors, row, run, score
from kprag import Document, Predictor
from kprag.calibration import TRUST_DOCUMENTS
from kprag.evaluation import Report
from kprag.llm import LLM
from kprag.saved import SavedPredictions

METRIC = "all F1@M"
SYSTEMS = ("llama3-70b", "llama3-8b", "claude-3-haiku", "gpt-4o", "gpt-3.5-instruct")
SMALL, LARGER = (f"hf:HuggingFaceTB/SmolLM2-{size}-Instruct" for size in ("135M", "360M"))
LOCAL_DOCUMENTS = 100


def saved(data: Data) -> None:
    documents, training = data.load("hal"), data.load("hal", "train")
    base, bare = score(data.fitted("hal"), documents), score(Predictor(), documents)
    print(f"No LLM: {cell(base, METRIC)} with the index, {cell(bare, METRIC)} without")
    header("system", "alone", "trust learnt", "learnt on 100", "default trust", "default, no index")
    others = {d.id for d in training[100:]}
    for system in SYSTEMS:
        path = data.folder / "predictions" / system / "hal.jsonl.gz"
        phrases = SavedPredictions(system, path).phrases
        every = {system: _rows(phrases)}
        few = {system: _rows({id: p for id, p in phrases.items() if id not in others})}
        merged = [
            data.fitted("hal", saved=every).learn_trust(),
            data.fitted("hal", saved=few).learn_trust(),
            data.fitted("hal", saved=every),
        ]
        row(
            system,
            cell(score(Predictor(saved=every, sources=system), documents), METRIC),
            *(gain(score(predictor, documents), base) for predictor in merged),
            gain(score(Predictor(saved=every), documents), bare),
        )


def simulated(data: Data) -> None:
    """A check of the mechanism and no result: this "LLM" reads the gold phrases."""
    documents, training = data.load("hal"), data.load("hal", "train")
    rng, pool = random.Random(0), [phrase for d in training for phrase in d.keyphrases]

    def answer(document: Document) -> list[str]:
        right = [phrase for phrase in document.keyphrases if rng.random() < 0.7]
        words = document.body.split()
        starts = (rng.randrange(len(words)) for _ in right)
        wrong = [rng.choice([" ".join(words[i : i + 2]), rng.choice(pool)]) for i in starts]
        return rng.sample(right + wrong, 2 * len(right))

    strong = {"strong": _rows({d.id: answer(d) for d in [*training[:100], *documents]})}
    header("alone", "merged")
    predictors = (
        Predictor(saved=strong, sources="strong"),
        data.fitted("hal", saved=strong).learn_trust(),
    )
    row(*(cell(score(predictor, documents), METRIC) for predictor in predictors))


def small(data: Data) -> None:
    _shots(data, LLM(SMALL))


def larger(data: Data) -> None:
    _shots(data, LLM(LARGER))


def _shots(data: Data, llm: LLM) -> None:
    documents = data.load("hal")[:LOCAL_DOCUMENTS]
    base = score(data.fitted("hal"), documents)
    print(f"No LLM: {cell(base, METRIC)}")
    header("examples", "alone", "merged, default trust")
    for shots, examples in ((0, "nearest"), (1, "nearest"), (5, "nearest"), (5, "random")):
        predictor = data.fitted("hal", llm=llm, shots=shots, examples=examples)
        row(f"{shots} {examples}", *_alone_and_merged(predictor, documents, base))
    learnt = score(data.fitted("hal", llm=llm, shots=1).learn_trust(), documents)
    print(f"\n1 nearest, with trust learnt in {TRUST_DOCUMENTS} calls: {gain(learnt, base)}")


def weakest(data: Data) -> None:
    """The harm that default trust can do, on enough validation documents to measure it."""
    documents = data.load("hal", "validation")
    header("index", "no LLM", "merged, default trust")
    for name, build in (("hal", partial(data.fitted, "hal")), ("none", Predictor)):
        base = score(build(), documents)
        row(name, cell(base, METRIC), gain(score(build(llm=SMALL, shots=0), documents), base))


def prompts(data: Data) -> None:
    """Always on validation documents, since this chooses the default."""
    documents = data.load("hal", "validation")[:LOCAL_DOCUMENTS]
    base = score(data.fitted("hal"), documents)
    header("prompt, 1 shot", "alone", "merged, default trust")
    for prompt in ("default", "minimal", "candidates", "absent"):
        predictor = data.fitted("hal", llm=SMALL, prompt=prompt, shots=1)
        row(prompt, *_alone_and_merged(predictor, documents, base))


def _alone_and_merged(
    predictor: Predictor, documents: Sequence[Document], base: Report
) -> list[str]:
    merged = gain(score(predictor, documents), base)
    predictor.sources = "llm"
    return [cell(score(predictor, documents), METRIC), merged]


def _rows(phrases: dict[str, list[str]]) -> list[dict[str, Any]]:
    return [{"id": id, "keyphrases": given} for id, given in phrases.items()]


if __name__ == "__main__":
    reuse_vectors()
    run(__doc__, [saved, simulated, small, larger, weakest, prompts])
