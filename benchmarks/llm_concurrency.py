"""How much faster concurrent requests are than one at a time, against a slow server on loopback.

python benchmarks/llm_concurrency.py [--documents 500] [--delay 0.5] [--serial 500]
"""

import argparse
import os
import sys
import tempfile
import time
from pathlib import Path

from kprag.document import Document
from kprag.llm import CONCURRENCY, LLM
from kprag.source import Query
from kprag.text import Text, get_language

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from llm_server import LLMServer, completion

BATCH = 256  # as the predictor hands them over
SENTENCE = "Sparse retrieval ranks documents by the words that they share with a query. "


def seconds(url: str, count: int, concurrency: int) -> float:
    documents = [Document(SENTENCE * 12, f"Paper {i} of run {concurrency}") for i in range(count)]
    queries = [Query(document, Text(document.text, get_language())) for document in documents]
    llm = LLM("openai:test", base_url=url, concurrency=concurrency)
    start = time.perf_counter()
    for first in range(0, count, BATCH):
        llm.propose(queries[first : first + BATCH])
    assert (llm.usage.requests, llm.usage.failed) == (count, 0), llm.usage
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--documents", type=int, default=500)
    parser.add_argument("--delay", type=float, default=0.5, help="seconds a reply")
    parser.add_argument("--serial", type=int, help="time only so many one at a time, and scale")
    options = parser.parse_args()
    sample = options.serial or options.documents
    reply = completion("sparse retrieval; ranking", delay=options.delay)
    with tempfile.TemporaryDirectory() as cache, LLMServer(reply) as server:
        os.environ["KPRAG_CACHE"] = cache
        together = seconds(server.url, options.documents, CONCURRENCY)  # this pays for the imports
        serial = seconds(server.url, sample, 1) * options.documents / sample
    print(f"one at a time: {serial:.1f} s ({sample} of {options.documents} documents timed)")
    print(f"{CONCURRENCY} at a time: {together:.1f} s, {serial / together:.1f} times faster")


if __name__ == "__main__":
    main()
