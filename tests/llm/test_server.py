"""The `openai` back end against the habits and the faults of real servers."""

import asyncio
import threading

import pytest
from llm_server import LLMServer, Response, completion, error

from kprag.document import Document
from kprag.errors import LLMError
from kprag.llm import CONCURRENCY, LLM


@pytest.fixture
def three(query):
    return [query("Ants"), query("Bees"), query("Cats")]


def test_a_plain_request_and_its_usage(server, served, query):
    server.script = '{"keyphrases": ["Graphs", "molecules", "graph"]}'
    llm = served()
    [proposal] = llm.propose([query()])
    assert (proposal.phrases, proposal.scores) == (["Graphs", "molecules"], [1, 10 / 11])
    body = server.calls[0].body
    assert (body["model"], body["temperature"]) == ("test", 0)
    assert body["response_format"]["json_schema"]["schema"]["required"] == ["keyphrases"]
    assert str(llm.usage) == (
        "1 request, 100 input and 10 output tokens; 0 cached, 0 truncated, 0 refused, 0 failed"
    )
    assert llm.usage.cost(1, 10) == pytest.approx(0.0002)


def test_ollama_gets_the_only_limit_that_it_reads(server, query):
    LLM("ollama:test", base_url=server.url.removesuffix("/v1"), max_tokens=77).propose([query()])
    assert (server.calls[0].path, server.calls[0].body["max_tokens"]) == (
        "/v1/chat/completions",
        77,
    )


def test_openai_gets_its_own_name_for_the_limit(server, as_openai, query):
    LLM("openai:test", api_key="k").propose([query()])
    assert server.calls[0].body["max_completion_tokens"] == 4096
    assert "max_tokens" not in server.calls[0].body


@pytest.mark.parametrize("in_param", [True, False])
def test_refused_parameters_are_learnt_once(server, served, three, in_param):
    def picky(call):
        for name in ("max_tokens", "temperature", "response_format"):
            if name in call.body:
                return error(400, param=name) if in_param else error(422, f"Unsupported: '{name}'")
        system = call.messages[0]["role"] == "system"
        return error(400, "System role not supported") if system else "alpha"

    server.script = picky
    assert [p.phrases for p in served().propose(three)] == [["alpha"]] * 3
    assert len(server.calls) == 4 + 3
    assert set(server.calls[-1].body) == {"model", "messages", "max_completion_tokens"}
    assert server.calls[-1].document.startswith("You index")


def test_no_request_goes_out_without_a_limit(server, served, three):
    server.script = error(400, "max_tokens or max_completion_tokens is too large")
    with pytest.raises(LLMError, match="Lower --max-tokens"):
        served().propose(three)
    assert len(server.calls) == 2


def test_samples_are_separate_warm_requests_merged_by_frequency(server, served, query):
    server.script = lambda call: ["a1; b1", "c1; b1", "c1; b1"][call.body["seed"] - 1]
    assert served(samples=3).propose([query()])[0].phrases == ["b1", "c1", "a1"]
    assert [(c.body.get("n"), c.body["temperature"]) for c in server.calls] == [(None, 0.8)] * 3


def test_retry_after_is_honoured(server, served, query, monkeypatch):
    waits = []
    monkeypatch.setattr("time.sleep", waits.append)
    server.script = [error(429, "Rate limit reached", retry_after=7), "alpha"]
    assert served().propose([query()])[0].phrases == ["alpha"]
    assert sum(waits) == pytest.approx(7, abs=0.5)


def test_a_passing_500_is_retried(server, served, query):
    server.script = [error(500), error(503), "alpha"]
    assert served().propose([query()])[0].phrases == ["alpha"]


@pytest.mark.parametrize(
    ("fault", "message", "attempts"),
    [
        (error(500, "Oh\nno"), "(HTTP 500: Oh no). Run again", 6),
        (error(429), "with less --concurrency", 6),
        (error(400, "Flagged"), "HTTP 400: Flagged", 1),
        (completion(None), "was empty", 1),
        (completion("", "length"), "Raise --max-tokens", 1),
        (completion("<think>First; second; third", "length"), "Raise --max-tokens", 1),
        (Response({"choices": []}), "no chat completion", 1),
        (Response(b"<html>", headers={"Content-Type": "text/html"}), "no chat completion", 1),
    ],
)
def test_a_failure_loses_one_document_and_is_not_cached(
    server, served, three, fault, message, attempts
):
    server.script = lambda call: fault if "Bees" in call.document else "alpha"
    llm = served()
    ants, bees, cats = llm.propose(three)
    assert ants.phrases == cats.phrases == ["alpha"]
    assert message in bees.error
    assert (llm.usage.failed, len(server.calls)) == (1, 2 + attempts)
    server.script = "beta"
    assert [p.phrases for p in llm.propose(three)] == [["alpha"], ["beta"], ["alpha"]]


def test_a_time_out_loses_one_document(server, served, three, monkeypatch):
    monkeypatch.setattr("kprag.llm.backends.client.RETRIES", 0)
    server.script = lambda call: completion("alpha", delay=60 * ("Bees" in call.document))
    ants, bees, cats = served(timeout=1).propose(three)
    assert ants.phrases == cats.phrases == ["alpha"]
    assert "timed out" in bees.error


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (error(401, code="invalid_api_key"), r"denied \(HTTP 401\). Check KPRAG_API_KEY"),
        (error(404, "model 'test' not found"), "Check the model's name"),
        (error(400, "test is not a valid model ID"), "Check the model's name"),
        (error(429, code="insufficient_quota"), "is spent. Add credit"),
    ],
)
def test_a_fatal_fault_stops_after_one_request(server, served, three, fault, message):
    server.script = fault
    with pytest.raises(LLMError, match=message):
        served().propose(three)
    assert len(server.calls) == 1


def test_a_quota_that_runs_out_keeps_what_was_paid_for(server, served, query):
    server.script = ["alpha", "alpha", error(429, code="insufficient_quota")]
    queries = [query(f"Paper {i}") for i in range(20)]
    with pytest.raises(LLMError, match="is spent"):
        served(concurrency=1).propose(queries)
    assert len(server.calls) == 3
    assert served().estimate(queries).cached == 2


def test_an_unreachable_server_stops_the_run_with_no_wait(three, monkeypatch):
    waits = []
    monkeypatch.setattr("time.sleep", waits.append)
    with LLMServer() as stopped:
        llm = LLM("openai:test", base_url=stopped.url)
    with pytest.raises(LLMError, match=f"Cannot reach test at {stopped.url}. Check"):
        llm.propose(three)
    assert waits == []


def test_an_overflow_is_sent_again_shorter_and_can_be_replayed(server, served, query):
    overflow = error(400, "Maximum context length is 500; lower max_tokens", param="max_tokens")
    server.script = lambda call: overflow if len(call.messages) > 6 else "alpha"
    asked = query(examples=[Document("word " * 90, keyphrases=["word"])] * 5)
    llm = served()
    [proposal] = llm.propose([asked])
    assert (proposal.phrases, proposal.error, llm.usage.failed) == (["alpha"], None, 0)
    assert "examples did not fit" in proposal.notes[0]
    assert served(cache="replay").propose([asked]) == [proposal]
    assert len(server.calls) == 2


def test_an_overflow_that_cannot_shrink_fails_its_document(server, served, query):
    server.script = error(400, code="context_length_exceeded")
    llm = served()
    assert "--context" in llm.propose([query()])[0].error
    assert llm.usage.failed == 1


def test_a_truncated_reply_loses_its_last_phrase_when_cached_too(server, served, query):
    server.script = completion("alpha; beta; gam", "length")
    llm = served()
    for [proposal] in (llm.propose([query()]), llm.propose([query()])):
        assert proposal.phrases == ["alpha", "beta"]
        assert proposal.notes == ["The LLM was cut off at --max-tokens."]
    assert (llm.usage.truncated, llm.usage.cached) == (2, 1)


@pytest.mark.parametrize(
    "reply",
    [completion(None, refusal="No."), completion(None, "content_filter"), "Sorry, I can't."],
)
def test_a_refusal_is_counted(server, served, query, reply):
    server.script = reply
    llm = served()
    [proposal] = llm.propose([query()])
    assert (proposal.phrases, proposal.notes) == ([], ["The LLM declined to answer."])
    assert (llm.usage.refused, llm.usage.failed) == (1, 0)


def test_missing_usage_is_estimated(server, served, query):
    server.script = completion("alpha; beta", usage=None)
    llm = served()
    llm.propose([query()])
    assert llm.usage.output_tokens == 3
    assert "about" in str(llm.usage)


def test_requests_overlap_and_keep_their_order_inside_an_event_loop(server, served, query):
    together = threading.Barrier(CONCURRENCY, timeout=30)

    def echo(call):
        title = call.document.splitlines()[1]
        if title != "Paper 0":
            together.wait()
        return title

    async def notebook_cell():
        return served().propose([query(title) for title in titles])

    server.script = echo
    titles = [f"Paper {i}" for i in range(CONCURRENCY + 1)]
    assert [proposal.phrases[0] for proposal in asyncio.run(notebook_cell())] == titles


@pytest.fixture
def many(query):
    return [query(f"Topic number{n}") for n in range(200)]


def test_a_run_in_which_nothing_works_stops_early(server, served, many):
    server.script = completion("", finish_reason="length")
    with pytest.raises(LLMError, match=r"all failed.*--max-tokens"):
        served().propose(many)
    assert len(server.calls) < 100


def test_many_failures_do_not_stop_a_run_in_which_something_works(server, served, many):
    server.script = lambda call: "alpha" if "number0" in call.document else error(400)
    for _ in range(2):  # the second time, the one that works is in the cache
        assert sum(bool(proposal.error) for proposal in served().propose(many)) == 199


def test_a_text_that_moderation_blocks_fails_alone(server, served, three):
    flagged = error(403, "Your input was flagged by moderation")
    server.script = lambda call: flagged if "Ants" in call.document else "alpha"
    errors = [proposal.error for proposal in served().propose(three)]
    assert "flagged" in errors[0]
    assert errors[1:] == [None, None]


def test_any_other_403_stops_the_run_with_its_reason(server, served, three):
    server.script = error(403, "Access from your region is blocked")
    with pytest.raises(LLMError, match="region"):
        served().propose(three)
    assert len(server.calls) == 1


def test_replies_in_flight_are_kept_when_a_run_stops(server, served, three):
    arrived = threading.Event()

    def script(call):
        if "Cats" in call.document:
            arrived.wait(10)
            return error(429, code="insufficient_quota")
        if "Bees" in call.document:
            arrived.set()
        return completion("alpha", delay=0.3)

    server.script = script
    with pytest.raises(LLMError, match="quota"):
        served().propose(three)
    assert served().estimate(three).cached == 2


def test_an_error_that_quotes_a_document_changes_no_later_request(server, served, query):
    server.script = [error(400, "Cannot read: 'The temperature of ants'")] * 2 + ["alpha"]
    llm = served()
    assert llm.propose([query("The temperature of ants")])[0].error
    llm.propose([query()])
    assert server.calls[-1].body["temperature"] == 0


def test_a_block_with_no_text_is_an_empty_reply(server, served, query):
    server.script = completion([{"type": "text", "text": None}])
    assert "empty" in served().propose([query()])[0].error
