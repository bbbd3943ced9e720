import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kprag.document import Document
from kprag.errors import InputError
from kprag.llm import load_prompt
from kprag.llm.budget import Planner
from kprag.llm.tokens import count_messages, estimate_tokens, head


def numbered(sentences):
    return " ".join(f"This sentence is about w{i}." for i in range(sentences))


def examples(*sizes):
    return [Document("word " * size, keyphrases=[f"rank {i}"]) for i, size in enumerate(sizes)]


def ranks(rendering):
    return [int(rank) for rank in re.findall(r"rank (\d)", str(rendering))]


def test_the_most_similar_example_comes_last(served, query):
    rendering = served().render(query(examples=examples(50, 50, 50)))
    assert (ranks(rendering), rendering.notes) == ([2, 1, 0], [])


def test_the_least_similar_examples_are_dropped_first(served, query):
    rendering = served(context=700).render(query(examples=examples(*[90] * 5)))
    assert ranks(rendering) == [1, 0]
    assert rendering.notes[0] == "3 of 5 examples did not fit the LLM's context."


def test_a_very_long_example_does_not_crowd_out_the_rest(served, query):
    rendering = served("ollama:test").render(query(examples=examples(50_000, 200, 200)))
    assert ranks(rendering) == [2, 1, 0]
    assert rendering.tokens < 1100


def test_a_long_document_is_read_whole_and_merged(server, served, query):
    server.script = lambda call: "late topic; bees" if "w1999." in call.document else "bees"
    [proposal] = served("ollama:test").propose([query(numbered(2000), title="A title")])
    assert proposal.phrases == ["bees", "late topic"]
    assert proposal.notes == [f"The LLM read the document in {len(server.calls)} parts."]
    assert all("A title\n" in call.document for call in server.calls)
    for call in server.calls:
        size = sum(estimate_tokens(message["content"]) for message in call.messages)
        assert size + call.body["max_tokens"] < 4096


def test_what_is_left_out_of_a_huge_document_is_said(served, query):
    rendering = served(context=300).render(query(numbered(3000)))
    assert len(rendering.conversations) == 100
    assert re.match(r"The LLM read 100 parts and not the last [\d,]+ char", rendering.notes[0])


def test_a_context_too_small_for_the_prompt_is_an_error(served, query):
    with pytest.raises(InputError, match="Raise --context"):
        served(context=100).propose([query()])


def test_an_empty_document_costs_nothing(server, served, query):
    proposals = served().propose([query(""), query(), query(" \n"), query("of the and")])
    assert [list(p.phrases) for p in proposals] == [[], ["alpha", "beta"], [], []]
    assert len(server.calls) == 1


@given(st.integers(1, 300), st.integers(200, 1500), st.lists(st.integers(1, 600), max_size=5))
def test_a_plan_fits_its_room_and_holds_every_word(query, sentences, room, sizes):
    asked = query(numbered(sentences), title="A title", examples=examples(*sizes))
    plan = Planner(asked, load_prompt("default"), estimate_tokens).plan(room)
    assert max(count_messages(part, estimate_tokens) for part in plan.conversations) <= room
    read = " ".join(part[-1].content for part in plan.conversations)
    assert re.findall(r"w(\d+)\.", read) == [str(i) for i in range(sentences)]


@given(st.text(min_size=1), st.integers(1, 20))
def test_a_head_is_a_start_that_fits(text, tokens):
    start = head(text, tokens, estimate_tokens)
    assert start and text.startswith(start)
    assert estimate_tokens(start) <= tokens
