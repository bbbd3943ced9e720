"""An LLM in this process beside `transformers`' pipeline, and a slow server."""

from benchmarks.common import Data, header, row
from benchmarks.llms import SMALL
from benchmarks.speed.measure import seconds
from kprag import Predictor
from kprag.llm import CONCURRENCY, LLM
from kprag.llm.chat import as_dicts
from tests.llm_server import LLMServer, completion

DOCUMENTS = 32


def in_process(data: Data) -> None:
    """The same prompts, greedy decoding, float32, and the same limit on a reply."""
    from transformers import pipeline

    *documents, spare = data.load("acm")[: DOCUMENTS + 1]
    llm = LLM(SMALL, cache="off", max_tokens=128)
    predictor = Predictor(llm, sources="llm")
    peer = pipeline("text-generation", SMALL.removeprefix("hf:"), dtype="float32")
    written = []

    def one_at_a_time(given: list) -> None:
        for document in given:
            chat = as_dicts(predictor.render(document).conversations[0])
            [reply] = peer(chat, max_new_tokens=128, do_sample=False, return_full_text=False)
            written.append(len(peer.tokenizer.encode(reply["generated_text"])))

    predictor.predict(spare)
    one_at_a_time([spare])
    llm.usage.take()
    header(f"{DOCUMENTS} documents", "seconds", "tokens written")
    ours = seconds(list, predictor.predict_many(documents))
    row("kprag", f"{ours:.0f}", llm.usage.output_tokens)
    row("the pipeline", f"{seconds(one_at_a_time, documents):.0f}", sum(written[1:]))


def concurrency(data: Data) -> None:
    """A server on loopback that takes half a second a reply, with no index."""
    documents = data.load("acm")
    header("requests in flight", "documents", "documents a second")
    with LLMServer(completion("alpha; beta", delay=0.5)) as server:
        for limit, count in ((1, 40), (CONCURRENCY, 500)):
            llm = LLM("openai:test", base_url=server.url, concurrency=limit, cache="off")
            duration = seconds(list, Predictor(llm).predict_many(documents[:count]))
            row(limit, llm.usage.requests - llm.usage.failed, f"{count / duration:.1f}")
