import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest
import tiktoken
from llm_server import LLMServer, completion

from kprag.document import Document
from kprag.llm import LLM, Estimate

RUN = """
import signal, sys
from kprag.document import Document
from kprag.llm import LLM
from kprag.source import Query
from kprag.text import Text, get_language
signal.signal(signal.SIGINT, signal.default_int_handler)
queries = [Query(Document(f"Paper {i}"), Text(f"Paper {i}", get_language())) for i in range(10)]
LLM("openai:test", base_url=sys.argv[1], concurrency=2).propose(queries)
"""


def test_a_reply_is_paid_for_once(server, served, query):
    first = served().propose([query(), query()])
    again = served()
    assert again.propose([query(), query()]) == first
    assert (len(server.calls), again.usage.requests, again.usage.cached) == (1, 0, 1)


def test_whatever_shapes_a_reply_is_in_its_key(server, served, query):
    served().propose([query()])
    with LLMServer() as other:
        elsewhere = LLM("openai:test", base_url=other.url)
    variants = [served("openai:other"), served(prompt="minimal"), served(max_tokens=99), elsewhere]
    variants += [served(samples=2), served(cache="off")]
    assert [llm.estimate([query()]).cached for llm in variants] == [0] * 6
    assert served().estimate([query(examples=[Document("Bees", keyphrases=["bees"])])]).cached == 0
    assert served(concurrency=3, api_key="new").estimate([query()]) == Estimate(cached=1)


def test_off_writes_nothing(served, query):
    served(cache="off").propose([query()])
    assert not Path("cache").exists()


def test_a_replay_sends_nothing_and_needs_no_key(server, as_openai, query):
    LLM("openai:test", api_key="k").propose([query("Ants")])
    ants, bees = LLM("openai:test", cache="replay").propose([query("Ants"), query("Bees")])
    assert ants.phrases == ["alpha", "beta"]
    assert "not in the cache" in bees.error
    assert len(server.calls) == 1


@pytest.mark.skipif(sys.platform == "win32", reason="POSIX signals")
@pytest.mark.parametrize("stop", ["SIGKILL", "SIGINT"])
def test_a_stopped_run_ends_with_requests_open_and_resumes(server, served, query, stop):
    both_waiting = threading.Event()

    def four_then_hang(call):
        turn = server.calls.index(call)
        if turn == 5:
            both_waiting.set()
        return completion("alpha", delay=600 * (turn >= 4))

    server.script = four_then_hang
    run = subprocess.Popen([sys.executable, "-c", RUN, server.url], stderr=subprocess.DEVNULL)
    try:
        assert both_waiting.wait(60)
        run.send_signal(getattr(signal, stop))
        assert run.wait(30) != 0
    finally:
        run.kill()
    server.script = "alpha"
    llm = served()
    llm.propose([query(f"Paper {i}") for i in range(10)])
    assert (llm.usage.cached, llm.usage.requests) == (4, 6)


def test_an_estimate_adds_up_and_sends_nothing(server, served, query):
    llm = served(samples=2, max_tokens=100)
    llm.propose([query("Ants")])
    estimate = sum(llm.estimate([query(text)]) for text in ("Ants", "Bees", "Cats"))
    tokens = 4 * llm.render(query("Bees")).tokens
    assert estimate == Estimate(4, tokens, 240, 400, cached=2, approximate=4)
    assert estimate.cost(2, 10) == pytest.approx((2 * tokens + 2400) / 1e6)
    assert estimate.max_cost(2, 10) == pytest.approx((2 * tokens + 4000) / 1e6)
    assert f"4 requests to send, 2 cached; {tokens} input tokens (estimated)" in str(estimate)
    assert len(server.calls) == 2


def test_openai_tokens_are_counted_with_special_tokens_as_text(as_openai, query, monkeypatch):
    ranks = {bytes([i]): i for i in range(256)}
    special = {"<|endoftext|>": 256}
    by_byte = tiktoken.Encoding("b", pat_str=".", mergeable_ranks=ranks, special_tokens=special)
    monkeypatch.setattr(tiktoken, "encoding_for_model", lambda model: by_byte)
    Path("bare.toml").write_text("query = '{text}'")
    estimate = LLM("openai:test", prompt="bare.toml").estimate([query("Bees <|endoftext|>")])
    assert (estimate.input_tokens, estimate.exact) == (18 + 7, True)


@pytest.mark.parametrize("failure", [KeyError, ConnectionError])
def test_without_an_encoding_tokens_are_estimated(as_openai, query, monkeypatch, failure):
    def unavailable(model):
        raise failure

    monkeypatch.setattr(tiktoken, "encoding_for_model", unavailable)
    Path("bare.toml").write_text("query = '{text}'")
    estimate = LLM("openai:test", prompt="bare.toml").estimate([query("Bees dance.")])
    assert (estimate.input_tokens, estimate.exact) == (3 + 7, False)


@pytest.mark.parametrize("nothing", ['{"keyphrases": []}', "The server is busy, so try later."])
def test_a_reply_with_no_phrase_is_asked_for_again(server, served, query, nothing):
    server.script = [nothing, "alpha"]
    served().propose([query()])
    assert not served(cache="replay").propose([query()])[0].error
    assert served().propose([query()])[0].phrases == ["alpha"]
