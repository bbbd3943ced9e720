"""Speed beside the peers, the cost of long documents and updates, and kills at random moments."""

import os
import random
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.common import Data, header, row, run
from kprag import Predictor
from kprag.io import write_documents
from kprag.retrieval.encoder import ENGLISH, load_encoder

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
        "import sys, time, resource, kprag; text = sys.stdin.read();"
        "p = kprag.Predictor.load(sys.argv[1]) if sys.argv[1] else kprag.Predictor();"
        "p.predict('A first call.'); start = time.perf_counter(); p.predict(text);"
        "print(f'{time.perf_counter() - start:.1f}',"
        "resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024)"
    )
    with TemporaryDirectory() as folder:
        data.fitted("hal").save(folder)
        for index in ("", folder):
            for size in (100_000, 1_000_000):
                command = [sys.executable, "-c", script, index]
                out = subprocess.check_output(command, input=prose[:size], text=True)
                row(f"{size:,}", "hal" if index else "none", *out.split())


def updates(data: Data) -> None:
    """Through the command line, with an empty cache."""
    with TemporaryDirectory() as folder:
        write_documents(data.load("hal")[:10], Path(folder, "ten.jsonl"))
        train = (data.folder / "hal" / "train.jsonl.gz").resolve()
        header("command", "seconds")
        for label, command in (
            ("fit, 1,914 records", ["fit", train, "--out", "index"]),
            ("add, 10 records", ["add", "ten.jsonl", "--index", "index"]),
        ):
            row(label, f"{_finished(command, folder):.1f}")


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
    run(__doc__, [peers, long, updates, kills])
