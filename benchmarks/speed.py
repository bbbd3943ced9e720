"""Speed beside the peers, the cost of long documents and updates, and kills at random moments."""

import csv
import os
import random
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import openpyxl

from benchmarks.common import Data, header, row, run
from kprag import Document, Predictor
from kprag.io import write_documents
from kprag.llm import CONCURRENCY, LLM
from kprag.retrieval.encoder import ENGLISH, load_encoder
from tests.llm_server import LLMServer, completion

KILLS = 20


def seconds(job: Callable[..., object], *arguments: object) -> float:
    start = time.perf_counter()
    job(*arguments)
    return time.perf_counter() - start


def peers(data: Data) -> None:
    """The median of three runs, each on abstracts that the process has not met."""
    import keybert
    import yake

    texts = [document.text for document in data.load("acm")]
    bare, indexed = Predictor(), data.fitted("cs")
    counter, embedder = yake.KeywordExtractor(), keybert.KeyBERT(ENGLISH)
    jobs = {
        "kprag, no index": (300, lambda part: list(bare.predict_many(part))),
        "YAKE": (300, lambda part: list(map(counter.extract_keywords, part))),
        "kprag, cs index": (128, lambda part: list(indexed.predict_many(part))),
        "kprag's encoder alone": (128, load_encoder(ENGLISH).encode),
        "KeyBERT": (64, embedder.extract_keywords),
    }
    header("system", "documents a second", "range")
    for name, (size, job) in jobs.items():
        job(texts[-8:])
        rates = [size / seconds(job, texts[i * size : (i + 1) * size]) for i in range(3)]
        row(name, f"{statistics.median(rates):.0f}", f"{min(rates):.0f}–{max(rates):.0f}")


def long(data: Data) -> None:
    prose = "\n\n".join(document.text for document in data.load("acm"))
    header("characters", "index", "seconds", "peak memory, MB")
    script = (
        "import sys, time, kprag; text = sys.stdin.read();"
        "p = kprag.Predictor.load(sys.argv[1]) if sys.argv[1] else kprag.Predictor();"
        "p.predict('A first call.'); start = time.perf_counter(); p.predict(text);"
        "print(f'{time.perf_counter() - start:.1f}',"
        "int(open('/proc/self/status').read().split('VmHWM:')[1].split()[0]) // 1024)"
    )
    with TemporaryDirectory() as folder:
        data.fitted("hal").save(folder)
        for index in ("", folder):
            for size in (100_000, 1_000_000):
                command = [sys.executable, "-c", script, index]
                out = subprocess.check_output(command, input=prose[:size], text=True)
                row(f"{size:,}", "hal" if index else "none", *out.split())


def concurrency(data: Data) -> None:
    """A server on loopback that takes half a second a reply, with no index."""
    documents = data.load("acm")
    header("requests in flight", "documents", "documents a second")
    with LLMServer(completion("alpha; beta", delay=0.5)) as server:
        for limit, count in ((1, 40), (CONCURRENCY, 500)):
            llm = LLM("openai:test", base_url=server.url, concurrency=limit, cache="off")
            duration = seconds(list, Predictor(llm).predict_many(documents[:count]))
            row(limit, llm.usage.requests - llm.usage.failed, f"{count / duration:.1f}")


def updates(data: Data) -> None:
    """A librarian's whole job on hal, through the command line and with an empty cache."""
    new = data.load("hal")[:200]
    header("command", "seconds")
    with TemporaryDirectory() as folder:
        _save_as_scopus(Path(folder, "scopus.csv"), data.load("hal", "train"))
        _save_as_scopus(Path(folder, "new.csv"), [replace(d, keyphrases=()) for d in new])

        def timed(label: str, command: str) -> None:
            row(label, f"{_finished(command.split(), folder):.1f}")

        timed("fit, 1,914 records", "fit scopus.csv --out index")
        timed("predict, 200 records", "predict new.csv --index index --explain --out review.xlsx")
        workbook = openpyxl.load_workbook(Path(folder, "review.xlsx"))
        for cells, document in zip(workbook.active[2:11], new, strict=False):
            cells[2].value = "; ".join(document.keyphrases)
        workbook.save(Path(folder, "review.xlsx"))
        timed("add, 10 reviewed records", "add review.xlsx --index index")
        print("\nDocuments:", Predictor.load(Path(folder, "index")).model.describe()["documents"])


def _save_as_scopus(path: Path, documents: list[Document]) -> None:
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        rows = ([d.title, d.body, "; ".join(d.keyphrases), d.id] for d in documents)
        csv.writer(file).writerows([["Title", "Abstract", "Author Keywords", "EID"], *rows])


def kills(data: Data) -> None:
    """Half of the kills fall anywhere in a run, and half near its end, where it saves."""
    rng, documents = random.Random(0), data.load("inspec", "train")
    header("command", "runs killed", "indexes that opened")
    with TemporaryDirectory() as folder:
        write_documents(documents[:10], Path(folder, "old.jsonl"))
        write_documents(documents[10:12], Path(folder, "new.jsonl"))
        for command in (
            ["fit", "old.jsonl", "--out", "index"],
            ["add", "new.jsonl", "--index", "index"],
        ):
            duration, killed = min(_finished(command, folder) for _ in range(2)), 0
            while killed < KILLS:
                process = _start(command, folder)
                time.sleep(duration * rng.uniform(0.7 * (killed % 2), 1))
                process.kill()
                killed += process.wait() < 0
                Predictor.load(Path(folder, "index")).predict("It opens, or this raises.")
            row(command[0], killed, "all")


def _start(command: list, folder: str) -> subprocess.Popen:
    environment = os.environ | {"KPRAG_CACHE": folder}
    program = [sys.executable, "-m", "kprag", *command]
    return subprocess.Popen(program, cwd=folder, env=environment, stderr=subprocess.DEVNULL)


def _finished(command: list, folder: str) -> float:
    process = _start(command, folder)
    duration = seconds(process.wait)
    if process.returncode:
        raise SystemExit(f"kprag {command[0]} failed")
    return duration


if __name__ == "__main__":
    run(__doc__, [peers, long, concurrency, updates, kills])
