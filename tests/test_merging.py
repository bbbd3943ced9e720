"""LLMs, saved predictions and custom sources inside the whole pipeline."""

import json
import logging
from dataclasses import replace

import pytest
from llm_server import LLMServer, error

from kprag import Document, Predictor, evaluate, shipped
from kprag.errors import InputError, LLMError
from kprag.llm import LLM
from kprag.ranking.trust import Trust
from kprag.source import Proposal


def served(server):
    return LLM("openai:test", base_url=server.url, cache="off")


def f1(predictor, documents):
    return evaluate(documents, predictor.predict_many(documents))["all F1@M"]


@pytest.mark.parametrize(("shots", "sent"), [(0, 0), (1, 1), (None, 5), (12, 12)])
def test_the_nearest_documents_are_the_examples(index, new, shots, sent):
    with LLMServer() as server:
        predictor = Predictor.load(index, llm=served(server), shots=shots)
        predictor.predict(new[0])
    shown = [
        message["content"] for message in server.calls[0].messages if message["role"] == "user"
    ]
    nearest = next(predictor.model.queries(new[:1])).neighbours[:sent]
    assert len(shown) == sent + 1
    assert all(n.document.title in text for n, text in zip(nearest, shown[-2::-1], strict=True))


@pytest.mark.parametrize("examples", ["nearest", "random"])
def test_a_document_is_never_its_own_example(index, labelled, examples):
    copy = Document(f"{labelled[0].body} Reprinted.")
    with LLMServer() as server:
        llm = LLM("openai:test", base_url=server.url, cache="off", context=100_000)
        Predictor.load(index, llm=llm, shots=60, examples=examples).predict(copy)
    [call] = server.calls
    assert sum(labelled[0].body[:50] in message["content"] for message in call.messages) == 1
    assert sum(message["role"] == "assistant" for message in call.messages) == len(labelled) - 1


def test_shots_need_an_index():
    with pytest.raises(InputError, match="Shots need an index"):
        Predictor("ollama:any", shots=1).predict("A text.")


def test_a_lone_llm_keeps_its_order_and_is_not_cut(index, new):
    reply = ["Zebra", "zebra crossing", *(f"topic {n}" for n in range(25))]
    with LLMServer(json.dumps(reply)) as server:
        prediction = Predictor.load(index, llm=served(server), sources="llm").predict(new[0])
    assert [phrase.text for phrase in prediction] == reply == list(prediction.ranked)
    assert {tuple(phrase.sources) for phrase in prediction} == {("llm",)}


def test_a_failed_document_keeps_the_other_sources_phrases(new):
    def script(call):
        return error(500) if new[1].title in call.document else "alpha; beta"

    with LLMServer(script) as server:
        predictions = list(Predictor(served(server)).predict_many([*new[:3], ""]))
    assert [bool(prediction.error) for prediction in predictions] == [False, True, False, False]
    assert predictions[1].keyphrases == Predictor().predict(new[1]).keyphrases


def test_trust_is_stored_per_model_prompt_and_shots(own_index, labelled, new, caplog):
    def knows(call):
        return json.dumps(next(d for d in labelled + new if d.title in call.document).keyphrases)

    with LLMServer(knows) as server, caplog.at_level(logging.WARNING):
        learner = Predictor.load(own_index, llm=served(server))
        planned = learner.dry_run().requests
        learner.learn_trust().save(own_index)
        assert len(server.calls) == planned == len(labelled)
        learnt = f1(Predictor.load(own_index, llm=served(server)), new)
        assert "default trust" not in caplog.text
        default = f1(Predictor.load(own_index, llm=served(server), shots=1), new)
        assert caplog.text.count("default trust") == 1
    assert learnt > max(0.9, default)
    assert Predictor.load(own_index).llm is None


def test_a_useless_source_does_no_harm_once_it_is_known(index, labelled, new):
    rows = [{"id": d.id, "keyphrases": [*d.body.split()[3:9], "misc"]} for d in labelled + new]
    merged = Predictor.load(index, saved={"junk": rows}).learn_trust()
    assert f1(merged, new) > f1(Predictor.load(index), new) - 0.03


def test_any_object_with_propose_is_a_source(new):
    class Titles:
        name = "titles"

        def propose(self, queries):
            return [Proposal(query.document.title.split()[:1], [1.0]) for query in queries]

    first = Predictor(sources=["extractor", Titles()]).predict(new[0]).keyphrases
    assert ["extractor", "titles"] in [phrase.sources for phrase in first]


def test_a_real_local_llm_runs_with_retrieved_examples(index, new):
    predictor = Predictor.load(index, llm="hf:HuggingFaceTB/SmolLM2-135M-Instruct", shots=1)
    merged = predictor.predict(new[0])
    predictor.sources = "llm"
    assert merged.keyphrases
    assert predictor.predict(new[0]).keyphrases
    assert not merged.error


def test_other_sources_merge_by_agreement_when_there_is_no_reranker(new):
    lists = {"a": ["zebra", "heat pump", "Solar Power"], "b": ["solar power", "yak", "heat pumps"]}
    saved = {name: [{"id": new[0].id, "keyphrases": given}] for name, given in lists.items()}
    prediction = Predictor(saved=saved, sources="a,b").predict(new[0])
    assert [phrase.text.lower() for phrase in prediction] == ["solar power", "heat pump", "zebra"]
    assert prediction.keyphrases[0].sources == ["a", "b"]


def test_useless_sources_do_not_dilute_a_good_one(index, labelled, new):
    def rows(answer):
        return [{"id": d.id, "keyphrases": answer(d)} for d in labelled + new]

    good = {"good": rows(lambda d: d.keyphrases)}
    junk = {f"junk{n}": rows(lambda d, n=n: d.body.split()[n : n + 5]) for n in (2, 9)}
    alone, mixed = (Predictor.load(index, saved=s).learn_trust() for s in (good, good | junk))
    assert f1(mixed, new) > f1(alone, new) - 0.03


@pytest.mark.parametrize("examples", ["nearest", "random"])
def test_no_example_is_a_part_of_the_document_or_its_whole(index, labelled, new, examples):
    record = labelled[0]
    full_text = " ".join([record.body, *(document.body for document in new)])
    versions = [
        Document(record.title),
        Document(record.body[: len(record.body) // 2], record.title),
        Document(full_text),
        Document(new[0].body, record.title, id=record.id),
    ]
    llm = LLM("ollama:any", context=100_000)
    predictor = Predictor.load(index, llm=llm, shots=60, examples=examples)
    for version in versions:
        [messages] = predictor.render(version).conversations
        assert len(messages) == 2 * len(labelled)  # every other record, in two turns
        assert not any(record.body[:50] in message.content for message in messages[:-1])


def test_a_record_that_is_only_the_documents_title_is_no_example(labelled):
    titles = [Document(title=d.title, keyphrases=d.keyphrases, id=f"t{d.id}") for d in labelled[:3]]
    [messages] = Predictor("ollama:any").fit(titles).render(labelled[0]).conversations
    assert sum(message.role == "assistant" for message in messages) == 2


def test_a_source_with_no_trust_changes_no_choice(index, new):
    rows = [{"id": d.id, "keyphrases": d.text.split()[:40]} for d in new]
    alone, merged = Predictor.load(index), Predictor.load(index, saved={"words": rows})
    default = Trust(**shipped.load("trust"))
    merged.model = replace(
        merged.model, trust={"words": Trust(default.habits, 0 * default.weights)}
    )
    for before, after in zip(alone.predict_many(new), merged.predict_many(new), strict=True):
        assert [phrase.text for phrase in after][: len(before.keyphrases)] == [
            p.text for p in before
        ]


def test_a_prompt_that_is_edited_during_a_run_applies_from_the_next_call(tmp_path):
    (prompt := tmp_path / "mine.toml").write_text('query = "Old: {text}"')
    with LLMServer() as server:
        predictor = Predictor(LLM("openai:test", base_url=server.url, prompt=prompt, cache="off"))
        predictions = predictor.predict_many(f"Topic number{n}" for n in range(260))
        next(predictions)
        prompt.write_text('query = "New: {text}"')
        list(predictions)
        predictor.predict("One more topic")
    assert [call.document[:3] for call in server.calls] == ["Old"] * 260 + ["New"]
    assert predictor.llm.usage.requests == 261


def test_trust_says_why_it_learnt_nothing(index, caplog):
    with LLMServer(error(400, "Not a chat model")) as server:
        llm = served(server)
        with pytest.raises(LLMError, match="Not a chat model"):
            Predictor.load(index, llm=llm).learn_trust()
    Predictor.load(index, saved={"other": [{"id": "x", "keyphrases": ["y"]}]}).learn_trust()
    assert "ids must be the index's" in caplog.text


@pytest.mark.parametrize(("shots", "counts"), [(0, True), (1, False)])
def test_default_trust_ignores_an_absent_phrase_copied_from_an_example(index, new, shots, counts):
    alone = Predictor.load(index, top=60)
    query = next(q for q in alone.model.queries(new) if absent_labels(q))
    copied = absent_labels(query)[0]
    with LLMServer(json.dumps([copied])) as server:
        merged = Predictor.load(index, llm=served(server), shots=shots, top=60)
        before, after = (
            {phrase.text: phrase.score for phrase in predictor.predict(query.document)}[copied]
            for predictor in (alone, merged)
        )
    assert (after > before) is counts


def absent_labels(query):
    labels = query.neighbours[0].document.keyphrases
    return [label for label in labels if not query.text.find(query.text.language.key(label))]
